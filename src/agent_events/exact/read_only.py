"""Makes the lists and dicts inside a model read-only, so that a valid event stays valid."""

from datetime import date
from math import isfinite
from types import NoneType, UnionType
from typing import Annotated, Any, Literal, Union, get_args, get_origin

from pydantic import AwareDatetime, BaseModel
from pydantic_core import core_schema

from agent_events.exact.containers import FrozenList, FrozenMap, frozen
from agent_events.exact.scalars import ANY_OUTPUT
from agent_events.exact.values import MAX_VALUE_DEPTH, AnyObject, copy_json

_SCALARS = (Literal, str, int, float, bool, date, AwareDatetime, NoneType)


def make_read_only(schema: Any, model: type[BaseModel]) -> None:
    """Change Pydantic's `schema` of a model's fields, for those that `model` declares."""
    for name, info in model.__pydantic_fields__.items():
        if _may_hold_containers(info.annotation):
            field = schema["fields"][name]
            field["schema"] = _read_only(field["schema"])
    if model.model_config.get("extra") == "allow":
        typed = schema.get("extras_schema")
        schema["extras_schema"] = _read_only(typed) if typed else _ANY_VALUE


def _may_hold_containers(annotation: object) -> bool:
    """A model does not count, since it looks after its own."""
    origin = get_origin(annotation) or annotation
    if origin is Annotated:
        return _may_hold_containers(get_args(annotation)[0])
    if origin in (Union, UnionType):
        return any(map(_may_hold_containers, get_args(annotation)))
    return not (origin in _SCALARS or (isinstance(origin, type) and issubclass(origin, BaseModel)))


def _read_only(schema: Any) -> Any:
    if schema["type"] == "default":
        return schema | {"schema": _read_only(schema["schema"])}
    if schema.get("python_schema") is AnyObject.core.get("python_schema"):
        return _ANY_OBJECT | {"metadata": schema.get("metadata", {})}
    is_list_of_texts = schema["type"] == "list" and schema["items_schema"]["type"] == "str"
    freeze = FrozenList if is_list_of_texts else frozen
    return core_schema.no_info_after_validator_function(freeze, schema)


def _frozen_copy(value: object) -> object:
    if type(value) is int or (type(value) is str and value.isascii()):
        return value
    if type(value) is list:
        return FrozenList(
            [m if type(m) is str and m.isascii() else frozen(copy_json(m, 1)) for m in value]
        )
    return frozen(copy_json(value))


def _frozen_decoded(value: object) -> object:
    return _frozen_members({"": value})[""]


def _frozen_members(container: Any, depth: int = 0) -> Any:
    """Checks and freezes in one pass. It changes `container`, which Pydantic's parser has made."""
    is_dict = type(container) is dict
    for place, member in container.items() if is_dict else enumerate(container):
        kind = type(member)
        if kind is str or kind is int:
            continue
        if (kind is dict or kind is list) and depth < MAX_VALUE_DEPTH:
            container[place] = _frozen_members(member, depth + 1)
        elif not (kind is float and isfinite(member)):
            copy_json(member, depth)  # which refuses NaN and deep nesting
    return FrozenMap(container) if is_dict else FrozenList(container)


_ANY_VALUE = core_schema.json_or_python_schema(
    json_schema=core_schema.no_info_plain_validator_function(_frozen_decoded),
    python_schema=core_schema.no_info_plain_validator_function(_frozen_copy),
    serialization=ANY_OUTPUT,
    metadata={"pydantic_js_functions": [lambda *_: {}]},
)
_ANY_OBJECT = core_schema.json_or_python_schema(
    json_schema=core_schema.no_info_after_validator_function(
        _frozen_members, core_schema.dict_schema(core_schema.str_schema(), strict=False)
    ),
    python_schema=core_schema.no_info_after_validator_function(
        FrozenMap,
        core_schema.dict_schema(core_schema.str_schema(), _ANY_VALUE, strict=False, fail_fast=True),
    ),
    serialization=ANY_OUTPUT,
)
