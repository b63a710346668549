"""Reads YAML 1.2 as the JSON that it stands for."""

from typing import Any

import yaml
import yamlcore

from ..config import MAX_DEPTH, MAX_YAML_VALUES
from ..refusal import Location, RefusalError
from ..schema import Json


class _Loader(yamlcore.CCoreLoader):  # type: ignore[misc]
    """YAML 1.2's core schema, in which `NO`, `on` and dates are text. Keys are text too."""

    def construct_mapping(self, node: Any, deep: bool = False) -> Json:
        for index, (key, value) in enumerate(node.value if node.id == "mapping" else ()):
            if key.id != "scalar":
                raise yaml.MarkedYAMLError(
                    problem="a key must be text", problem_mark=key.start_mark
                )
            if key.value == "<<" and not key.style:
                problem = "YAML 1.2 has no `<<` merge; use `allOf` or `$ref`, or write the keys out"
                raise yaml.MarkedYAMLError(problem=problem, problem_mark=key.start_mark)
            node.value[index] = (
                yaml.ScalarNode("tag:yaml.org,2002:str", key.value, key.start_mark),
                value,
            )
        return super().construct_mapping(node, deep)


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
    values, sizes, open_collections = 0, dict[str, int](), list[tuple[str, int]]()
    for event in yaml.parse(content, _Loader):
        if isinstance(event, yaml.AliasEvent):
            values += sizes.get(event.anchor or "", 1)
        elif isinstance(event, yaml.ScalarEvent):
            values += 1
        elif isinstance(event, yaml.CollectionStartEvent):
            open_collections.append((event.anchor or "", values))
            sizes[event.anchor or ""] = MAX_YAML_VALUES  # an alias inside it would never end
            values += 1
        elif isinstance(event, yaml.CollectionEndEvent):
            anchor, start = open_collections.pop()
            sizes[anchor] = values - start
        if len(open_collections) > MAX_DEPTH + 1:
            raise RefusalError(location, f"nested more than {MAX_DEPTH} levels deep")
        if values > MAX_YAML_VALUES:
            hint = (
                f"with its aliases expanded it has more than {MAX_YAML_VALUES:,} values, the limit"
            )
            raise RefusalError(location, f"{hint}; use `$ref` instead of an alias")
