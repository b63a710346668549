"""Cuts the bytes of an answer into its JSON documents.

The format is known by the first bytes, since gateways send streams under any content type.
"""

import base64
import json
import re
import struct
import zlib
from codecs import BOM_UTF8
from collections.abc import Callable
from contextlib import suppress
from typing import Any, Protocol

import orjson

_BYTES_TO_TELL = 12
_LARGE = 256 * 1024
_LINE_END = re.compile(rb"\r\n|\r|\n")
# Apart, since `re` is quick only to find a pattern that starts with fixed text.
_COUNTS = re.compile(rb'sage(?:Metadata)?"\s*:\s*\{')
_END = re.compile(rb'eason"\s*:\s*"')
_VECTOR = re.compile(rb"\[[-+.,\deE\s]{256,}+\]")
_BASE64 = re.compile(rb'(?:"|;base64,)[A-Za-z0-9+/=]{256,}+')
_AWS_PRELUDE = struct.Struct(">III")  # the frame's length, its headers' length, and their checksum
_EVENT_TYPE = re.compile(rb":event-type\x07..(\w+)", re.DOTALL)


class Observer(Protocol):
    def __call__(self, document: Any, /, *, is_whole: bool = False) -> None: ...


class Body:
    """Takes an answer piece by piece, and shows each of its documents to `observe`."""

    def __init__(self, observe: Observer) -> None:
        self._observe, self._start = observe, b""
        self._format: _Format | None = None
        self.feed: Callable[[bytes], None] = self._feed_until_known

    @property
    def has_end_mark(self) -> bool:
        """Whether the stream said `[DONE]`, at which a client closes it without reading on."""
        return bool(self._format and self._format.has_end_mark)

    @property
    def is_broken(self) -> bool:
        """Whether it stopped in the middle of a JSON document."""
        return bool(self._format and self._format.is_broken)

    def close(self) -> None:
        """Read what is left, since no more will come."""
        (self._format or self._choose_format()).close()

    def _feed_until_known(self, piece: bytes) -> None:
        self._start += piece
        if len(self._start[:4096].lstrip()) >= _BYTES_TO_TELL or len(self._start) > 4096:
            self._choose_format()

    def _choose_format(self) -> "_Format":
        start, self._start = self._start.removeprefix(BOM_UTF8), b""
        text = start[:4096].lstrip()
        if text.startswith((b"{", b"[")):
            chosen: type[_Format] = _Json
        elif text.startswith((b"data:", b"event:", b"id:", b"retry:", b":")):
            chosen = _ServerSentEvents
        else:
            chosen = _AwsFrames if start[8:12] == zlib.crc32(start[:8]).to_bytes(4) else _Format
        self._format = chosen(self._observe)
        self.feed = self._format.feed
        self.feed(start)
        return self._format


class _Format:
    """On its own, this stands for a body with no usage in it, such as audio."""

    has_end_mark = is_broken = False

    def __init__(self, observe: Observer) -> None:
        self._observe = observe
        self._pieces: list[bytes] = []

    def feed(self, piece: bytes) -> None: ...

    def close(self) -> None: ...


class _Json(_Format):
    """One document, an array of a stream's chunks, or one chunk on each line."""

    _is_by_lines: bool | None = None
    """Known once a second line has begun. Until then, or if it is False, all pieces are kept."""

    def feed(self, piece: bytes) -> None:
        self._pieces.append(piece)
        if self._is_by_lines is False or b"\n" not in piece:
            return
        *lines, rest = (text := b"".join(self._pieces)).split(b"\n")
        if self._is_by_lines is None and b"\n" in text.strip():
            self._is_by_lines = isinstance(decoded(next(filter(bytes.strip, lines))), dict)
        if self._is_by_lines:
            self._pieces = [rest]
            self._read_lines(lines)

    def close(self) -> None:
        text, self._pieces = b"".join(self._pieces), []
        whole = None if self._is_by_lines else decoded(text)
        if isinstance(whole, dict):
            self._observe(whole, is_whole=True)
        elif isinstance(whole, list):
            for chunk in whole:
                self._observe(chunk)
        else:
            self._read_lines(text.splitlines())

    def _read_lines(self, lines: list[bytes]) -> None:
        for chunk in map(decoded, filter(bytes.strip, lines)):
            self._observe(chunk)
            self.is_broken = chunk is None


