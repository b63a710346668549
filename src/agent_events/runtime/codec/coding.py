"""One event to JSON and back."""

from collections.abc import Callable, Mapping
from typing import Any

import orjson
from pydantic import ValidationError
from pydantic_core import to_json

from agent_events.exact import JsonValue, Model
from agent_events.exact.base import wire_items, wire_tree
from agent_events.runtime.codec.kinds import of_kind, validate
from agent_events.runtime.codec.own_models import dump_own, load_as
from agent_events.runtime.codec.text import decoded
from agent_events.runtime.sdk import Sdk, home_of, homes, verbatim_classes

_FIRST_KEY = slice(13)  # far enough to see an underscore in it, and not one in its value
_UNDERSCORE = ord("_")
# A usage event this long is nearly always a flood of faults, which `validate` cuts short.
_LONG_FOR_USAGE = 64 * 1024


def dumps(event: Model) -> bytes:
    """Return an event, or any generated model, as one line of UTF-8 JSON without a newline."""
    try:
        if type(event) in verbatim_classes:
            return orjson.dumps(event.__dict__, wire_items, orjson.OPT_UTC_Z)
        if type(event) in homes:
            return orjson.dumps(wire_items(event), wire_items, orjson.OPT_UTC_Z)
    except TypeError:  # orjson stops at 64-bit integers, and a part may be of a program's subclass
        pass
    if home := home_of(type(event)):
        written = to_json(wire_tree(event))
        loads(home.sdk, written)  # never hand out what could not be read back
        return written
    if isinstance(event, Model):
        return dump_own(event)
    raise TypeError(f"expected an event or a generated model, not {type(event).__name__}")


def loads(sdk: Sdk, data: bytes | str, kind: str | None = None, model: object = None) -> Any:
    """A generated SDK wraps this and the other readers, and gives each its exact types."""
    if model is not None:
        if kind is not None:
            raise TypeError("give kind or model, not both")
        return load_as(model, data)
    # Guessing the kind saves decoding twice: only a usage event's first key is in snake_case. Each
    # model refuses the others' events, so after a wrong guess the decoded keys decide.
    first_key = data[_FIRST_KEY]
    seems_usage = "_" in first_key if isinstance(first_key, str) else _UNDERSCORE in first_key
    event = None
    if len(data) < _LONG_FOR_USAGE or (not seems_usage and _has_agent_key(sdk, data)):
        try:
            event = (sdk.json_readers.get(seems_usage) or _json_reader(sdk, seems_usage))(data)
        except ValidationError:
            event = None
    if event is None:
        event = validate(sdk, decoded(data))
    return event if kind is None else of_kind(sdk, event, kind)


def parse(sdk: Sdk, mapping: Mapping[str, object], kind: str | None = None) -> Any:
    event = validate(sdk, mapping)
    return event if kind is None else of_kind(sdk, event, kind)


def to_dict(event: Model) -> dict[str, JsonValue]:
    """Return an event as decoded JSON, in new plain containers."""
    if type(event) not in homes:
        dumps(event)  # which refuses a subclass or a changed list that breaks the schema
    return event.model_dump(mode="json")


def _json_reader(sdk: Sdk, is_usage: bool) -> Callable[[bytes | str], Model]:
    """Looking a validator up on its model, which builds it once, is slow."""
    model = sdk.current("usage" if is_usage else "agent").model
    sdk.json_readers[is_usage] = model.__pydantic_validator__.validate_json
    return sdk.json_readers[is_usage]


def _has_agent_key(sdk: Sdk, data: bytes | str) -> bool:
    keys = (f'"{key}"' for key in sdk.current("agent").kind_signature)
    return any(key in data if isinstance(data, str) else key.encode() in data for key in keys)
