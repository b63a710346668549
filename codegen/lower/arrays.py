"""Plans arrays as lists and tuples."""

from collections.abc import Sequence
from dataclasses import dataclass

from ..demands.cases import Case, Cases
from ..demands.facets import Facet


@dataclass(frozen=True)
class ListOf:
    item: Case | None
    """None if the list must be empty."""
    min_length: int
    max_length: int | None
    rules: Sequence[Facet]


@dataclass(frozen=True)
class TupleOf:
    items: list[Case]
    min_length: int
    rest: Case | None
    rules: Sequence[Facet]


def array(cases: Cases, case: Case) -> ListOf | TupleOf | None:
    """None if no array is both long and short enough."""
    shortest, longest = case.length_limits("Items")
    prefixes = (facet.schema.lists.get("prefixItems", ()) for facet in case.having("items"))
    positions = max(map(len, prefixes), default=0)
    items = [cases.item(case, index) for index in range(positions + 1)]
    for index, item in enumerate(items):
        if cases.is_empty(item):
            longest = index if longest is None else min(index, longest)
            break
    if longest is not None and longest < shortest:
        return None

    rules = case.without(case.having("items", "minItems", "maxItems")).facets
    if not positions or longest == 0:
        return ListOf(None if longest == 0 else items[0], shortest, longest, rules)
    count = positions if longest is None else min(positions, longest)
    if count == longest:
        return TupleOf(items[:count], shortest, None, rules)
    # Beyond the positions, a tuple's type cannot count.
    counts = [facet for facet in case.having("minItems", "maxItems") if facet.value > count]
    return TupleOf(items[:count], min(shortest, count), items[-1], [*rules, *counts])
