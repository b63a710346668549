"""What can be proved about two schemas. False means only that there is no proof."""

from collections.abc import Iterable
from typing import TypeAlias

import jsonschema_rs
from jsonschema_rs import canonical

from ..schema import Schema
from ..validator import standalone
from ..walk import closure, leading_to

Pair: TypeAlias = tuple[Schema, Schema]


def unchanged(pairs: Iterable[Pair]) -> set[Pair]:
    """The pairs whose two nodes state the same constraints, also in all that they refer to.

    One walk serves every pair, since the definitions of an API share most of what they reach.
    """

    def members(pair: Pair) -> Iterable[Pair]:
        first, second = pair
        return () if differs(pair) else zip(first.subschemas(), second.subschemas(), strict=True)

    def differs(pair: Pair) -> bool:
        return _outline(pair[0]) != _outline(pair[1])

    reached = closure(pairs, members)
    return set(reached) - leading_to(reached, members, differs)


def _outline(node: Schema) -> object:
    """All that a node says, apart from what its subschemas say."""
    lists = [(keyword, len(members)) for keyword, members in node.lists.items()]
    maps = [(keyword, [*members]) for keyword, members in node.maps.items()]
    return node.kinds, repr(node.limits), [*node.child], lists, maps  # `==` would take true for 1


def covers(wider: Schema, narrower: Schema) -> bool:
    try:
        return _canonical(wider).covers(_canonical(narrower)) == canonical.Containment.YES
    except canonical.CanonicalizationError:
        return False


def are_disjoint(first: Schema, second: Schema) -> bool:
    both = Schema(first.location, lists={"allOf": [first, second]})
    try:
        return _canonical(both).satisfiability() == canonical.Satisfiability.NO
    except canonical.CanonicalizationError:
        return False


def _canonical(schema: Schema) -> jsonschema_rs.CanonicalSchema:
    return jsonschema_rs.canonicalize(standalone(schema), validate_formats=True, offline=True)
