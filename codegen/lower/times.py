"""Finds the date-times whose text a rule reads.

A rule sees a value as it is written back, and a `datetime` may be written otherwise than it came.
"""

from collections.abc import Iterable, Iterator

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
from ..schema import Kind, Schema, kind_of
from ..walk import closure, leading_to
from .scalars import UTC_PATTERN

_READ_TEXT = {"enum", "const", "uniqueItems", "minLength", "maxLength", "pattern"}
_TIME_FORMATS = (None, "date-time", "date", "time")


def read_as_text(definitions: Iterable[Definition]) -> dict[Schema, Schema]:
    """The node of each such date-time, and the node that reads it."""
    found: dict[Schema, Schema] = {}
    waiting: list[tuple[Schema, Type]] = [(r.schema, d) for d in definitions for r in rules_of(d)]
    seen = set(waiting)
    # Without these two, every node of a large `oneOf` would be paired with every class.
    holding = leading_to(
        reachable(t for _, t in waiting), parts, lambda t: isinstance(t, DateTimeType)
    )
    reading = leading_to(
        closure((node for node, _ in waiting), _subschemas), _subschemas, _may_read_text
    )
    while waiting:
        node, type_ = waiting.pop()
        if node not in reading or type_ not in holding:
            continue
        further = [(member, type_) for member in node.in_place()]
        for leaf in alternatives(type_):
            if _compares(node, leaf):
                found |= {t.source: node for t in reachable([leaf]) if isinstance(t, DateTimeType)}
            further += _members(node, leaf)
        waiting += [pair for pair in further if pair not in seen]
        seen.update(further)
    return found


def _subschemas(node: Schema) -> list[Schema]:
    return [member for _, member in node.edges()]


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


def _members(node: Schema, leaf: Type) -> Iterator[tuple[Schema, Type]]:
    """Each subschema of the node, with the type of a member that it may apply to."""
    if isinstance(leaf, Class | Map):
        unevaluated = [*node.only("unevaluatedProperties").child.values()]
        for field in leaf.all_fields if isinstance(leaf, Class) else ():
            yield from ((s, field.type) for s in schemas_of_key(node, field.key) or unevaluated)
        keywords = ("properties", "patternProperties", "additionalProperties")
        others = leaf.others if isinstance(leaf, Class) else leaf.value
        yield from ((member, others) for _, member in node.only(*keywords).edges())
        yield from ((member, others) for member in unevaluated)
    elif isinstance(leaf, Array | Tuple):
        for _, member in node.only("items", "prefixItems", "contains", "unevaluatedItems").edges():
            yield from ((member, item) for item in parts(leaf))
