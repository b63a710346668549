"""Turns whatever a tool takes or returns into JSON, within a size limit and without raising."""

import dataclasses
import math
from collections import deque
from collections.abc import Iterable, Mapping, Set
from datetime import date, time
from enum import Enum
from os import PathLike, fsdecode
from typing import Any

from pydantic import BaseModel
from pydantic_core import to_json

from agent_events.exact import JsonObject, JsonValue
from agent_events.limits import MAX_EVENT_BYTES

MAX_CAPTURE_BYTES = MAX_EVENT_BYTES // 4
MAX_CAPTURE_DEPTH = 64
TRUNCATED = "<truncated>"

_CONTAINER_BYTES = 16  # more than its brackets take, which bounds the time spent on empty ones
_SHORT_TEXT = 64  # is kept whole even when the room has run out
_PRINTS_AS_ITSELF = ("decimal", "fractions", "ipaddress", "uuid")


def capture(value: object) -> JsonObject:
    """A snapshot of `value` as a JSON object. Anything else is wrapped as `{"value": ...}`."""
    snapshot = _Capture().of(value)
    return snapshot if isinstance(snapshot, dict) else {"value": snapshot}


def capture_error(error: BaseException) -> JsonObject:
    try:
        message = str(error)
    except Exception:
        message = "<unprintable>"
    return capture({"name": type(error).__name__, "message": message})


class _Capture:
    def __init__(self) -> None:
        self._bytes_left = MAX_CAPTURE_BYTES
        self._ancestors: list[int] = []

    def of(self, value: object) -> JsonValue:
        if type(value) is str:
            return self._text(value)
        if value is None or type(value) is bool:
            self._bytes_left -= len("false,")
            return value
        if (type(value) is int and -(2**63) <= value < 2**63) or (
            type(value) is float and math.isfinite(value)
        ):
            self._bytes_left -= len(repr(value)) + 2
            return value
        if id(value) in self._ancestors:
            return self._text("<cycle>")
        if len(self._ancestors) >= MAX_CAPTURE_DEPTH:
            return self._text(TRUNCATED)
        self._ancestors.append(id(value))
        try:
            return self._convert(value)
        except Exception:
            return self._text(f"<unreadable {type(value).__name__}>")
        finally:
            self._ancestors.pop()

    def _convert(self, value: Any) -> JsonValue:
        if isinstance(value, (list, tuple, deque)):
            return self._array(value)
        if isinstance(value, (dict, Mapping)):
            return self._object(value.items())
        if isinstance(value, Set):
            return self._array(sorted(value, key=repr))  # so that equal sets are written alike
        if isinstance(value, BaseModel):
            hidden = {
                name for name, f in type(value).model_fields.items() if f.exclude or not f.repr
            }
            return self._object(item for item in value if item[0] not in hidden)
        if dataclasses.is_dataclass(value) and not isinstance(value, type):
            names = (field.name for field in dataclasses.fields(value) if field.repr)
            return self._object((name, getattr(value, name)) for name in names)
        return self.of(_plain_scalar(value))

    def _array(self, items: Iterable[object]) -> list[JsonValue]:
        self._bytes_left -= _CONTAINER_BYTES
        array: list[JsonValue] = []
        for item in items:
            if self._bytes_left <= 0:
                return [*array, TRUNCATED]
            array.append(self.of(item))
        return array

    def _object(self, items: Iterable[tuple[object, object]]) -> dict[str, JsonValue]:
        self._bytes_left -= _CONTAINER_BYTES
        members: dict[str, JsonValue] = {}
        for key, value in items:
            if self._bytes_left <= 0:
                return members | {TRUNCATED: True}
            name = self._text(key if type(key) is str else str(self.of(key)))
            while name in members:  # 1 and "1" are two keys
                name = self._text(f"{name}_")
            members[name] = self.of(value)
        return members

    def _text(self, text: str) -> str:
        room = max(self._bytes_left, _SHORT_TEXT)
        kept = text[:room]
        is_cut = len(kept) < len(text)
        if not kept.isascii():
            kept = kept.encode(errors="backslashreplace").decode()
        size = len(to_json(kept))
        while size > room + len('""'):  # escapes and wide characters take more than a byte
            kept, is_cut = kept[: len(kept) * room // size], True
            size = len(to_json(kept))
        self._bytes_left -= size + 1
        return kept + TRUNCATED if is_cut else kept


def _plain_scalar(value: object) -> object:
    """The nearest plain value. An iterator is never consumed: it becomes its repr."""
    match value:
        case Enum():
            return value.value
        case str():
            return str.__str__(value)
        case int():
            return int(value) if value.bit_length() < 64 else str(int(value))
        case float():
            return float(value) if math.isfinite(value) else str(float(value))
        case bytes() | bytearray() | memoryview():
            return bytes(value[: MAX_CAPTURE_BYTES + 1]).decode(errors="backslashreplace")
        case date() | time():
            return value.isoformat()
        case PathLike():
            return fsdecode(value)
    return str(value) if type(value).__module__ in _PRINTS_AS_ITSELF else repr(value)
