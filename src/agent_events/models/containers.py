"""Free-form JSON, and the read-only containers of events that are frozen throughout."""

import math
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Annotated, Any, NoReturn, Self, TypeAlias, TypeVar, get_args

from pydantic import AfterValidator, GetCoreSchemaHandler, GetJsonSchemaHandler
from pydantic.json_schema import JsonSchemaValue
from pydantic_core import CoreSchema, PydanticCustomError, core_schema

from agent_events.models.limits import MAX_VALUE_DEPTH
from agent_events.models.scalars import Scalar, first_match

_Value = TypeVar("_Value")


class FrozenMap(dict[str, _Value]):
    """A read-only, hashable map. It subclasses dict because orjson writes those natively."""

    __slots__ = ()

    def __hash__(self) -> int:  # type: ignore[override]
        return hash(frozenset(self.items()))

    def __reduce__(self) -> tuple[type[Self], tuple[dict[str, _Value]]]:
        return type(self), (dict(self),)

    def _refuse(self, *args: object, **kwargs: object) -> NoReturn:
        raise TypeError("this event is frozen; use model_copy(update=...) to get a changed copy")

    __setitem__ = __delitem__ = __ior__ = _refuse
    clear = pop = popitem = setdefault = update = _refuse


EMPTY_MAP: Any = FrozenMap()


class Frozen:
    """Stores a `Mapping` as a FrozenMap, and a `Sequence` as a tuple."""

    def __get_pydantic_core_schema__(
        self, source: object, handler: GetCoreSchemaHandler
    ) -> CoreSchema:
        match [handler.generate_schema(member) for member in get_args(source)]:
            case [keys, values]:
                as_dict = core_schema.dict_schema(keys, values, strict=False)
                return core_schema.no_info_after_validator_function(FrozenMap, as_dict)
            case items:
                as_tuple = core_schema.tuple_schema(items, variadic_item_index=0)
                return core_schema.no_info_before_validator_function(_list_to_tuple, as_tuple)

    def __get_pydantic_json_schema__(
        self, schema: CoreSchema, handler: GetJsonSchemaHandler
    ) -> JsonSchemaValue:
        described = handler(schema)
        # Pydantic's `patternProperties` would leave keys that miss the pattern unrestricted.
        for pattern, values in described.pop("patternProperties", {}).items():
            described.setdefault("propertyNames", {})["pattern"] = pattern
            described["additionalProperties"] = values
        return described


def _list_to_tuple(value: object) -> object:
    return tuple(value) if isinstance(value, list) else value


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


if TYPE_CHECKING:
    # Mapping and Sequence are covariant, so a dict[str, str] is accepted too.
    JsonValue: TypeAlias = (
        Mapping[str, "JsonValue"] | Sequence["JsonValue"] | str | int | float | bool | None
    )
else:
    JsonValue = Annotated[object, _AnyValue()]

JsonObject: TypeAlias = Annotated[Mapping[str, JsonValue], _AnyObject()]
FrozenJsonValue: TypeAlias = Annotated[JsonValue, AfterValidator(_freeze)]
FrozenJsonObject: TypeAlias = Annotated[JsonObject, AfterValidator(_freeze)]
