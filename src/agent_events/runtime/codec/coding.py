"""One event to JSON and back."""

from collections.abc import Callable, Mapping
from functools import cache
from typing import Any, Literal, TypeVar, overload

import orjson
from pydantic import ValidationError
from pydantic_core import to_json
from typing_extensions import TypeForm

from agent_events.exact import ClosedModel, JsonValue, Model
from agent_events.exact.base import wire_items, wire_tree
from agent_events.models import AgentEvent
from agent_events.models.events import (
    USAGE_UNION,
    VERSIONS,
    AnyAgentEvent,
    AnyUsageEvent,
    Event,
    Kind,
)
from agent_events.runtime.codec.kinds import of_kind, validate
from agent_events.runtime.codec.own_models import dump_own, load_as
from agent_events.runtime.codec.text import decoded

_Own = TypeVar("_Own")

_AGENT_KEY = next(f'"{key}"' for v in VERSIONS if v.model is AgentEvent for key in v.mark)
_FIRST_KEY = slice(13)  # far enough to see an underscore in it, and not one in its value
_UNDERSCORE = ord("_")
# A usage event this long is nearly always a flood of faults, which `validate` cuts short.
_LONG_FOR_USAGE = 64 * 1024

_CLASSES = tuple(model for version in VERSIONS for model in version.classes)
# The attributes of these classes are exactly their JSON object.
_VERBATIM = frozenset(
    model
    for version in VERSIONS
    if version.kind == "usage"
    for model in version.classes
    if model.__layout__.is_verbatim and issubclass(model, ClosedModel)
)


def dumps(event: Model) -> bytes:
    """Return an event, or any generated model, as one line of UTF-8 JSON without a newline."""
    try:
        if type(event) in _VERBATIM:
            return orjson.dumps(event.__dict__, wire_items, orjson.OPT_UTC_Z)
        if isinstance(event, _CLASSES):
            return orjson.dumps(wire_items(event), wire_items, orjson.OPT_UTC_Z)
    except TypeError:  # orjson stops at 64-bit integers, and a subclass needs checking
        return _checked_dump(event)
    if isinstance(event, Model):
        return dump_own(event)
    raise TypeError(f"expected an event or a generated model, not {type(event).__name__}")


@overload
def loads(data: bytes | str, *, kind: Literal["usage"]) -> AnyUsageEvent: ...
@overload
def loads(data: bytes | str, *, kind: Literal["agent"]) -> AnyAgentEvent: ...
@overload
def loads(data: bytes | str, *, kind: Kind | None = None) -> Event: ...
@overload
def loads(data: bytes | str, *, model: type[_Own]) -> _Own: ...
@overload
def loads(data: bytes | str, *, model: TypeForm[_Own]) -> _Own: ...
def loads(data: bytes | str, *, kind: Kind | None = None, model: object = None) -> Any:
    """Read one event from JSON, or raise `InvalidEventError`, also if it is not of `kind`.

    `model` is a type that was generated from your own schema, to read the JSON as that instead.
    """
    if model is not None:
        if kind is not None:
            raise TypeError("give kind or model, not both")
        return load_as(model, data)
    # Guessing the kind saves decoding twice: only usage events have keys in snake_case. Each
    # model refuses the others' events, so after a wrong guess the decoded keys decide.
    is_usage = "_" in data[_FIRST_KEY] if isinstance(data, str) else _UNDERSCORE in data[_FIRST_KEY]
    event: Event | None = None
    if len(data) < _LONG_FOR_USAGE or (not is_usage and _has_agent_key(data)):
        try:
            event = _reader(is_usage)(data)
        except ValidationError:
            event = None
    if event is None:
        event = validate(decoded(data))
    return event if kind is None else of_kind(event, kind)


@overload
def parse(mapping: Mapping[str, object], *, kind: Literal["usage"]) -> AnyUsageEvent: ...
@overload
def parse(mapping: Mapping[str, object], *, kind: Literal["agent"]) -> AnyAgentEvent: ...
@overload
def parse(mapping: Mapping[str, object], *, kind: Kind | None = None) -> Event: ...
def parse(mapping: Mapping[str, object], *, kind: Kind | None = None) -> Event:
    """Read one event from decoded JSON, or raise `InvalidEventError`, also if it is not of `kind`."""
    event = validate(mapping)
    return event if kind is None else of_kind(event, kind)


def to_dict(event: Model) -> dict[str, JsonValue]:
    """Return an event as decoded JSON, in new plain containers."""
    if type(event) not in _CLASSES:
        dumps(event)  # which refuses a subclass or a changed list that breaks the schema
    return event.model_dump(mode="json")


@cache
def _reader(is_usage: bool) -> Callable[[bytes | str], Event]:
    """Looking a validator up on its model, which builds it once, is slow."""
    return (USAGE_UNION if is_usage else AgentEvent).__pydantic_validator__.validate_json


def _has_agent_key(data: bytes | str) -> bool:
    return _AGENT_KEY in data if isinstance(data, str) else _AGENT_KEY.encode() in data


def _checked_dump(event: Model) -> bytes:
    """Never hand out what could not be read back."""
    written = to_json(wire_tree(event))
    loads(written)
    return written
