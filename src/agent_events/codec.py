"""One event to JSON and back."""

from collections.abc import Mapping
from typing import get_args

import orjson
from pydantic import ValidationError
from pydantic_core import from_json

from agent_events.errors import InvalidEventError, from_pydantic, invalid
from agent_events.exact import JsonValue
from agent_events.exact.base import ClosedModel, wire_items
from agent_events.models.agent import AgentEvent
from agent_events.models.events import USAGE_UNION, Event

_AGENT_KEY = AgentEvent.__layout__.wire_names["event_type"]
_AGENT_HINT = f'"{_AGENT_KEY}"'
_AGENT_HINT_BYTES = _AGENT_HINT.encode()
_UNDERSCORE = ord("_")
_VERSION_KEY = "schema_version"

# The attributes of these classes are exactly their JSON object.
_VERBATIM = frozenset(
    variant
    for variant in USAGE_UNION.__members__.values()
    if variant.__layout__.is_verbatim and issubclass(variant, ClosedModel)
)


def dumps(event: Event) -> bytes:
    """Return an event as one line of UTF-8 JSON, without a newline."""
    try:
        if type(event) in _VERBATIM:
            return orjson.dumps(event.__dict__, None, orjson.OPT_UTC_Z)
        if isinstance(event, (AgentEvent, USAGE_UNION)):
            return orjson.dumps(wire_items(event), wire_items, orjson.OPT_UTC_Z)
    except orjson.JSONEncodeError:  # it stops at 64-bit integers; Pydantic goes on
        written = event.model_dump_json().encode()
        loads(written)  # never hand out what could not be read back
        return written
    raise TypeError(f"expected a usage or agent event, not {type(event).__name__}")


def loads(data: bytes | str) -> Event:
    """Read one event from JSON, or raise `InvalidEventError`."""
    # Guessing the kind saves decoding twice: only usage events have keys in snake_case. Each
    # model refuses the other's events, so after a wrong guess the decoded keys decide.
    if isinstance(data, str):
        is_agent = "_" not in data[:32] and _AGENT_HINT in data
    else:
        is_agent = _UNDERSCORE not in data[:32] and data.find(_AGENT_HINT_BYTES) > 0
    validator = (AgentEvent if is_agent else USAGE_UNION).__pydantic_validator__
    try:
        event: Event = validator.validate_json(data)
    except ValidationError:
        pass
    else:
        return event
    return _validate(_decode(data))


def parse(mapping: Mapping[str, object]) -> Event:
    """Read one event from decoded JSON, or raise `InvalidEventError`."""
    return _validate(mapping)


def to_dict(event: Event) -> dict[str, JsonValue]:
    """Return an event as decoded JSON, in new plain containers."""
    return event.model_dump(mode="json")


def _validate(document: object) -> Event:
    if not isinstance(document, Mapping):
        raise invalid("an event must be a JSON object")
    is_agent = _AGENT_KEY in document
    validator = (AgentEvent if is_agent else USAGE_UNION).__pydantic_validator__
    try:
        event: Event = validator.validate_python(dict(document))
    except ValidationError as error:
        cause = None if is_agent else _other_kind_of_event(document)
        raise cause or from_pydantic(error, is_tagged=not is_agent) from None
    return event


def _other_kind_of_event(document: Mapping[str, object]) -> InvalidEventError | None:
    version = document.get(_VERSION_KEY)
    field = next(iter(USAGE_UNION.__members__.values())).model_fields.get(_VERSION_KEY)
    known = [v for v in get_args(field and field.annotation) if isinstance(v, int)]
    if known and isinstance(version, int | float) and version >= max(known) + 1:
        reason = (
            f"is newer than {max(known)}, the last that this release reads; upgrade agent-events"
        )
        return invalid(reason, _VERSION_KEY)
    if USAGE_UNION.__tag__ not in document:
        reason = f"is required of a usage event, as {_AGENT_KEY} is of an agent event"
        return invalid(reason, USAGE_UNION.__tag__)
    return None


def _decode(data: bytes | str) -> object:
    try:
        text = data if isinstance(data, str) else str(data, "utf-8")
        return from_json(text.encode())
    except UnicodeError as error:
        raise invalid(f"not valid UTF-8: {error}") from None
    except ValueError as error:
        if "recursion limit" in str(error):
            raise invalid("nested more than 200 levels deep") from None
        cause = "it starts with a byte order mark" if text.startswith("\ufeff") else error
        raise invalid(f"not valid JSON: {cause}".replace(" line 1 column ", " column ")) from None
