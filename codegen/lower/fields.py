"""Makes the fields of a class from its members' cases and types, and shares them among variants."""

import json

from ..definitions import Class, Default, Field, Rule, Type
from ..demands.cases import Case, Cases
from ..refusal import Location, Warnings
from ..schema import Kind
from .place import Family, Variant

_SCALAR = ~(Kind.OBJECT | Kind.ARRAY)


def description_of(member: Case, type_: Type) -> str:
    """That of the property itself. A definition's stands on its own type."""
    described = next((source for source in member.sources if source.description), None)
    is_on_type = described and (described.name or isinstance(type_, Class))
    is_same = described and getattr(type_, "description", None) == described.description
    return described.description if described and not (is_on_type and is_same) else ""


def default_of(cases: Cases, member: Case, warnings: Warnings) -> Default | None:
    if (node := next((source for source in member.sources if source.defaults), None)) is None:
        return None
    [value], location = node.defaults, node.location.at("default")
    if not cases.accepts(member, value):
        warnings.add(location, "ignored: this default breaks its own schema")
        return None
    return None if value is None else Default(json.dumps(value), location)


def narrowing_of(
    cases: Cases, key: str, member: Case, variant: Variant, location: Location
) -> Rule | None:
    """What a variant's condition makes of a field. A container's own errors say more than it could."""
    if not variant.family or variant.tag in (None, key) or member.kinds not in _SCALAR:
        return None
    is_narrowed = member.key != cases.member(variant.family.common, key).key
    return Rule(member.as_schema(location), variant.condition) if is_narrowed else None


def move_shared_fields(family: Family, members: list[Class]) -> Class | None:
    """Move the fields that are the same in every member to a new base class, if that is worth it."""
    if len(members) < 2 or len({model.others for model in members}) > 1:
        return None
    first = members[0]
    shared: tuple[Field, ...] = tuple(
        f for f in first.fields if all(f in model.fields for model in members)
    )
    if len(shared) < 2:
        return None
    base = Class(
        first.location,
        (f"{family.name}Base",),
        family.description,
        fields=shared,
        others=first.others,
    )
    for model in members:
        model.parent, model.fields = base, tuple(f for f in model.fields if f not in shared)
    return base
