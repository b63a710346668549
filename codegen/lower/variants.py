"""Plans one class for each outcome of the `if` rules that test an object's tag."""

from dataclasses import dataclass, replace

from ..demands.cases import Case, Cases, branch_of
from ..demands.facets import Facet, in_place_closure
from ..refusal import Location, RefusalError
from ..schema import Kind, Schema
from ..words import pascal_case
from .unions import tag_values

_MOST_VARIANTS = 64
_VALUE_TESTS = frozenset({"enum", "const", "$ref", "allOf", "anyOf", "oneOf", "not"})
_TAG_TESTS = frozenset({"properties", "required", "$ref", "allOf", "anyOf", "oneOf", "not"})


@dataclass(frozen=True)
class Outcome:
    values: tuple[str, ...]
    case: Case
    name_prefix: str


@dataclass(frozen=True)
class ByTag:
    tag: str
    common: Case
    outcomes: list[Outcome]


def by_given_tag(cases: Cases, case: Case, tag: str, location: Location) -> ByTag:
    """Each value gets a class of its own, even if two have the same rules."""
    if len(values := tag_values(cases, case, tag) or []) < 2:
        hint = "the tag must be required, and an enum of two or more strings"
        raise RefusalError(location.at("properties", tag), hint)
    return _by_tag(cases, case, tag, [[value] for value in dict.fromkeys(values)], location)


def by_tested_tag(cases: Cases, case: Case, location: Location) -> ByTag | None:
    """Values with the same outcome share a class. None if no `if` tests a suitable key."""
    for tag in (key for key in case.required_keys if _conditions_on(case, key)):
        if 0 < len(values := tag_values(cases, case, tag) or []) <= _MOST_VARIANTS:
            groups: dict[tuple[Schema, ...], list[str]] = {}
            for value in dict.fromkeys(values):
                groups.setdefault(_branches(cases, case, tag, value), []).append(value)
            return _by_tag(cases, case, tag, [*groups.values()], location)
        if 0 < len(values := _values_tested(cases, case, tag)) <= _MOST_VARIANTS:
            known = _by_tag(cases, case, tag, [[value] for value in values], location)
            rest = _outcome_of_other_values(cases, case, tag, values, location)
            return replace(known, outcomes=[*known.outcomes, rest])
    return None


def _values_tested(cases: Cases, case: Case, tag: str) -> list[str]:
    """The strings that the conditions compare an open tag with, if they treat all others alike."""
    member = cases.member(case, tag)
    if cases.listed(member) is not None or Kind.STRING not in member.kinds:
        return []
    tests = in_place_closure([each.schema.child["if"] for each in _conditions_on(case, tag)])
    nodes = in_place_closure(
        [test.maps["properties"][tag] for test in tests if test.maps.get("properties")]
    )
    listings = (node.limits.get("enum", ()) for node in nodes)
    values = [
        *(n.limits["const"] for n in nodes if "const" in n.limits),
        *(v for each in listings for v in each),
    ]
    only_compare = all(
        _VALUE_TESTS.issuperset(node.keywords)
        and (member.kinds in node.kinds or node.limits.keys() & {"enum", "const"})
        for node in nodes
    )
    return (
        list(dict.fromkeys(values))
        if only_compare and all(isinstance(v, str) for v in values)
        else []
    )


def _outcome_of_other_values(
    cases: Cases, case: Case, tag: str, known: list[str], location: Location
) -> Outcome:
    branches = _branches(cases, case, tag, max(known, key=len) + " and more")
    other = Schema(location, child={"not": Schema(location, limits={"enum": known})})
    tagged = cases.made_up((case.key, None), Schema(location, maps={"properties": {tag: other}}))
    return Outcome(
        (), cases.extended(case.without(_conditions_on(case, tag)), [tagged, *branches]), "Other"
    )


def _by_tag(
    cases: Cases, case: Case, tag: str, groups: list[list[str]], location: Location
) -> ByTag:
    common, outcomes = case.without(_conditions_on(case, tag)), []
    for values in groups:
        branches = _branches(cases, case, tag, values[0])
        only = Schema(location, limits={"enum": values})
        tagged = cases.made_up(
            (case.key, *values), Schema(location, maps={"properties": {tag: only}})
        )
        prefix = pascal_case(values[0]) if branches or not values[1:] else "Other"
        outcomes.append(Outcome(tuple(values), cases.extended(common, [tagged, *branches]), prefix))
    return ByTag(tag, common, outcomes)


def _branches(cases: Cases, case: Case, tag: str, value: str) -> tuple[Schema, ...]:
    """The `then` and `else` schemas that apply where the tag has this value."""
    document = dict.fromkeys(case.required_keys) | {tag: value}
    return tuple(
        branch
        for condition in _conditions_on(case, tag)
        for branch in branch_of(
            condition, is_met=cases.accepts(cases.of(condition.schema.child["if"]), document)
        )
    )


def _conditions_on(case: Case, key: str) -> list[Facet]:
    """Those whose `if` looks at the value of this key, and at nothing else that can vary."""
    found = []
    for condition in case.having("if"):
        nodes = in_place_closure([condition.schema.child["if"]])
        tested = {name for node in nodes for name in node.maps.get("properties", ())}
        required = {name for node in nodes for name in node.limits.get("required", ())}
        is_simple = all(_TAG_TESTS.issuperset(node.keywords) for node in nodes)
        if tested == {key} and is_simple and required.issubset(case.required_keys):
            found.append(condition)
    return found
