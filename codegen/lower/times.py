"""Finds the date-times whose text a rule reads.

A rule sees a value as it is written back, and a `datetime` may be written otherwise than it came.
"""

from collections.abc import Iterable, Iterator
from functools import cache
from typing import TypeAlias

from ..definitions import (
    Array,
    Class,
    DateTimeType,
    Definition,
    Map,
    Tuple,
    Type,
    alternatives,
    parts,
    reachable,
    rules_of,
)
from ..demands.cases import schemas_of_key
from ..schema import Kind, Schema, kind_of, within
from ..walk import leading_to
from .scalars import UTC_PATTERN

_READ_TEXT = {"enum", "const", "uniqueItems", "minLength", "maxLength", "pattern"}
_TIME_FORMATS = (None, "date-time", "date", "time")
_OTHER_KEYS = ("properties", "patternProperties", "additionalProperties", "unevaluatedProperties")
_ITEMS = ("items", "prefixItems", "contains", "unevaluatedItems")

_Member: TypeAlias = tuple[str | tuple[str, ...], Type]
"""A declared key, or else the keywords that may apply to the member; and the member's type."""


def read_as_text(definitions: Iterable[Definition]) -> dict[Schema, Schema]:
    """The node of each such date-time, and the node that reads it."""
    found: dict[Schema, Schema] = {}
    waiting: list[tuple[Schema, Type]] = [(r.schema, d) for d in definitions for r in rules_of(d)]
    seen = set(waiting)
    # Without these two, every node of a large `oneOf` would be paired with every class.
    holding = leading_to(
        reachable(t for _, t in waiting), parts, lambda t: isinstance(t, DateTimeType)
    )
    reading = leading_to(within(node for node, _ in waiting), Schema.subschemas, _may_read_text)

    @cache
    def leaves_of(type_: Type) -> list[Type]:
        return [leaf for leaf in alternatives(type_) if leaf in holding]

    @cache
    def members_of(leaf: Type) -> list[_Member]:
        return [(key, inner) for key, inner in _members(leaf) if inner in holding]

    while waiting:
        node, type_ = waiting.pop()
        further = [(member, type_) for member in node.in_place()]
        for leaf in leaves_of(type_):
            if _may_read_text(node) and _compares(node, leaf):
                found |= {t.source: node for t in reachable([leaf]) if isinstance(t, DateTimeType)}
            for key, inner in members_of(leaf):
                further += ((member, inner) for member in _schemas_for(node, key))
        fresh = [pair for pair in dict.fromkeys(further) if pair[0] in reading and pair not in seen]
        waiting += fresh
        seen.update(fresh)
    return found


def _may_read_text(node: Schema) -> bool:
    limits = node.limits
    return bool(limits.keys() & _READ_TEXT) or limits.get("format") not in _TIME_FORMATS


def _compares(node: Schema, leaf: Type) -> bool:
    limits = node.limits
    listed = [*limits.get("enum", ()), *([limits["const"]] if "const" in limits else [])]
    if not isinstance(leaf, DateTimeType):
        has_members = any(kind_of(value) in Kind.OBJECT | Kind.ARRAY for value in listed)
        return has_members or bool(limits.get("uniqueItems") and isinstance(leaf, Array | Tuple))
    return (
        any(isinstance(value, str) for value in listed)
        or bool(limits.keys() & {"minLength", "maxLength"})
        or limits.get("format") not in _TIME_FORMATS
        or limits.get("pattern") not in (None, UTC_PATTERN if leaf.is_utc else None)
    )


def _members(leaf: Type) -> Iterator[_Member]:
    match leaf:
        case Class():
            yield from ((field.key, field.type) for field in leaf.all_fields)
            yield _OTHER_KEYS, leaf.others
        case Map():
            yield _OTHER_KEYS, leaf.value
        case Array() | Tuple():
            yield from ((_ITEMS, item) for item in parts(leaf))


def _schemas_for(node: Schema, key: str | tuple[str, ...]) -> list[Schema]:
    """The subschemas of the node that may apply to a member."""
    if isinstance(key, tuple):
        return [member for keyword, member in node.edges() if keyword in key]
    unevaluated = node.child.get("unevaluatedProperties")
    return schemas_of_key(node, key) or ([unevaluated] if unevaluated else [])
