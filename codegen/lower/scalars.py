"""Lowers strings, numbers and lists of values."""

import math
from collections.abc import Collection, Iterable, Sequence

from .. import patterns
from ..definitions import Checked, Choice, DateTimeType, Number, Plain, Rule, Text, Type, Union
from ..demands.cases import Case
from ..demands.facets import Facet
from ..refusal import Location
from ..schema import Json, Kind, Schema

UTC_PATTERN = "Z$"
UUID_PATTERN = "^[0-9a-fA-F]{8}(-[0-9a-fA-F]{4}){3}-[0-9a-fA-F]{12}$"
_BOUNDS = {"minimum": max, "exclusiveMinimum": max, "maximum": min, "exclusiveMaximum": min}
_EXACT_AS_FLOAT = 2**53


def checked(type_: Type, facets: Iterable[Facet]) -> Type:
    """The type, with a rule for each facet that it does not enforce."""
    rules = tuple(Rule(facet.schema) for facet in facets)
    if isinstance(type_, Checked):
        return Checked(type_.type, (*type_.rules, *rules))
    return Checked(type_, rules) if rules and type_ is not Plain.NOTHING else type_


def literal(values: Sequence[Json], kinds: Kind) -> Type | None:
    """None if `Literal` cannot hold one of the values."""
    by_class: dict[type, dict[Json, None]] = {str: {}, int: {}, bool: {}, type(None): {}}
    for value in values:
        if type(value) not in by_class or (type(value) is int and Kind.INTEGER not in kinds):
            return None
        by_class[type(value)][value] = None
    strings, integers, booleans, nulls = map(tuple, by_class.values())
    members: list[Type] = [Plain.BOOLEAN] if len(booleans) == 2 else []
    refuses_floats = bool(integers) and Kind.WHOLE_FLOAT not in kinds
    choice = Choice(strings, integers, () if members else booleans, refuses_floats)
    members = [*([choice] if choice.values else []), *members, *([Plain.NULL] if nulls else [])]
    return Union(tuple(members)) if len(members) > 1 else next(iter(members), Plain.NOTHING)


def string(case: Case, held_as_text: Collection[Schema]) -> Type:
    limits = {(facet.keyword, facet.value) for facet in case.having("format", "pattern")}
    if len(limits) == len(case.facets):
        if limits == {("format", "date")}:
            return Plain.DATE
        if limits - {("pattern", UTC_PATTERN)} == {("format", "date-time")}:
            source = next(s for s in case.sources if s.limits.get("format") == "date-time")
            if source not in held_as_text:
                return DateTimeType(is_utc=len(limits) == 2, source=source)
    return text(case)


def text(case: Case) -> Type:
    rest, pattern = case.without(case.having("minLength", "maxLength")), None
    for facet in case.having("pattern", "format"):
        if facet.keyword == "pattern":
            pattern = patterns.for_pydantic(facet.value)
        elif facet.value == "uuid":
            pattern = UUID_PATTERN
        if pattern is not None:  # Pydantic takes only one
            rest = rest.without([facet])
            break
    exclusions = {facet: _excluded_strings(facet) for facet in case.having("not")}
    excluded = tuple(value for values in exclusions.values() for value in values)
    rest = rest.without(facet for facet, values in exclusions.items() if values)
    return checked(
        Text(*case.length_limits("Length"), pattern or None, None, excluded), rest.facets
    )


def _excluded_strings(negation: Facet) -> list[str]:
    """The strings that a `not` lists, if that is all it does."""
    node = negation.schema.child["not"]
    if node.keywords != ["enum"] or Kind.STRING not in node.kinds:
        return []
    return [value for value in node.limits["enum"] if isinstance(value, str)]


def number(case: Case, location: Location) -> Type:
    if case.kinds in (Kind.WHOLE, Kind.INTEGER):
        return _integer(case)
    typed = [facet for facet in case.having(*_BOUNDS) if abs(facet.value) < _EXACT_AS_FLOAT]
    limits = tuple(
        (keyword, tightest(values))
        for keyword, tightest in _BOUNDS.items()
        if (values := [facet.value for facet in typed if facet.keyword == keyword])
    )
    rest = [*case.without(typed).facets]
    if case.kinds != Kind.NUMBER:
        rest.append(Facet("type", Schema(location, case.kinds)))
    return checked(Number(is_whole=False, limits=limits), rest)


def _integer(case: Case) -> Type:
    lows = [math.ceil(limit) for limit in case.values_of("minimum")]
    lows += [math.floor(limit) + 1 for limit in case.values_of("exclusiveMinimum")]
    highs = [math.floor(limit) for limit in case.values_of("maximum")]
    highs += [math.ceil(limit) - 1 for limit in case.values_of("exclusiveMaximum")]
    steps = [f for f in case.having("multipleOf") if f.value % 1 == 0 and f.value < _EXACT_AS_FLOAT]
    step = math.lcm(*(int(facet.value) for facet in steps))
    limits = {
        "minimum": max(lows, default=None),
        "maximum": min(highs, default=None),
        "multipleOf": step if step > 1 else None,
    }
    given = tuple((keyword, limit) for keyword, limit in limits.items() if limit is not None)
    whole = Number(is_whole=True, limits=given, refuses_floats=case.kinds == Kind.INTEGER)
    return checked(whole, case.without([*case.having(*_BOUNDS), *steps]).facets)
