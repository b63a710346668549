"""Lowers arrays to lists and tuples."""

from ..definitions import Array, Plain, Tuple, Type
from ..words import item_name
from .cases import Case
from .context import Context, Place, checked, length_limits


def array(context: Context, case: Case, place: Place) -> Type:
    shortest, longest = length_limits(case, "Items")
    prefixes = (facet.schema.lists.get("prefixItems", ()) for facet in case.having("items"))
    positions = max(map(len, prefixes), default=0)
    cases = [context.cases.item(case, index) for index in range(positions + 1)]
    for index, item in enumerate(cases):
        if context.cases.is_empty(item):
            longest = index if longest is None else min(index, longest)
            break
    if longest is not None and longest < shortest:
        return Plain.NOTHING

    rest = case.without(case.having("items", "minItems", "maxItems"))
    if not positions or longest == 0:
        item_type = Plain.ANY_VALUE if longest == 0 else context.use(cases[0], place.item())
        return checked(Array(item_type, shortest, longest), rest.facets)

    count = positions if longest is None else min(positions, longest)
    items = tuple(
        context.use(cases[index], place.item(f"{item_name(place.name)}{index + 1}"))
        for index in range(count)
    )
    if count == longest:
        return checked(Tuple(items, shortest), rest.facets)
    # Beyond the positions, a tuple's type cannot count.
    counts = [f for f in case.having("minItems", "maxItems") if f.value > count]
    others = context.use(cases[-1], place.item())
    return checked(Tuple(items, min(shortest, count), others), [*rest.facets, *counts])
