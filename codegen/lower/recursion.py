"""Finds the unions that would take exponential time, and the defaults that would never end."""

from dataclasses import replace

from ..definitions import (
    Alias,
    Array,
    Checked,
    Class,
    Definition,
    Map,
    Tuple,
    Type,
    Union,
    alternatives,
    reachable,
)
from ..refusal import Warnings


def mark_recursive_unions(definitions: list[Definition]) -> None:
    """Pydantic tries each member of a union to its full depth, so nested ones multiply the work.

    Such a union gets an alias, if it has none, since only an alias can carry a marker.
    """
    risky = {t for t in reachable(definitions) if isinstance(t, Union) and _is_risky(t)}
    aliases: dict[Type, Alias] = {}

    def marked(type_: Type, owner: Definition, *, is_whole_alias: bool = False) -> Type:
        def inner(part: Type) -> Type:
            return marked(part, owner)

        match type_:
            case Union(members) if type_ in risky:
                union = replace(type_, members=tuple(map(inner, members)), is_recursive=True)
                if not is_whole_alias and type_ not in aliases:
                    name = f"{owner.wanted_names[0]}Choice"
                    aliases[type_] = Alias(owner.location, (name,), type=union)
                return union if is_whole_alias else aliases[type_]
            case Union(members):
                return replace(type_, members=tuple(map(inner, members)))
            case Checked(checked):
                return replace(type_, type=marked(checked, owner, is_whole_alias=is_whole_alias))
            case Array(item):
                return replace(type_, item=inner(item))
            case Map(_, value):
                return replace(type_, value=inner(value))
            case Tuple(items, _, rest):
                return replace(type_, items=tuple(map(inner, items)), rest=rest and inner(rest))
        return type_

    for definition in definitions if risky else ():
        if isinstance(definition, Alias):
            definition.type = marked(definition.type, definition, is_whole_alias=True)
        else:
            fields = (replace(f, type=marked(f.type, definition)) for f in definition.fields)
            definition.fields, definition.others = (
                tuple(fields),
                marked(definition.others, definition),
            )
    definitions += aliases.values()


def _is_risky(union: Union) -> bool:
    """Whether two members can read one value, and lead back to the union."""
    if union.tag is not None:
        return False
    for containers in (Class | Map, Array | Tuple):
        rivals = [
            m for m in union.members if any(isinstance(t, containers) for t in alternatives(m))
        ]
        if len(rivals) > 1 and union in reachable(rivals):
            return True
    return False


def drop_endless_defaults(definitions: list[Definition], warnings: Warnings) -> None:
    """An object that is the default of one of its own keys would hold itself without end."""
    for model in (each for each in definitions if isinstance(each, Class)):
        fields = []
        for field in model.fields:
            if field.default and "{" in field.default.text and _leads_to(field.type, model):
                warnings.add(field.default.location, "ignored: this default could contain itself")
                field = replace(field, default=None)
            fields.append(field)
        model.fields = tuple(fields)


def _leads_to(type_: Type, model: Class) -> bool:
    return model in reachable([type_])
