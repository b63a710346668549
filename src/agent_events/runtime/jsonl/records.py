"""Cuts a file into the JSON text of each event, or names what is wrong with the file."""

import json
import re
import zlib
from codecs import BOM_UTF8
from collections.abc import Iterator
from typing import IO

from pydantic_core import from_json

from agent_events.runtime.errors import InvalidEventError, invalid

Records = Iterator[tuple[int, bytes | InvalidEventError]]
"""Each with the line that it starts on."""

MAX_EVENT_BYTES = 16 * 1024 * 1024
MAX_DOCUMENT_BYTES = 256 * 1024 * 1024

_TOO_LARGE = f"larger than {MAX_EVENT_BYTES >> 20} MiB, the limit for one event"
_READ_LIMIT = len(BOM_UTF8) + MAX_EVENT_BYTES + len(b"\r\n")
_RETURN = ord("\r")
_READ_ERRORS = (EOFError, OSError, zlib.error)
_USUAL_EVENT_CHARACTERS = 16 * 1024
_MOST_BRACKETS = 1_000_000
_DECODER = json.JSONDecoder(parse_int=len)  # the values are not used, and int() has a limit
_TO_NEXT_BRACKET = re.compile(
    r"""(?:[^"\[\]{}]++|"(?:[^"\\]++|\\.?)*+"?)*+([\[\]{}]?)""", re.DOTALL
)
_DEPTH_CHANGES = {"[": 1, "{": 1, "]": -1, "}": -1}
_OTHER_FORMATS = {
    rb"\xff\xfe|\xfe\xff|[^\0]\0[^\0]\0|\0[^\0]\0[^\0]": "the file is UTF-16 or UTF-32; save it as UTF-8",
    rb"\x1f\x8b": "the file is gzip-compressed; give it the suffix .gz, or decompress it",
    **{
        mark: f"the file is {name}-compressed; decompress it, or pass a stream that does"
        for name, mark in (
            ("xz", rb"\xfd7zXZ"),
            ("bzip2", rb"BZh[1-9]"),
            ("zstd", rb"\x28\xb5\x2f\xfd"),
            ("lz4", rb"\x04\x22\x4d\x18"),
            ("zip", rb"PK\x03\x04"),
        )
    },
}


def split(stream: IO[bytes], name: str) -> Records:
    """The name decides the format. Rotation hides it, so in `a.json.1` the first line decides."""
    is_document = name.endswith(".json")
    if re.search(r"\.json[._-][^/\\]*$", name) and hasattr(stream, "peek"):
        try:
            is_document = bool(re.match(rb"(\xef\xbb\xbf)?\s*(\[|\{\s*\n)", stream.peek(1)))
        except _READ_ERRORS as error:
            return iter([(1, _unreadable(error))])
    return _split_document(stream) if is_document else _split_lines(stream)


def _split_lines(stream: IO[bytes]) -> Records:
    number, in_pretty_print = 0, False
    try:
        while line := stream.readline(_READ_LIMIT):
            number += 1
            if line.startswith(b'{"') and len(line) <= MAX_EVENT_BYTES and _RETURN not in line:
                in_pretty_print = False  # nearly every line, and none of the cases below
                yield number, line.rstrip(b" \t\n")
                continue
            if number == 1 and (other_format := _other_format(line)):
                yield number, other_format
                return
            if len(line) > MAX_EVENT_BYTES and _content_length(line) > MAX_EVENT_BYTES:
                yield number, invalid(_TOO_LARGE)
                while line and not line.endswith(b"\n"):
                    line = stream.readline(1 << 20)
                continue
            text = line.removeprefix(BOM_UTF8).strip(b" \t\r\n")
            if not text or (in_pretty_print and _continues_pretty_print(line)):
                continue
            in_pretty_print = text in (b"{", b"[")
            yield number, _misplaced(text) or text
    except _READ_ERRORS as error:
        yield number + 1, _unreadable(error)


def _split_document(stream: IO[bytes]) -> Records:
    try:
        data = stream.read(MAX_DOCUMENT_BYTES + 1)
        if len(data) > MAX_DOCUMENT_BYTES:
            raise _ending(f"a .json file may have {MAX_DOCUMENT_BYTES >> 20} MiB; use JSON Lines")
        if other_format := _other_format(data):
            raise other_format
        text = data.decode("utf-8-sig")
    except InvalidEventError as error:
        yield 1, error
    except UnicodeDecodeError as error:
        yield data.count(b"\n", 0, error.start) + 1, _ending(f"not valid UTF-8: {error}")
    except _READ_ERRORS as error:
        yield 1, _unreadable(error)
    else:
        yield from _split_values(text)