class _ServerSentEvents(_Format):
    _follows_return = False
    _is_amid_text = False
    """Whether the last event held only more text, and no other has begun."""

    def __init__(self, observe: Observer) -> None:
        super().__init__(observe)  # `_pieces` are those of the unfinished line
        self._data: list[bytes] = []  # the lines of the unfinished event

    def feed(self, piece: bytes) -> None:
        if self._is_amid_text and piece.endswith(b"\n\n") and not _may_affect_usage(piece):
            return  # more text changes nothing, and this is nearly every piece
        if not piece:
            return
        if self._follows_return:  # a CRLF may be cut in two
            piece = piece.removeprefix(b"\n")
        self._follows_return = piece.endswith(b"\r")
        *lines, rest = _LINE_END.split(piece) if b"\r" in piece else piece.split(b"\n")
        if lines and self._pieces:
            lines[0], self._pieces = b"".join([*self._pieces, lines[0]]), []
        if rest:
            self._pieces.append(rest)
        for line in lines:
            if line.startswith(b"data:"):
                self._data.append(line[5:])
            elif not line and self._data:
                self._end_event()
        self._is_amid_text &= not (self._pieces or self._data)

    def close(self) -> None:
        self._follows_return = False
        self.feed(b"\n\n")  # a server may leave out the blank line after its last event

    def _end_event(self) -> None:
        event, self._data = b"\n".join(self._data), []
        if event.strip() == b"[DONE]":
            self.has_end_mark = True
        else:
            self._observe(decoded(event))
        self._is_amid_text = not _may_affect_usage(event)


class _AwsFrames(_Format):
    """AWS's binary stream. A frame is a prelude, headers, JSON and a checksum of them all.

    botocore could cut it, but a program that uses plain httpx may not have that installed.
    """

    _unread = b""

    def feed(self, piece: bytes) -> None:
        data, start = self._unread + piece, 0
        while len(data) - start >= _AWS_PRELUDE.size:
            length, headers_length, _ = _AWS_PRELUDE.unpack_from(data, start)
            prelude, frame = data[start : start + _AWS_PRELUDE.size], data[start : start + length]
            is_whole = len(frame) == length
            if not _ends_in_its_checksum(prelude) or (
                is_whole and not _ends_in_its_checksum(frame)
            ):
                # A damaged frame is for the program's own reader to report.
                self.is_broken, self._unread = True, b""
                return
            if not is_whole:
                break
            payload_start = _AWS_PRELUDE.size + headers_length
            self._read(frame[_AWS_PRELUDE.size : payload_start], frame[payload_start:-4])
            start += length
        self._unread = data[start:]

    def _read(self, headers: bytes, payload: bytes) -> None:
        event, event_type = decoded(payload), _EVENT_TYPE.search(headers)
        if not (event_type and isinstance(event, dict)):
            return
        if event_type[1] != b"chunk":  # Converse, in the shape that boto3 gives it
            self._observe({event_type[1].decode(): event})
            return
        with suppress(KeyError, TypeError, ValueError):  # InvokeModel wraps the model's own event
            self._observe(decoded(base64.b64decode(event["bytes"])))


def _ends_in_its_checksum(data: bytes) -> bool:
    return zlib.crc32(data[:-4]).to_bytes(4) == data[-4:]


def decoded(text: bytes) -> object:
    """The JSON in `text`, or None. Of a large document, the bulky parts are left out."""
    if len(text) > _LARGE:
        text = _BASE64.sub(_start_of_text, _VECTOR.sub(b"[0]", text))
    else:
        with suppress(orjson.JSONDecodeError):
            return orjson.loads(text)
    try:  # this parser also takes the lone surrogates and NaN that orjson refuses
        return json.loads(text, object_hook=_unless_about_one_token)
    except (ValueError, RecursionError):
        return None


def _start_of_text(match: re.Match[bytes]) -> bytes:
    return match.string[match.start() : match.start() + 16]


def _unless_about_one_token(members: dict[str, object]) -> object:
    return None if "logprob" in members or "logProbability" in members else members


def _may_affect_usage(chunk: bytes) -> bool:
    """Whether it may hold counts, an end or a change of model. Other chunks only add text."""
    return bool(
        _COUNTS.search(chunk)
        or _END.search(chunk)
        or b"e_stop" in chunk
        or b"fallback" in chunk
        or b"[DONE]" in chunk
        or b"completed" in chunk
    )
