"""Cuts logs into chunks: runs of events that one process can read without the others."""

import os
from collections.abc import Iterable, Iterator
from itertools import islice
from typing import IO, NamedTuple, TypeAlias

from agent_events.exact import Model
from agent_events.runtime.errors import InvalidEventError
from agent_events.runtime.jsonl.folders import LogFile, logs_in
from agent_events.runtime.jsonl.reader import opened_log
from agent_events.runtime.sdk import Sdk

LogPath: TypeAlias = str | os.PathLike[str]
Record: TypeAlias = tuple[int, bytes | InvalidEventError | Model]
"""A line number, with the text of the event there, or a fault of the file, or an event itself."""

MOST_RECORDS = 500
_MOST_BYTES = 2 * 1024 * 1024


class Chunk(NamedTuple):
    file: str
    records: list[Record]
    failure: OSError | None = None
    """Why nothing more of the file could be read."""
    share_read: float | None = None
    """How much of the file has been read with this chunk, from 0 to 1, if its size is known."""


def chunks_of_log(log: LogFile | IO[bytes], *, most_records: int = MOST_RECORDS) -> Iterator[Chunk]:
    """A file that cannot be read ends in a chunk with a `failure`, so that it is reported in turn."""
    source = log.path if isinstance(log, LogFile) else log
    name, size, records = str(getattr(source, "name", source)), 0, list[Record]()
    try:
        with opened_log(source) as (name, stream, numbered):
            length = os.fstat(stream.fileno()).st_size if stream.seekable() else 0
            for record in numbered:
                records.append(record)
                size += len(record[1]) if type(record[1]) is bytes else 0
                if len(records) == most_records or size >= _MOST_BYTES:
                    yield Chunk(name, records, None, stream.tell() / length if length else None)
                    size, records = 0, []
            if isinstance(log, LogFile):
                log.check_unchanged(os.fstat(stream.fileno()))
    except OSError as error:
        yield Chunk(name, records, error)
    else:
        yield Chunk(name, records, None, 1.0)


def chunks_of(sdk: Sdk, logs: LogPath | Iterable[LogPath | Model]) -> Iterator[Chunk]:
    """The chunks of files, folders and events, in their order."""
    remaining = iter([logs] if isinstance(logs, (str, os.PathLike)) else logs)
    while items := list(islice(remaining, MOST_RECORDS)):
        # All are listed before any is read, so that a rotation in between is noticed.
        files = {
            n: logs_in(x, sdk.signature_keys)
            for n, x in enumerate(items)
            if isinstance(x, (str, os.PathLike))
        }
        events: list[Record] = []
        for index, item in enumerate(items):
            if index in files:
                yield Chunk("", events)
                events = []
                for file in files[index]:
                    yield from chunks_of_log(file)
            elif isinstance(item, sdk.classes):
                events.append((0, item))
            else:
                name = f"{type(item).__module__}.{type(item).__name__}".removeprefix("builtins.")
                raise TypeError(f"expected a path or an event of this package, not {name}")
        yield Chunk("", events)
