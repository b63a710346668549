"""Turns whatever a tool takes or returns into JSON, within a size limit and without raising."""

import dataclasses
import math
import re
import sys
from array import array
from collections import UserList, deque
from collections.abc import Iterable, Mapping, Set, ValuesView
from datetime import date, time
from enum import Enum
from functools import lru_cache
from os import PathLike, fsdecode
from types import SimpleNamespace
from typing import Any, TypeGuard

import orjson
from pydantic import BaseModel

from agent_events.exact import JsonObject, JsonValue
from agent_events.runtime.jsonl.records import MAX_EVENT_BYTES
from agent_events.runtime.recording.credentials import (
    credentials_in,
    is_secret_name,
    may_hold_credentials,
)
from agent_events.runtime.recording.masking import Masking

MAX_CAPTURE_BYTES = MAX_EVENT_BYTES // 4
MAX_CAPTURE_DEPTH = 64
TRUNCATED = "<truncated>"

_CONTAINER_BYTES = 16  # more than its brackets take, which bounds the time spent on empty ones
_RECORD_BYTES = 64  # likewise, since records that share their parts multiply into many dicts
_SHORT_TEXT = 64  # is kept whole even when the room has run out
_MOST_BYTES_PER_CHARACTER = len(r"\u0000")
_MOST_BYTES_PER_MEMBER = 32  # a number with its punctuation, or all but the characters of a text
_SURROGATE = re.compile(r"[\ud800-\udfff]")
_OPTION = re.compile(r"--[\w-]{1,64}")
_PRINTS_AS_ITSELF = ("decimal", "fractions", "ipaddress", "uuid")


def capture(value: object, masking: Masking, *, is_limited: bool = True) -> JsonObject:
    """A snapshot of `value` as a JSON object. Anything else is wrapped as `{"value": ...}`.

    Without `is_limited` nothing is cut, which suits a value that a model has validated.
    """
    plain: dict[str, Any] = value.copy() if type(value) is dict else {"value": value}
    if masking.redact is None and _copy_plain(plain, MAX_CAPTURE_BYTES, 1):
        return plain
    snapshot = _Capture(masking, is_limited=is_limited).of(value)
    return snapshot if isinstance(snapshot, dict) else {"value": snapshot}


def capture_error(error: BaseException, masking: Masking) -> JsonObject:
    try:
        message = str(error)
    except Exception:
        message = "<unprintable>"
    return {"name": type(error).__name__, "message": _Capture(masking).of(message)}


def _copy_plain(container: Any, room: int, depth: int) -> int:
    """The usual case, sooner: put copies in place of the lists and dicts within `container`.

    Returns the least room that is left, or none if `_Capture` might change anything.
    """
    room -= _MOST_BYTES_PER_MEMBER * (len(container) + 1)
    if room <= 0 or depth > MAX_CAPTURE_DEPTH:
        return 0
    is_dict = type(container) is dict
    for key, member in container.items() if is_dict else enumerate(container):
        if is_dict:
            if type(key) is not str or len(key) > _SHORT_TEXT or not _is_plain_name(key):
                return 0
            room -= _MOST_BYTES_PER_CHARACTER * len(key)
        kind = type(member)
        if kind is str:
            room -= _MOST_BYTES_PER_CHARACTER * len(member)
            if room > 0 and not _is_plain_text(member):
                return 0
        elif kind is dict or kind is list:
            container[key] = copied = member.copy()
            room = _copy_plain(copied, room, depth + 1)
        elif not _is_kept_as_it_is(member):
            return 0
        if room <= 0:
            return 0
    return room


def _is_plain_text(text: str) -> bool:
    """Whether it is recorded as it is, and names no secret that could stand beside it."""
    if may_hold_credentials(text) and (is_secret_name(text) or credentials_in(text)):
        return False
    return text.isascii() or not _SURROGATE.search(text)


_is_plain_name = lru_cache(maxsize=1024)(_is_plain_text)  # the names of tools and keys repeat


def is_plain_label(text: str) -> bool:
    """Whether a short name is surely recorded as it is."""
    return len(text) <= _SHORT_TEXT and _is_plain_name(text)


def _is_kept_as_it_is(value: object) -> TypeGuard[float | None]:
    if type(value) is int:
        return -(2**63) <= value < 2**63
    return math.isfinite(value) if type(value) is float else value is None or type(value) is bool


