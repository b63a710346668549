"""Plans an `anyOf` or a `oneOf` as a union, with a member for each branch."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import combinations
from math import prod

from ..config import MAX_COMBINATIONS
from ..demands.cases import Case, Cases
from ..demands.facets import CHOICES, Facet, conjuncts
from ..refusal import Location, RefusalError
from ..schema import Json, Kind
from ..words import is_name_like, pascal_case

_MOST_COMPARED = 64


@dataclass(frozen=True)
class Branches:
    choice: Facet
    common: Case
    """What holds whichever branch is taken."""
    members: list[Case]
    tag: str | None
    """The key whose value tells the objects among the members apart."""
    has_several_objects: bool
    is_rule_needed: bool
    """Whether a value may fit two branches of a `oneOf`, which a union would accept."""


def by_branches(cases: Cases, case: Case, location: Location) -> Branches | None:
    """None if every `anyOf` and `oneOf` is better as a rule on one type."""
    choices = [facet for facet in case.having(*CHOICES) if _adds_types(cases, case, facet)]
    if not choices:
        return None
    if len(choices) > 1:
        refuse_too_many(prod(len(choice.branches) for choice in choices), location)
    choice, common = choices[0], case.without(choices[:1])
    members = [cases.extended(common, [branch]) for branch in choice.branches]
    members = [member for member in members if not cases.is_empty(member)]
    objects = [cases.narrowed(m, Kind.OBJECT) for m in members if Kind.OBJECT in m.kinds]
    tag = find_tag(cases, objects) if len(objects) > 1 else None
    is_rule_needed = choice.keyword == "oneOf" and _may_overlap(cases, members, tag)
    return Branches(choice, common, members, tag, len(objects) > 1, is_rule_needed)


def refuse_too_many(alternatives: int, location: Location) -> None:
    if alternatives > MAX_COMBINATIONS:
        hint = f"its `oneOf` and `anyOf` multiply to too many alternatives; the limit is {MAX_COMBINATIONS}"
        raise RefusalError(location, f"{hint}. Move some of them into properties of their own")


def tag_values(cases: Cases, case: Case, key: str) -> list[str] | None:
    """The strings that a required key can have, if they are listed."""
    values = cases.listed(cases.member(case, key))
    is_tag = key in case.required_keys and values and all(isinstance(v, str) for v in values)
    return values if is_tag else None


def find_tag(cases: Cases, objects: Sequence[Case]) -> str | None:
    """A required key that has different strings in each of the objects."""
    for key in objects[0].required_keys:
        listings = [tag_values(cases, case, key) for case in objects]
        values = [value for listing in listings for value in set(listing or ())]
        if all(listings) and len(values) == len(set(values)):
            return key
    return None


def name_of_object(cases: Cases, branches: Branches, member: Case, union_name: str) -> str:
    """What to call the class of one branch: by its title, its tag, its source or its keys."""
    common, tag = branches.common, branches.tag
    own_sources = member.sources[len(common.sources) :]
    title = own_sources[0].title if own_sources else ""
    if is_name_like(title):
        return pascal_case(title)
    for key in member.required_keys if tag is None else [tag]:
        values = tag_values(cases, member, key)
        if values and (tag or len(values) == 1) and values != tag_values(cases, common, key):
            return pascal_case(values[0]) + union_name
    if name := next((source.name for source in own_sources if source.name), None):
        return pascal_case(name) + union_name
    keys = [key for key in member.required_keys if key not in common.required_keys]
    keys += [key for key in member.declared_keys if key not in common.declared_keys]
    return f"{union_name}With{pascal_case(keys[0])}" if keys else f"{union_name}Object"


def kind_name(kinds: Kind) -> str:
    names = {Kind.OBJECT: "Object", Kind.ARRAY: "List", Kind.STRING: "Text", Kind.NUMBER: "Number"}
    return next((name for kind, name in names.items() if kinds in kind), "Value")


def _adds_types(cases: Cases, case: Case, choice: Facet) -> bool:
    """Whether the branches are types of their own, rather than limits on the case's class."""
    declared = set(case.declared_keys)
    if not declared:
        return True
    parts = conjuncts(*choice.branches)
    if any(key not in declared for part in parts for key in part.maps.get("properties", ())):
        return True
    common = cases.narrowed(case, Kind.OBJECT).without([choice])
    return bool(find_tag(cases, [cases.extended(common, [b]) for b in choice.branches]))


def _may_overlap(cases: Cases, members: Sequence[Case], tag: str | None) -> bool:
    if tag is not None:
        members = [cases.narrowed(member, Kind.NON_OBJECT) for member in members]
    members = [member for member in members if member.kinds]
    listings = [cases.listed(member) or [[]] for member in members]
    values: list[Json] = [value for listing in listings for value in listing]
    are_constants = all(isinstance(value, str | int | None) for value in values)
    if are_constants and len(values) == len(set(values)):
        return False
    pairs = combinations(members, 2)
    return len(members) > _MOST_COMPARED or not all(cases.are_disjoint(*pair) for pair in pairs)
