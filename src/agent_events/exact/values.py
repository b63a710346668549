"""Free-form JSON: the values of which a schema says nothing."""

from collections.abc import Iterable, Mapping, Sequence
from math import isfinite
from typing import TYPE_CHECKING, Annotated, Any, Never, NoReturn, TypeAlias

from pydantic import AfterValidator
from pydantic.json_schema import JsonSchemaValue
from pydantic_core import PydanticCustomError, core_schema

from agent_events.exact.containers import frozen
from agent_events.exact.scalars import Scalar

# Pydantic's parser stops at 200 levels. The rest is room for the objects around a free-form value.
MAX_VALUE_DEPTH = 180
_DEPTHS = range(MAX_VALUE_DEPTH)


def copy_json(value: Any, depth: int = 0) -> object:
    """Copy a value into plain containers, refusing what JSON could not carry unchanged."""
    kind = type(value)
    if kind is str:
        return value if value.isascii() else _text(value)
    if kind is int or kind is bool or value is None:
        return value
    if isinstance(value, float):
        return float(value) if isfinite(value) else _refuse_json("free of NaN and infinity")
    if isinstance(value, (list, tuple, dict, Mapping)):
        if depth == MAX_VALUE_DEPTH:
            _refuse_json(f"nested at most {MAX_VALUE_DEPTH} levels deep")
        depth += 1
        if isinstance(value, (list, tuple)):
            return [m if type(m) is str and m.isascii() else copy_json(m, depth) for m in value]
        return {
            key if type(key) is str and key.isascii() else _text(key): copy_json(member, depth)
            for key, member in value.items()
        }
    if isinstance(value, int):
        return int(value)
    return _text(value) if isinstance(value, str) else _refuse_json(f"JSON, not {kind.__name__}")


def _check_decoded(value: object) -> object:
    return value if _are_plain((value,)) else copy_json(value)


def _check_decoded_object(members: dict[str, object]) -> object:
    is_plain = _are_plain(members.values())
    return members if is_plain else {key: copy_json(member) for key, member in members.items()}


def _are_plain(level: Iterable[Any]) -> bool:
    """Pydantic's parser takes NaN and deep nesting. What else it gives needs no check or copy."""
    for _ in _DEPTHS:
        below: list[object] = []
        for member in level:
            kind = type(member)
            if kind is str or kind is int:
                continue
            if kind is list:
                below += member
            elif kind is dict:
                below += member.values()
            elif not (isfinite(member) if kind is float else kind is bool or member is None):
                return False
        if not below:
            return True
        level = below
    return False


def _text(value: object) -> str:
    if not isinstance(value, str):
        _refuse_json("keyed by strings")
    try:
        return value.encode().decode()
    except UnicodeEncodeError:
        _refuse_json("free of lone surrogates")


def _refuse_json(expected: str) -> NoReturn:
    raise PydanticCustomError("json_value", "Input should be {expected}", {"expected": expected})


_ANY_VALUE = core_schema.no_info_plain_validator_function(
    copy_json, json_schema_input_schema=core_schema.any_schema()
)
JSON_VALUE_SCHEMA = core_schema.json_or_python_schema(
    json_schema=core_schema.no_info_plain_validator_function(_check_decoded),
    python_schema=_ANY_VALUE,
    serialization=core_schema.simple_ser_schema("any"),
    metadata={"pydantic_js_functions": [lambda *_: {}]},
)


class _AnyValue(Scalar):
    core = JSON_VALUE_SCHEMA
    json_schema: JsonSchemaValue = {}  # noqa: RUF012


class AnyObject(Scalar):
    core = core_schema.json_or_python_schema(
        json_schema=core_schema.no_info_after_validator_function(
            _check_decoded_object, core_schema.dict_schema(core_schema.str_schema(), strict=False)
        ),
        python_schema=core_schema.dict_schema(
            core_schema.str_schema(), _ANY_VALUE, strict=False, fail_fast=True
        ),
        serialization=core_schema.simple_ser_schema("any"),
    )
    json_schema: JsonSchemaValue = {"type": "object"}  # noqa: RUF012


def _copy_non_object(value: object) -> object:
    return _refuse_json("other than an object") if isinstance(value, Mapping) else copy_json(value)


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
    JsonValue = Annotated[Any, _AnyValue()]
    NonObject = Annotated[object, _NonObject()]
    Nothing = Annotated[object, _NoValue()]

JsonObject: TypeAlias = Annotated[Mapping[str, JsonValue], AnyObject()]
FrozenNonObject: TypeAlias = Annotated[NonObject, AfterValidator(frozen)]
FrozenJsonValue: TypeAlias = Annotated[JsonValue, AfterValidator(frozen)]
FrozenJsonObject: TypeAlias = Annotated[JsonObject, AfterValidator(frozen)]
