"""Free-form JSON: the values of which a schema says nothing."""

import math
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Annotated, Any, Never, NoReturn, TypeAlias

from pydantic import AfterValidator
from pydantic.json_schema import JsonSchemaValue
from pydantic_core import PydanticCustomError, core_schema

from agent_events.exact.containers import FrozenMap
from agent_events.exact.scalars import Scalar, first_match

# Pydantic's parser stops at 200 levels. The rest is room for the objects around a free-form value.
MAX_VALUE_DEPTH = 180


def _freeze(value: object) -> object:
    if isinstance(value, dict):
        return FrozenMap({key: _freeze(member) for key, member in value.items()})
    return tuple(map(_freeze, value)) if isinstance(value, list) else value


def _copy_json(value: Any, depth: int = 0) -> object:
    """Copy a value into plain containers, refusing what JSON could not carry unchanged."""
    kind = type(value)
    if kind is int or kind is bool or value is None or (kind is str and value.isascii()):
        return value
    if isinstance(value, (list, tuple, dict, Mapping)):
        if depth == MAX_VALUE_DEPTH:
            _refuse_json(f"nested at most {MAX_VALUE_DEPTH} levels deep")
        depth += 1
        if isinstance(value, (list, tuple)):
            return [_copy_json(member, depth) for member in value]
        return {_text(key): _copy_json(member, depth) for key, member in value.items()}
    if isinstance(value, float):
        return float(value) if math.isfinite(value) else _refuse_json("free of NaN and infinity")
    if isinstance(value, int):
        return int(value)
    return _text(value) if isinstance(value, str) else _refuse_json(f"JSON, not {kind.__name__}")


def _text(value: object) -> str:
    if not isinstance(value, str):
        _refuse_json("keyed by strings")
    try:
        return value if type(value) is str and value.isascii() else value.encode().decode()
    except UnicodeEncodeError:
        _refuse_json("free of lone surrogates")


def _refuse_json(expected: str) -> NoReturn:
    raise PydanticCustomError("json_value", "Input should be {expected}", {"expected": expected})


_ANY_VALUE = core_schema.no_info_plain_validator_function(
    _copy_json, json_schema_input_schema=core_schema.any_schema()
)
_TEXT = core_schema.str_schema(strict=True)
# From JSON text, the usual values are read without running any Python.
JSON_VALUE_SCHEMA = core_schema.json_or_python_schema(
    json_schema=first_match(
        [
            _TEXT,
            core_schema.int_schema(strict=True),
            core_schema.list_schema(_TEXT, fail_fast=True),
            _ANY_VALUE,
        ],
        "json_value",
        f"free of NaN and infinity, and nested at most {MAX_VALUE_DEPTH} levels deep",
    ),
    python_schema=_ANY_VALUE,
    serialization=core_schema.simple_ser_schema("any"),
    metadata={"pydantic_js_functions": [lambda *_: {}]},
)


class _AnyValue(Scalar):
    core = JSON_VALUE_SCHEMA
    json_schema: JsonSchemaValue = {}  # noqa: RUF012


class _AnyObject(Scalar):
    core = core_schema.dict_schema(core_schema.str_schema(), JSON_VALUE_SCHEMA, strict=False)
    json_schema: JsonSchemaValue = {"type": "object"}  # noqa: RUF012


def _copy_non_object(value: object) -> object:
    return _refuse_json("other than an object") if isinstance(value, Mapping) else _copy_json(value)


class _NonObject(Scalar):
    core = core_schema.no_info_plain_validator_function(
        _copy_non_object, serialization=core_schema.simple_ser_schema("any")
    )
    json_schema: JsonSchemaValue = {"not": {"type": "object"}}  # noqa: RUF012


class _NoValue(Scalar):
    core = core_schema.no_info_plain_validator_function(lambda _: _refuse_json("absent"))
    json_schema: JsonSchemaValue = {"not": {}}  # noqa: RUF012


if TYPE_CHECKING:
    # Mapping and Sequence are covariant, so a dict[str, str] is accepted too.
    JsonValue: TypeAlias = (
        Mapping[str, "JsonValue"] | Sequence["JsonValue"] | str | int | float | bool | None
    )
    NonObject: TypeAlias = Sequence[JsonValue] | str | int | float | bool | None
    Nothing: TypeAlias = Never
else:
    JsonValue = Annotated[object, _AnyValue()]
    NonObject = Annotated[object, _NonObject()]
    Nothing = Annotated[object, _NoValue()]

JsonObject: TypeAlias = Annotated[Mapping[str, JsonValue], _AnyObject()]
FrozenNonObject: TypeAlias = Annotated[NonObject, AfterValidator(_freeze)]
FrozenJsonValue: TypeAlias = Annotated[JsonValue, AfterValidator(_freeze)]
FrozenJsonObject: TypeAlias = Annotated[JsonObject, AfterValidator(_freeze)]
