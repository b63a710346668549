"""Writes the source of one module of models."""

from dataclasses import dataclass
from typing import cast

from ..config import LINE_LENGTH, Options
from ..definitions import (
    Alias,
    Class,
    Definition,
    Module,
    Plain,
    Union,
    mentioned,
    parts,
    reachable,
)
from ..name import Names
from ..schema import Json
from ..walk import leading_to
from . import declarations, source
from .library import write_module
from .normal_schema import NormalSchema
from .rules import Rules
from .runtime import MODULE_OF

_NARROWING_NOTE = """\
# A subclass may narrow a field, which is safe since models are frozen.
# mypy: disable-error-code="assignment, override"

"""


@dataclass(frozen=True)
class Code:
    """Without headers. The models are not yet formatted."""

    note: str
    """The comments that stand above the models' imports."""
    models: str
    rule_definitions: str | None
    """The module that `models` imports `DEFINITIONS` from, if it has large rules."""
    has_rules: bool
    is_root_a_class: bool
    """At run time, as a tagged union is too."""


def emit(module: Module, names: Names, options: Options, definitions_module: str) -> Code:
    ordered, recursive = _in_order(module.definitions)
    schema, rules = NormalSchema(names, is_frozen=options.frozen_throughout), Rules()
    # Pydantic 2.13 crashes on a cycle that passes through a lazy alias of a lazy alias.
    schema.seen_through = {
        d for d in recursive if isinstance(d, Alias) and isinstance(d.type, Alias)
    }
    data: dict[str, Json] = {}
    classes = [each for each in ordered if isinstance(each, Class)]
    bases = {base for model in classes for base in model.bases}
    for definition in ordered:
        name = names.types[definition]
        schema.add(definition)
        if isinstance(definition, Class):
            data[name] = declarations.of_class(
                definition, names, rules, is_a_base=definition in bases
            )
            data[name]["is_read_only"] = options.is_released and not (
                options.frozen_throughout and definition.others is Plain.NOTHING
            )
            continue
        data[name] = declarations.of_alias(
            definition, names, rules, is_frozen=options.frozen_throughout
        )
        if definition in recursive:
            data[name]["is_lazy"] = True
        elif (
            definition is module.root
            and isinstance(union := definition.type, Union)
            and union.tag is not None
        ):
            data[name] |= declarations.of_callable_union(definition, union, names)

    models = write_module(
        schema.definitions,
        data,
        imports=MODULE_OF | {"DEFINITIONS": definitions_module},
        is_frozen=options.frozen_throughout,
        has_forward_references=bool(recursive),
    )
    large = source.assignment("DEFINITIONS: dict[str, object]", rules.definitions, LINE_LENGTH)
    root = module.root
    is_class = root is not None and (isinstance(root, Class) or "union" in data[names.types[root]])
    note = _NARROWING_NOTE if any(map(_narrows_its_bases, classes)) else ""
    return Code(note, models, large if rules.definitions else None, rules.is_any_written, is_class)


def _narrows_its_bases(model: Class) -> bool:
    inherited = {field.key for base in model.bases for field in base.all_fields}
    has_more_rules = model.rules and any(base.rules for base in model.bases)
    return bool(has_more_rules) or any(field.key in inherited for field in model.stated_fields)


def _in_order(definitions: list[Definition]) -> tuple[list[Definition], set[Definition]]:
    """Each after those it mentions, and aliases early. Also, those that lead into a cycle."""
    ordered: dict[Definition, None] = {}
    recursive: set[Definition] = set()
    waiting_for: dict[Class, list[Class]] = {}

    def place(definition: Definition) -> None:
        """A base that holds its own subclass must still come first."""
        superclasses = definition.superclasses if isinstance(definition, Class) else ()
        if missing := next((each for each in superclasses if each not in ordered), None):
            waiting_for.setdefault(missing, []).append(cast("Class", definition))
            return
        if any(other not in ordered or other in recursive for other in mentioned(definition)):
            recursive.add(definition)
        ordered[definition] = None
        for subclass in waiting_for.pop(definition, []) if isinstance(definition, Class) else []:
            place(subclass)

    entered: set[Definition] = set()
    with_classes = leading_to(reachable(definitions), parts, lambda type_: isinstance(type_, Class))
    for start in sorted(definitions, key=with_classes.__contains__):
        stack = [(start, mentioned(start))] if start not in entered else []
        entered.add(start)
        while stack:
            unseen = stack[-1][1]
            if inner := next((other for other in unseen if other not in entered), None):
                entered.add(inner)
                stack.append((inner, mentioned(inner)))
            else:
                place(stack.pop()[0])
    return list(ordered), recursive
