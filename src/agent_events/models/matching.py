"""Decides whether a JSON value satisfies the piece of JSON Schema in a rule."""

import re
from collections.abc import Callable
from datetime import date
from typing import Any

from pydantic.json_schema import JsonSchemaValue

from agent_events.models.scalars import Timestamp


def holds(schema: Any, value: Any) -> bool:
    """Whether a decoded JSON value satisfies a schema that the generator has audited."""
    if isinstance(schema, bool):
        return schema
    keywords = _KEYWORDS[_json_type(value)]
    return all(
        keywords[keyword](argument, value, schema)
        for keyword, argument in schema.items()
        if keyword in keywords
    )


def _json_type(value: object) -> str:
    return _JSON_TYPES[type(value)]


def _has_type(types: str | list[str], value: Any) -> bool:
    allowed = [types] if isinstance(types, str) else types
    actual = _json_type(value)
    return actual in allowed or (actual == "number" and "integer" in allowed and value % 1 == 0)


def _identity(value: Any) -> object:
    """A hashable stand-in that is equal where JSON values are: 1 and 1.0, but not true."""
    if isinstance(value, dict):
        return frozenset((key, _identity(member)) for key, member in value.items())
    return tuple(map(_identity, value)) if isinstance(value, list) else (_json_type(value), value)


def _is_multiple(factor: float, value: float) -> bool:
    from fractions import Fraction  # slow to import, and few schemas need it

    # By their decimal spellings, since 0.07 is no multiple of 0.01 in binary.
    return Fraction(str(value)) % Fraction(str(factor)) == 0


def _matches(pattern: str, text: str) -> bool:
    return re.search(pattern, text, re.ASCII) is not None


def _is_date(text: str) -> bool:
    try:
        return date.fromisoformat(text).isoformat() == text
    except ValueError:
        return False


def _is_date_time(text: str) -> bool:
    try:
        Timestamp("any").read(text)
    except ValueError:
        return False
    return True


def _is_declared(key: str, schema: JsonSchemaValue) -> bool:
    patterns = schema.get("patternProperties", ())
    return key in schema.get("properties", ()) or any(_matches(p, key) for p in patterns)


_JSON_TYPES: dict[type, str] = {
    type(None): "null",
    bool: "boolean",
    int: "number",
    float: "number",
    str: "string",
    list: "array",
    dict: "object",
}
_FORMATS: dict[str, Callable[[str], bool]] = {
    "date": _is_date,
    "date-time": _is_date_time,
    "uuid": lambda text: _matches(r"(?i)\A[\da-f]{8}(-[\da-f]{4}){3}-[\da-f]{12}\Z", text),
}

# Each test takes the keyword's argument, the value, and the schema that holds the keyword.
_Tests = dict[str, Callable[[Any, Any, Any], bool]]
_ANY_TYPE: _Tests = {
    "type": lambda types, value, _: _has_type(types, value),
    "const": lambda constant, value, _: _identity(constant) == _identity(value),
    "enum": lambda options, value, _: _identity(value) in map(_identity, options),
    "not": lambda schema, value, _: not holds(schema, value),
    "allOf": lambda schemas, value, _: all(holds(schema, value) for schema in schemas),
    "anyOf": lambda schemas, value, _: any(holds(schema, value) for schema in schemas),
    "oneOf": lambda schemas, value, _: sum(holds(schema, value) for schema in schemas) == 1,
    "if": lambda condition, value, parent: holds(
        parent.get("then" if holds(condition, value) else "else", True), value
    ),
}
_NUMBER: _Tests = {
    "minimum": lambda limit, number, _: number >= limit,
    "maximum": lambda limit, number, _: number <= limit,
    "exclusiveMinimum": lambda limit, number, _: number > limit,
    "exclusiveMaximum": lambda limit, number, _: number < limit,
    "multipleOf": lambda factor, number, _: _is_multiple(factor, number),
}
_STRING: _Tests = {
    "minLength": lambda limit, text, _: len(text) >= limit,
    "maxLength": lambda limit, text, _: len(text) <= limit,
    "pattern": lambda pattern, text, _: _matches(pattern, text),
    "format": lambda name, text, _: _FORMATS[name](text),
}
_ARRAY: _Tests = {
    "items": lambda schema, items, _: all(holds(schema, item) for item in items),
    "contains": lambda schema, items, _: any(holds(schema, item) for item in items),
    "minItems": lambda limit, items, _: len(items) >= limit,
    "maxItems": lambda limit, items, _: len(items) <= limit,
    "uniqueItems": lambda on, items, _: not on or len(set(map(_identity, items))) == len(items),
}
_OBJECT: _Tests = {
    "required": lambda keys, members, _: all(key in members for key in keys),
    "minProperties": lambda limit, members, _: len(members) >= limit,
    "maxProperties": lambda limit, members, _: len(members) <= limit,
    "propertyNames": lambda schema, members, _: all(holds(schema, key) for key in members),
    "properties": lambda schemas, members, _: all(
        holds(schema, members[key]) for key, schema in schemas.items() if key in members
    ),
    "patternProperties": lambda schemas, members, _: all(
        holds(schema, member)
        for pattern, schema in schemas.items()
        for key, member in members.items()
        if _matches(pattern, key)
    ),
    "additionalProperties": lambda schema, members, parent: all(
        holds(schema, member) for key, member in members.items() if not _is_declared(key, parent)
    ),
}
_KEYWORDS: dict[str, _Tests] = {
    "null": _ANY_TYPE,
    "boolean": _ANY_TYPE,
    "number": _ANY_TYPE | _NUMBER,
    "string": _ANY_TYPE | _STRING,
    "array": _ANY_TYPE | _ARRAY,
    "object": _ANY_TYPE | _OBJECT,
}
