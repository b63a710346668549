"""Regular expressions for the values of a field, spelt as `dumps` writes them.

Each is made from the field's own validator, and matches only a part of what that accepts: printable
ASCII with no escapes, in values of the few plain sorts below.
"""

import re
from collections.abc import Mapping
from datetime import datetime
from typing import Any, Literal, NamedTuple

from pydantic_core import SchemaValidator, core_schema

from agent_events.exact.containers import FrozenMap

_Schema = Mapping[str, Any]
"""A node of Pydantic's core schema."""

_UNESCAPED = [chr(code) for code in range(ord(" "), ord("~") + 1) if chr(code) not in '"\\']
_ONE_REPEATED_CLASS = re.compile(r"\^\[(?:[^\[\]\\]|\\.)+\]([+*])\$")
_LONGEST_TEXT = 4096
_LARGEST_NUMBER = 2**63 - 1  # orjson reads much larger ones as floats

_LEAP_YEAR = r"\d\d(?:0[48]|[2468][048]|[13579][26])|(?:[02468][048]|[13579][26])00"
_DAY_OF_ANY_YEAR = (
    r"(?:0[1-9]|1[0-2])-(?:0[1-9]|1\d|2[0-8])|(?:0[13-9]|1[0-2])-(?:29|30)|(?:0[13578]|1[02])-31"
)
_LOCAL_TIME = (
    rf"(?!0000)(?:\d\d\d\d-(?:{_DAY_OF_ANY_YEAR})|(?:{_LEAP_YEAR})-02-29)"
    r"T(?:[01]\d|2[0-3]):[0-5]\d:[0-5]\d(?:\.\d++|)"
)
_OFFSET = r"[+-](?:[01]\d|2[0-3]):[0-5]\d"

# A node with any other key may have a limit that is not understood here.
_UNDERSTOOD_KEYS = {
    *("type", "metadata", "serialization", "strict", "schema", "default", "function", "expected"),
    *("custom_error_type", "custom_error_message", "custom_error_context"),
    *("choices", "mode", "auto_collapse", "json_schema", "python_schema"),
    *("keys_schema", "values_schema", "fail_fast", "pattern", "ge", "le"),
}


class Spelling(NamedTuple):
    pattern: str
    """It has no group of its own."""
    sort: Literal["text", "integer", "time", "map", "other"]


_NOTHING = Spelling("(?!)", "other")


def spelling_of(schema: _Schema) -> Spelling:
    """Some of the values that a schema accepts. Of a schema that is not understood, none."""
    lengths = {"min_length", "max_length"} if schema["type"] == "str" else set()
    if schema.keys() - _UNDERSTOOD_KEYS - lengths:
        return _NOTHING
    match schema:
        case {"type": "default" | "custom-error", "schema": inner}:
            return spelling_of(inner)
        case {"type": "json-or-python", "json_schema": inner}:
            return spelling_of(inner)
        case {"type": "union", "mode": "left_to_right", "choices": [dict(first), *_]}:
            return spelling_of(first)
        case {"type": "nullable", "schema": inner}:
            pattern, sort = spelling_of(inner)
            return Spelling(f"null|{pattern}", sort)
        case {"type": "none"}:
            return Spelling("null", "other")
        case {"type": "literal", "expected": values}:
            texts = [v for v in values if isinstance(v, str) and set(v) <= {*_UNESCAPED}]
            return (
                Spelling(f'"(?:{"|".join(map(re.escape, texts))})"', "text") if texts else _NOTHING
            )
        case {"type": "str"}:
            return _text(schema)
        case {"type": "int"}:
            return _integer(schema.get("ge", 0), schema.get("le", _LARGEST_NUMBER))
        case {"type": "function-after", "function": {"function": function}, "schema": inner}:
            if function == datetime.fromisoformat:  # then the pattern is that of `exact.times`
                zone = "Z" if inner["pattern"].endswith("Z$") else f"(?:Z|{_OFFSET})"
                return Spelling(f'"{_LOCAL_TIME}{zone}"', "time")
            if function is FrozenMap and inner.keys() <= _UNDERSTOOD_KEYS:
                return _map(spelling_of(inner["keys_schema"]), spelling_of(inner["values_schema"]))
    return _NOTHING


def _text(schema: _Schema) -> Spelling:
    shortest, allowed = schema.get("min_length", 0), _UNESCAPED
    if pattern := schema.get("pattern"):
        if not (form := _ONE_REPEATED_CLASS.fullmatch(pattern)):
            return _NOTHING
        fits = SchemaValidator(core_schema.str_schema(pattern=pattern)).isinstance_python
        shortest, allowed = max(shortest, int(form[1] == "+")), [*filter(fits, allowed)]
    longest = min(schema.get("max_length", _LONGEST_TEXT), _LONGEST_TEXT)
    if not allowed or shortest > longest:
        return _NOTHING
    return Spelling(f'"[{re.escape("".join(allowed))}]{{{shortest},{longest}}}+"', "text")


def _integer(least: int, most: int) -> Spelling:
    """A constant, or the numbers from 0 or 1 that have fewer digits than `most`."""
    if least == most and abs(least) <= _LARGEST_NUMBER:
        return Spelling(str(least), "integer")
    if least > 1 or most < 10:
        return _NOTHING
    later_digits = len(str(min(most, _LARGEST_NUMBER))) - 2
    return Spelling(rf"[1-9]\d{{0,{later_digits}}}+{'|0' if least <= 0 else ''}", "integer")


def _map(key: Spelling, value: Spelling) -> Spelling:
    if key.sort != "text" or value.sort not in ("text", "integer"):
        return _NOTHING
    member = f"(?:{key.pattern}):(?:{value.pattern})"
    return Spelling(rf"\{{(?:{member}(?:,{member})*)?\}}", "map")