class _Capture:
    def __init__(self, masking: Masking, *, is_limited: bool = True) -> None:
        self._masking = masking
        self._bytes_left = MAX_CAPTURE_BYTES if is_limited else sys.maxsize
        self._most_levels = MAX_CAPTURE_DEPTH if is_limited else sys.maxsize
        self._keeps_large_integers = not is_limited
        self._ancestors: list[int] = []

    def of(self, value: object) -> JsonValue:
        if type(value) is str:
            return self._users_text(value)
        if type(value) is int and self._keeps_large_integers:
            return value
        if _is_kept_as_it_is(value):
            self._bytes_left -= len(repr(value)) + 2
            return value
        if id(value) in self._ancestors:
            return self._text("<cycle>")
        if len(self._ancestors) >= self._most_levels:
            return self._text(TRUNCATED)
        self._ancestors.append(id(value))
        try:
            return self._convert(value)
        except Exception:
            return self._text(f"<unreadable {type(value).__name__}>")
        finally:
            self._ancestors.pop()

    def _convert(self, value: Any) -> JsonValue:
        if type(value) is not dict and type(value) is not list and _has_own_repr(value):
            return self._users_text(repr(value))  # its author may be masking something
        if isinstance(value, (list, tuple, deque, UserList, array, ValuesView)):
            return self._array(value)
        if isinstance(value, (dict, Mapping)):
            return self._object(value.items())
        if isinstance(value, Set):
            return sorted(self._array(value), key=repr)  # so that equal sets are written alike
        if (attributes := _shown_attributes(value)) is not None:
            self._bytes_left -= _RECORD_BYTES
            return self._object(attributes)
        if isinstance(value, BaseException) and not all(map(_is_scalar, value.args)):
            return self._object([("name", type(value).__name__), ("args", value.args)])
        return self.of(_plain_scalar(value))

    def _array(self, items: Iterable[object]) -> list[JsonValue]:
        self._bytes_left -= _CONTAINER_BYTES
        kept: list[JsonValue] = []
        # In a header's pair, and after a command's option, one item names the next.
        is_pair, name = isinstance(items, (list, tuple)) and len(items) == 2, None
        for item in items:
            if self._bytes_left <= 0:
                return [*kept, TRUNCATED]
            kept.append(self._member(name, item))
            is_option = type(item) is str and _OPTION.fullmatch(item)
            name = item if is_option or (is_pair and len(self._ancestors) > 1) else None
        return kept

    def _object(self, items: Iterable[tuple[object, object]]) -> dict[str, JsonValue]:
        self._bytes_left -= _CONTAINER_BYTES
        members: dict[str, JsonValue] = {}
        label = None  # as in {"name": "API_KEY", "value": ...}
        for key, value in items:
            if self._bytes_left <= 0:
                return members | {TRUNCATED: True}
            name = self._users_text(key) if type(key) is str else self._text(str(self.of(key)))
            while name in members:  # 1 and "1" are two keys
                name = self._text(f"{name}_")
            members[name] = self._member(label if name.lower() == "value" else key, value)
            label = value if name.lower() in ("name", "key") else label
        return members

    def _member(self, name: object, value: object) -> JsonValue:
        if name is not None and self._masking.is_secret(name, value):
            return self._text(self._masking.of_secret(value))
        return self.of(value)

    def _users_text(self, text: str) -> str:
        """It is masked before it is cut, since half a secret might not be recognised."""
        return self._text(self._masking.of_text(text))

    def _text(self, text: str) -> str:
        room = max(self._bytes_left, _SHORT_TEXT)
        kept = text[:room]
        is_cut = len(kept) < len(text)
        if not kept.isascii():
            kept = kept.encode(errors="backslashreplace").decode()
        size = len(orjson.dumps(kept))
        while size > room + len('""'):  # escapes and wide characters take more than a byte
            kept, is_cut = kept[: len(kept) * room // size], True
            size = len(orjson.dumps(kept))
        self._bytes_left -= size + 1
        return kept + TRUNCATED if is_cut else kept


def _has_own_repr(value: object) -> bool:
    """Whether a program's class chose how it is shown, rather than Python or a library of records."""
    if isinstance(value, (Enum, int, float, date, time, PathLike)):
        return False
    method: Any = type(value).__repr__
    if method is object.__repr__:
        return dataclasses.is_dataclass(value) or hasattr(value, "__attrs_attrs__")
    code = getattr(getattr(method, "__wrapped__", method), "__code__", None)
    if code is None or method is BaseModel.__repr__:
        return False
    is_generated = "__create_fn__" in code.co_qualname or code.co_filename.startswith("<attrs")
    is_standard = str(method.__module__).partition(".")[0] in sys.stdlib_module_names
    if is_generated or is_standard:
        return False
    return not isinstance(value, str) or str.__repr__(value) not in repr(value)


def _shown_attributes(value: Any) -> Iterable[tuple[object, object]] | None:
    """What the repr of a record would show. Following them never builds more than is kept."""
    if isinstance(value, BaseModel):
        hidden = {name for name, field in type(value).__pydantic_fields__.items() if field.exclude}
        return (item for item in value.__repr_args__() if item[0] not in hidden)
    if isinstance(value, SimpleNamespace):
        return vars(value).items()
    if isinstance(value, type):
        return None
    is_dataclass = dataclasses.is_dataclass(value)
    fields = (
        dataclasses.fields(value) if is_dataclass else getattr(type(value), "__attrs_attrs__", None)
    )
    if fields is None:
        return None
    shown = (field for field in fields if field.repr)
    return (
        (f.name, f.repr(getattr(value, f.name)) if callable(f.repr) else getattr(value, f.name))
        for f in shown
    )


def _is_scalar(value: object) -> bool:
    return value is None or isinstance(value, (str, int, float))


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
