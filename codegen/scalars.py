"""Lowers strings, numbers and booleans."""

import math
from typing import NamedTuple

from codegen import patterns
from codegen.definitions import TimePlace, Type, named
from codegen.document import Part, values_of, without
from codegen.rules import UTC_PATTERN
from codegen.source import call


class Draft(NamedTuple):
    """A type, the markers that constrain it, and the parts that are left to rules."""

    type: Type
    markers: list[str]
    leftover: list[Part]


def string(parts: list[Part]) -> Draft:
    if "date-time" in values_of("format", parts):
        is_utc = UTC_PATTERN in values_of("pattern", parts)
        hint = named("UtcDateTime" if is_utc else "DateTime")
        leftover = _without_value(
            _without_value(parts, "format", "date-time"), "pattern", UTC_PATTERN
        )
        return Draft(Type(hint, times=(TimePlace((), is_utc),)), [], leftover)

    limits: dict[str, object] = {}
    if lengths := values_of("minLength", parts):
        limits["min_length"] = int(max(lengths))
    if lengths := values_of("maxLength", parts):
        limits["max_length"] = int(min(lengths))
    leftover = without(parts, "minLength", "maxLength")
    for pattern in values_of("pattern", parts):  # Pydantic takes one; the others become rules
        if translated := patterns.for_pydantic(pattern):
            limits["pattern"] = translated
            leftover = _without_value(leftover, "pattern", pattern)
            break
    markers = [call("StringConstraints", **limits)] if limits else []
    return Draft(Type({"type": "string"}), markers, leftover)


def integer(parts: list[Part]) -> Draft:
    lows = [math.ceil(limit) for limit in values_of("minimum", parts)]
    lows += [math.floor(limit) + 1 for limit in values_of("exclusiveMinimum", parts)]
    highs = [math.floor(limit) for limit in values_of("maximum", parts)]
    highs += [math.ceil(limit) - 1 for limit in values_of("exclusiveMaximum", parts)]
    bounds = ({"minimum": max(lows)} if lows else {}) | ({"maximum": min(highs)} if highs else {})
    leftover = without(parts, "minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum")
    if bounds:
        return Draft(Type({"type": "integer"}), [call("WholeNumber", **bounds)], leftover)
    return Draft(Type(named("Integer")), [], leftover)


def number(parts: list[Part]) -> Draft:
    return Draft(Type(named("Number")), [], parts)


def boolean(parts: list[Part]) -> Draft:
    return Draft(Type({"type": "boolean"}), [], parts)


SCALARS = {"string": string, "integer": integer, "number": number, "boolean": boolean}


def _without_value(parts: list[Part], keyword: str, value: str) -> list[Part]:
    return without(p.without(keyword) if p.keywords.get(keyword) == value else p for p in parts)
