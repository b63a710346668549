"""Splits an object into one class for each outcome of the `if` rules that test its tag."""

from dataclasses import replace

from ..definitions import Type
from ..refusal import RefusalError
from ..schema import Schema
from ..words import pascal_case
from .cases import Case, branch_of
from .context import Context, Family, Place
from .facets import Facet, in_place_closure
from .unions import join, tag_values

_MOST_VARIANTS = 64
_TAG_TESTS = frozenset({"properties", "required", "$ref", "allOf", "anyOf", "oneOf", "not"})


def tag_to_split(context: Context, case: Case, place: Place) -> str | None:
    options = context.options
    if place.when:  # already a variant: a second tag would multiply the classes
        return None
    if options.tag and not place.path:
        if len(tag_values(context, case, options.tag) or ()) < 2:
            hint = "the tag must be required, and an enum of two or more strings"
            raise RefusalError(place.location.at("properties", options.tag), hint)
        return options.tag
    if place.path in options.names:
        return None
    tested = (key for key in case.required_keys if _conditions_on(case, key))
    return next(
        (k for k in tested if 0 < len(tag_values(context, case, k) or ()) <= _MOST_VARIANTS), None
    )


def by_tag(context: Context, case: Case, place: Place, tag: str) -> Type:
    conditions = _conditions_on(case, tag)
    common = case.without(conditions)
    by_outcome: dict[object, tuple[list[str], list[Schema]]] = {}
    for value in dict.fromkeys(tag_values(context, case, tag) or ()):
        branches = [
            branch
            for condition in conditions
            for branch in branch_of(
                condition, is_met=_is_met(context, case, condition, {tag: value})
            )
        ]
        outcome = value if tag == context.options.tag else tuple(branches)
        by_outcome.setdefault(outcome, ([], branches))[0].append(value)

    family = place.family
    if family is None:
        family = Family(place.name, common, f"The fields that do not depend on `{tag}`.")
        context.families.append(family)
    members = []
    for values, branches in by_outcome.values():
        only = Schema(place.location, limits={"enum": values})
        tagged = Schema(place.location, maps={"properties": {tag: only}})
        variant = context.cases.extended(
            common, [context.remembered((case.key, *values), tagged), *branches]
        )
        own = replace(
            place, family=family, tag=tag, when=f"when {tag} is {' or '.join(map(repr, values))}"
        )
        if len(by_outcome) > 1:
            own = own.renamed(
                (pascal_case(values[0]) if branches or not values[1:] else "Other") + place.name
            )
        if not context.cases.is_empty(variant):
            members.append((context.lower(variant, own), own))
    return join(context, members, place)


def _conditions_on(case: Case, key: str) -> list[Facet]:
    """Those whose `if` looks at the value of this key, and at nothing else that can vary."""
    found = []
    for condition in case.having("if"):
        nodes = in_place_closure([condition.schema.child["if"]])
        if (
            {name for node in nodes for name in node.maps.get("properties", ())} == {key}
            and all(_TAG_TESTS.issuperset(node.keywords) for node in nodes)
            and all(
                k in case.required_keys for node in nodes for k in node.limits.get("required", ())
            )
        ):
            found.append(condition)
    return found


def _is_met(context: Context, case: Case, condition: Facet, tagged: dict[str, str]) -> bool:
    test = context.cases.of(condition.schema.child["if"])
    return context.cases.accepts(test, dict.fromkeys(case.required_keys) | tagged)
