"""Decides what a case becomes. A plan holds the cases of its parts, and `build` lowers those."""

from collections.abc import Collection
from dataclasses import dataclass
from typing import TypeAlias

from ..definitions import Plain, Type
from ..demands.cases import Case, Cases
from ..demands.facets import CHOICES, Facet
from ..refusal import Location
from ..schema import Kind, Schema
from . import arrays, objects, scalars, unions, variants
from .scalars import checked

_GROUPS = (Kind.OBJECT, Kind.ARRAY, Kind.STRING, Kind.NUMBER, Kind.BOOLEAN, Kind.NULL)
_FREE = {Kind.ANY: Plain.ANY_VALUE, Kind.NON_OBJECT: Plain.NON_OBJECT}
_ABOUT_ANY_KIND = ("not", "if", *CHOICES)


@dataclass(frozen=True)
class Limits:
    """What a plan must respect, beside its case."""

    location: Location
    held_as_text: Collection[Schema] = ()
    """The date-times whose text a rule reads."""
    is_pinned: bool = False
    """Whether a released class stands here, which must stay one class."""
    keeps_maps: bool = False
    """Whether released maps must stay maps."""
    is_variant: bool = False
    """Whether a tag has split this value already. A second one would multiply the classes."""
    tag: str | None = None
    """A key that must split this value, into one class for each of its values."""


@dataclass(frozen=True)
class Impossible:
    """No value fits."""


@dataclass(frozen=True)
class Leaf:
    """A type that has no other case inside it."""

    type: Type


@dataclass(frozen=True)
class Listed:
    """The values of an `enum`, as a `Literal`."""

    type: Type


@dataclass(frozen=True)
class ByKind:
    """A union with a member for each kind of value, such as a string or null."""

    members: dict[Kind, Case]


@dataclass(frozen=True)
class WithRules:
    case: Case
    rules: list[Facet]


@dataclass(frozen=True)
class Record:
    """A class. Its fields are planned once it has been declared."""

    description: str


Plan: TypeAlias = (Impossible | Leaf | Listed | ByKind | WithRules | Record) | (
    unions.Branches | variants.ByTag | objects.MapOf | arrays.ListOf | arrays.TupleOf
)


def plan(cases: Cases, case: Case, limits: Limits) -> Plan:
    if cases.is_empty(case):
        return Impossible()
    values = cases.listed(case)
    if values is not None and (literal := scalars.literal(values, case.kinds)):
        return Listed(literal)
    stays_one_class = limits.is_pinned and case.declared_keys
    if not stays_one_class and (branches := unions.by_branches(cases, case, limits.location)):
        return branches
    groups = [group & case.kinds for group in _GROUPS if group & case.kinds]
    if len(groups) > 1:
        return _several_kinds(cases, case, groups)
    if case.kinds in Kind.NUMBER:
        return Leaf(scalars.number(case, limits.location))
    match case.kinds:
        case Kind.OBJECT:
            return _object(cases, case, limits)
        case Kind.ARRAY:
            return arrays.array(cases, case) or Leaf(Plain.NOTHING)
        case Kind.STRING:
            return Leaf(scalars.string(case, limits.held_as_text))
    return Leaf(checked(Plain.BOOLEAN if case.kinds == Kind.BOOLEAN else Plain.NULL, case.facets))


def _several_kinds(cases: Cases, case: Case, groups: list[Kind]) -> Plan:
    if not case.facets and case.kinds in _FREE:
        return Leaf(_FREE[case.kinds])
    if cases.narrowed(case, Kind.OBJECT).facets:  # a class carries its own rules
        return ByKind(
            {kinds: cases.narrowed(case, kinds) for kinds in (Kind.OBJECT, Kind.NON_OBJECT)}
        )
    members = {kinds: cases.narrowed(case, kinds) for kinds in groups}
    if sum(bool(member.having(*_ABOUT_ANY_KIND)) for member in members.values()) > 1:
        rules = case.having(*_ABOUT_ANY_KIND)  # stated once, for all the kinds
        return WithRules(case.without(rules), rules)
    return ByKind(members)


def _object(cases: Cases, case: Case, limits: Limits) -> Plan:
    if not limits.is_variant:
        if limits.tag:
            return variants.by_given_tag(cases, case, limits.tag, limits.location)
        if not limits.is_pinned and (
            by_tag := variants.by_tested_tag(cases, case, limits.location)
        ):
            return by_tag
    shape = objects.Shape(cases, case, limits.location, keeps_maps=limits.keeps_maps)
    if not (shape.is_class or limits.is_pinned):
        return shape.as_map()
    described = (node for node in case.sources if node.description and cases.says_all(node, case))
    return Record(next((node.description for node in described), ""))
