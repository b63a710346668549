"""Reasons about all that several schemas together demand of one value."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cache, reduce
from operator import and_, or_
from typing import NamedTuple, Self

from .. import validator
from ..refusal import Location
from ..schema import Json, Kind, Schema, kind_of
from .facets import APPLIES_TO, CHOICES, Facet, Facets, conjuncts, in_place_closure

_DEPTH_OF_PROOFS = 2


@dataclass(frozen=True)
class Case:
    """A value of one of `kinds` that meets all of `facets`."""

    kinds: Kind
    facets: tuple[Facet, ...] = ()
    sources: tuple[Schema, ...] = ()
    """The nodes that it was made of, for their names and descriptions."""

    @property
    def key(self) -> tuple[Kind, frozenset[Facet]]:
        return self.kinds, frozenset(self.facets)

    def having(self, *keywords: str) -> list[Facet]:
        return [facet for facet in self.facets if facet.keyword in keywords]

    def values_of(self, keyword: str) -> list[Json]:
        return [facet.value for facet in self.having(keyword)]

    def without(self, facets: Iterable[Facet]) -> Self:
        dropped = set(facets)
        return replace(self, facets=tuple(f for f in self.facets if f not in dropped))

    @property
    def required_keys(self) -> list[str]:
        return list(dict.fromkeys(key for keys in self.values_of("required") for key in keys))

    @property
    def declared_keys(self) -> list[str]:
        declared = (facet.schema.maps.get("properties", ()) for facet in self.having("properties"))
        return list(dict.fromkeys(key for keys in declared for key in keys))

    @property
    def key_schemas(self) -> list[Schema]:
        return [facet.schema.child["propertyNames"] for facet in self.having("propertyNames")]

    def length_limits(self, unit: str) -> tuple[int, int | None]:
        """The least and the most of `Length`, `Items` or `Properties`."""
        return max(self.values_of(f"min{unit}"), default=0), min(
            self.values_of(f"max{unit}"), default=None
        )

    def as_schema(self, location: Location) -> Schema:
        members = [facet.schema for facet in self.facets]
        return Schema(location, self.kinds, lists={"allOf": members} if members else {})


class Verdict(NamedTuple):
    """The kinds of which some value may pass, and those of which every value does."""

    may: Kind
    must: Kind


class Cases:
    def __init__(self) -> None:
        self.facets = Facets()
        # Cached for each run, since the nodes are compared by identity.
        self.of = cache(self._of)
        self.verdict = cache(self._verdict)
        self._facet_verdict = cache(self._verdict_of_facet)
        self._validator = cache(validator.compiled)
        self._made_up: dict[object, Schema] = {}

    def _of(self, *nodes: Schema) -> Case:
        return self.extended(Case(Kind.ANY), nodes)

    def extended(self, case: Case, nodes: Sequence[Schema] = (), kinds: Kind = Kind.ANY) -> Case:
        """The case with more demands, less the facets that its kinds then settle."""
        parts = conjuncts(*nodes)
        # What a node brings in stands before its own properties, as a base class would.
        ordered = sorted(parts, key=lambda part: "$ref" in part.child or "allOf" in part.lists)
        facets = [*dict.fromkeys([*case.facets, *(f for p in ordered for f in self.facets.own(p))])]
        limits = [*(part.kinds for part in parts), *(self._facet_verdict(f).may for f in facets)]
        kinds = reduce(and_, limits, case.kinds & kinds)
        unsettled = tuple(f for f in facets if kinds not in self._facet_verdict(f).must)
        if not unsettled and Kind.OBJECT in kinds:
            unsettled = tuple(filter(self._describes_objects, facets))[:1]
        case = Case(kinds, unsettled, (*case.sources, *parts))
        for facet in unsettled:
            if (forced := self._forced(facet, kinds)) is not None:
                return self.extended(case.without([facet]), forced)
        return case

    def narrowed(self, case: Case, kinds: Kind) -> Case:
        return self.extended(case, kinds=kinds)

    def says_all(self, node: Schema, case: Case) -> bool:
        """Whether the node alone demands all that the case does, of values of those kinds."""
        return self.narrowed(self.of(node), case.kinds).key == case.key

    def made_up(self, key: object, node: Schema) -> Schema:
        """The first node that was made up for `key`, so that recursion meets it again and ends."""
        return self._made_up.setdefault(key, node)

    def member(self, case: Case, key: str) -> Case:
        if case.having("propertyNames") and not self.accepts(self.of(*case.key_schemas), key):
            return Case(Kind.NONE)
        facets = case.having("properties")
        return self.of(*(node for facet in facets for node in schemas_of_key(facet.schema, key)))

    def item(self, case: Case, index: int) -> Case:
        facets = case.having("items")
        return self.of(*(node for f in facets for node in schemas_of_item(f.schema, index)))

    def accepts(self, case: Case, value: Json) -> bool:
        return bool(kind_of(value) & case.kinds) and all(
            self._validator(facet.schema).is_valid(value) for facet in case.facets
        )

    def listed(self, case: Case) -> list[Json] | None:
        """Every value that the case allows, if an `enum` or a `const` lists them."""
        listings = case.having("enum")
        if not listings:
            return None
        rest = case.without(listings[:1])
        values = (int(v) if kind_of(v) == Kind.WHOLE else v for v in listings[0].value)
        return [value for value in values if self.accepts(rest, value)]

    def is_empty(self, case: Case, depth: int = _DEPTH_OF_PROOFS) -> bool:
        """True only if it is certain that no value fits."""
        if not case.kinds or self.listed(case) == []:
            return True
        members = (self.member(case, key) for key in case.required_keys)
        is_object = case.kinds == Kind.OBJECT
        return is_object and depth > 0 and any(self.is_empty(m, depth - 1) for m in members)

    def are_disjoint(self, first: Case, second: Case) -> bool:
        """True only if it is certain that no value fits both."""
        both = Case(first.kinds & second.kinds, (*first.facets, *second.facets))
        return not both.kinds or self.is_empty(self.extended(both))

    def _describes_objects(self, facet: Facet) -> bool:
        """An `anyOf` with a branch that takes anything demands nothing, yet its others give types."""
        if facet.keyword != "anyOf":
            return False
        return any("properties" in node.maps for node in in_place_closure(facet.branches))

    def _forced(self, facet: Facet, kinds: Kind) -> list[Schema] | None:
        """The branch that a value of these kinds must take, if it has no choice."""
        if facet.keyword in CHOICES:
            possible = [branch for branch in facet.branches if self.verdict(branch).may & kinds]
            return possible if len(possible) == 1 else None
        if facet.keyword == "if":
            may, must = self.verdict(facet.schema.child["if"])
            if kinds in must or not kinds & may:
                return branch_of(facet, is_met=kinds in must)
        return None

    def _verdict(self, node: Schema) -> Verdict:
        may = must = Kind.ANY
        for part in conjuncts(node):
            may, must = may & part.kinds, must & part.kinds
            for verdict in map(self._facet_verdict, self.facets.own(part)):
                may, must = may & verdict.may, must & verdict.must
        return Verdict(may, must)

    def _verdict_of_facet(self, facet: Facet) -> Verdict:
        child = facet.schema.child
        match facet.keyword:
            case "enum":
                kinds = _either(map(kind_of, facet.value))
                return Verdict(kinds, kinds & Kind.NULL)
            case "not":
                may, must = self.verdict(child["not"])
                return Verdict(~must, ~may)
            case "if":
                test, then, other = (
                    self.verdict(child[keyword])
                    if keyword in child
                    else Verdict(Kind.ANY, Kind.ANY)
                    for keyword in ("if", "then", "else")
                )
                may = (test.may & then.may) | (~test.must & other.may)
                return Verdict(may, (~test.may | then.must) & (test.must | other.must))
            case "anyOf" | "oneOf":
                may = must = may_twice = must_twice = Kind.NONE
                for branch in map(self.verdict, facet.branches):
                    may_twice |= may & branch.may
                    must_twice |= must & branch.must
                    may, must = may | branch.may, must | branch.must
                if facet.keyword == "anyOf":
                    return Verdict(may, must)
                return Verdict(may & ~must_twice, must & ~may_twice)
        return Verdict(Kind.ANY, ~APPLIES_TO[facet.keyword])


def branch_of(condition: Facet, *, is_met: bool) -> list[Schema]:
    branch = condition.schema.child.get("then" if is_met else "else")
    return [branch] if branch else []


def schemas_of_key(node: Schema, key: str) -> list[Schema]:
    declared, by_pattern = node.maps.get("properties", {}), node.maps.get("patternProperties", {})
    found = [declared[key]] if key in declared else []
    found += [member for pattern, member in by_pattern.items() if validator.matches(pattern, key)]
    others = node.child.get("additionalProperties")
    return found or ([others] if others else [])


def schemas_of_item(node: Schema, index: int) -> list[Schema]:
    rest = [node.child["items"]] if "items" in node.child else []
    return node.lists.get("prefixItems", [])[index : index + 1] or rest


def _either(kinds: Iterable[Kind]) -> Kind:
    return reduce(or_, kinds, Kind.NONE)
