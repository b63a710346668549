"""Reads YAML 1.2 as the JSON that it stands for."""

from typing import Any

import yaml
import yamlcore

from ..config import MAX_ALIASED_VALUES, MAX_DEPTH
from ..refusal import Location, RefusalError
from ..schema import Json

_CHARACTERS_IN_A_VALUE = 64


class _Loader(yamlcore.CCoreLoader):  # type: ignore[misc]
    """YAML 1.2's core schema, in which `NO`, `on` and dates are text. Keys are text too.

    It also has the merge key `<<` of YAML 1.1, which real files use.
    """

    def construct_mapping(self, node: Any, deep: bool = False) -> Json:
        if node.id != "mapping":
            return super().construct_mapping(node, deep)
        own, merged = [], dict[str, Json]()
        for key, value in node.value:
            if key.id != "scalar":
                raise yaml.MarkedYAMLError(
                    problem="a key must be text", problem_mark=key.start_mark
                )
            if key.value == "<<" and not key.style:  # of several mappings, the earliest wins
                for each in value.value if value.id == "sequence" else [value]:
                    added = self.construct_mapping(each, deep=True)
                    merged |= {name: added[name] for name in added if name not in merged}
            else:
                own.append(
                    (yaml.ScalarNode("tag:yaml.org,2002:str", key.value, key.start_mark), value)
                )
        # A new node, since an alias may lead to this one again.
        plain = yaml.MappingNode(node.tag, own, node.start_mark, node.end_mark)
        return merged | super().construct_mapping(plain, deep)


def parse_yaml(content: bytes, location: Location) -> Json:
    try:
        _refuse_too_much(content, location)
        return yaml.load(content, _Loader)
    except yaml.MarkedYAMLError as error:
        cause = ", ".join(filter(None, [error.context, error.problem]))
        line = f", at line {error.problem_mark.line + 1}" if error.problem_mark else ""
        raise RefusalError(location, f"not valid YAML: {cause}{line}") from None
    except (
        yaml.YAMLError,
        ValueError,
        LookupError,
    ) as error:  # a bad byte, or a value that its tag denies
        raise RefusalError(location, f"not valid YAML: {' '.join(str(error).split())}") from None


def _refuse_too_much(content: bytes, location: Location) -> None:
    """Before anything is built: the library's C code overflows its stack on deep nesting."""
    values = aliased = 0
    sizes, open_collections = dict[str, int](), list[tuple[str, int]]()
    for event in yaml.parse(content, _Loader):
        if isinstance(event, yaml.AliasEvent):
            size = sizes.get(event.anchor or "", 1)
            values, aliased = values + size, aliased + size
        elif isinstance(event, yaml.ScalarEvent):
            size = sizes[event.anchor or ""] = 1 + len(event.value) // _CHARACTERS_IN_A_VALUE
            values += size
        elif isinstance(event, yaml.CollectionStartEvent):
            open_collections.append((event.anchor or "", values))
            sizes[event.anchor or ""] = MAX_ALIASED_VALUES + 1  # an alias inside it would never end
            values += 1
        elif isinstance(event, yaml.CollectionEndEvent):
            anchor, start = open_collections.pop()
            sizes[anchor] = values - start
        if len(open_collections) > MAX_DEPTH + 1:
            raise RefusalError(location, f"nested more than {MAX_DEPTH} levels deep")
        if aliased > MAX_ALIASED_VALUES:
            hint = f"its aliases expand to more than {MAX_ALIASED_VALUES:,} values, the limit"
            raise RefusalError(location, f"{hint}; use `$ref` instead of an alias")