def _split_values(text: str) -> Records:
    line, counted = 1, 0
    try:
        for start, end in _value_spans(text):
            line, counted = line + text.count("\n", counted, start), start
            if end is None:
                yield line, _ending(_TOO_LARGE)
            elif (
                end - start > MAX_EVENT_BYTES
                or len(record := text[start:end].encode()) > MAX_EVENT_BYTES
            ):
                yield line, invalid(_TOO_LARGE)
            else:
                yield line, record
    except json.JSONDecodeError as error:
        yield error.lineno, _ending(f"not valid JSON: {error.msg} at column {error.colno}")


def _value_spans(text: str) -> Iterator[tuple[int, int | None]]:
    """Where each item of a top-level array stands, or else each top-level value."""
    blank = re.compile(r"[ \t\r\n]*")

    def next_token(position: int) -> int:
        return next(blank.finditer(text, position)).end()

    position = next_token(0)
    in_array = text.startswith("[", position)
    position = next_token(position + in_array)
    has_more = not text.startswith("]", position) if in_array else position < len(text)
    while has_more:
        try:
            end = _end_of_value(text, position)
        except RecursionError:
            raise json.JSONDecodeError("nested too deeply", text, position) from None
        yield position, end
        if end is None:
            return
        position = next_token(end)
        has_more = text.startswith(",", position) if in_array else position < len(text)
        position = next_token(position + (in_array and has_more))
    if in_array and text[position:].rstrip() != "]":
        raise json.JSONDecodeError("expected ',' or a final ']'", text, position)


def _end_of_value(text: str, start: int) -> int | None:
    """None if the value is over the limit, and so full of brackets that finding its end is slow.

    A value's objects take many times the memory of its text, so one over the limit is not decoded.
    """
    window = text[start : start + _USUAL_EVENT_CHARACTERS]
    try:
        if (length := _DECODER.raw_decode(window)[1]) < _USUAL_EVENT_CHARACTERS:
            return start + length
    except json.JSONDecodeError as error:
        is_cut = error.pos > len(window) - len("\\ud83d\\ude00") or "Unterminated" in error.msg
        if not is_cut:
            raise json.JSONDecodeError(error.msg, text, start + error.pos) from None
    if text[start] not in "[{":
        return _DECODER.raw_decode(text, start)[1]  # a text or a number takes no more than itself
    depth, end = 0, start
    for steps, token in enumerate(_TO_NEXT_BRACKET.finditer(text, start)):
        depth, end = depth + _DEPTH_CHANGES.get(token[1], 0), token.end()
        if depth == 0:
            break
        if steps > _MOST_BRACKETS and end - start > MAX_EVENT_BYTES:
            return None
    return end if end - start > MAX_EVENT_BYTES else _DECODER.raw_decode(text, start)[1]


def _content_length(line: bytes) -> int:
    ending = 2 if line.endswith(b"\r\n") else line.endswith(b"\n")
    return len(line) - ending - len(BOM_UTF8) * line.startswith(BOM_UTF8)


def _misplaced(text: bytes) -> InvalidEventError | None:
    if text == b"{":
        return invalid("a pretty-printed or cut event; write one a line, or use the suffix .json")
    if text.startswith((b"[{", b"[ {")) or text == b"[":
        return invalid("a JSON array; write one event a line, or use the suffix .json")
    if b"\r" in text and b"}\r{" in text:
        return invalid("lines end in a bare carriage return; save the file with LF or CRLF")
    if (start := text.find(b'{"')) > 0 and text[:1] != b"{" and _is_json(text[start:]):
        return invalid(
            "the line has a prefix before its JSON, as `kubectl logs --timestamps` and"
            " `docker compose logs` add one; save the log without it, or cut it off"
        )
    return None


def _is_json(text: bytes) -> bool:
    try:
        from_json(text)
    except ValueError:
        return False
    return True


def _continues_pretty_print(line: bytes) -> bool:
    return not line.lstrip().startswith(b'{"') and line.startswith((b" ", b"\t", b'"', b"}", b"]"))


def is_compressed_otherwise(start: bytes) -> bool:
    """Whether a file is compressed in a way that is not read. A zip file is more often a document."""
    cause = str(_other_format(start))
    return "-compressed" in cause and " zip-" not in cause


def _other_format(start: bytes) -> InvalidEventError | None:
    causes = (cause for mark, cause in _OTHER_FORMATS.items() if re.match(mark, start))
    return next(map(_ending, causes), None)


def _unreadable(error: Exception) -> InvalidEventError:
    if isinstance(error, EOFError):
        return _ending("the gzip file is cut short; later events are missing")
    if isinstance(error, OSError) and type(error).__name__ != "BadGzipFile":
        raise error
    return _ending(f"not a valid gzip file: {error}")


def _ending(reason: str) -> InvalidEventError:
    error = invalid(reason)
    error.ends_file = True
    return error
