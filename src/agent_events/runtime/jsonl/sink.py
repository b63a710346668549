"""Appends events to a log, so that no writer's crash costs another an event."""

import io
import logging
import os
import threading
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import IO, Self

from agent_events.exact import Model
from agent_events.runtime.codec import dumps
from agent_events.runtime.jsonl.records import MAX_EVENT_BYTES
from agent_events.runtime.jsonl.targets import Line, Stream, expanded, open_path


class JsonlSink:
    """A sink that appends each event, as one line, to a path or an open binary stream.

    Once a call returns, the event survives a killed process; with `fsync`, also a power cut.
    """

    def __init__(self, target: str | os.PathLike[str] | IO[bytes], *, fsync: bool = False) -> None:
        if isinstance(target, io.TextIOBase):
            raise TypeError("JsonlSink needs a binary stream, such as sys.stdout.buffer")
        self._fsync, self._is_closed, self._has_warned = fsync, False, False
        self._latest = threading.local()
        self._path = None
        if isinstance(target, (str, os.PathLike)):
            self._path = _usable(Path(target))
            self._target = open_path(self._path, fsync=fsync)
        else:
            self._target = Stream(target)

    def __call__(self, event: Model) -> None:
        record = dumps(event)
        if len(record) > MAX_EVENT_BYTES:
            raise ValueError(
                f"the event has {len(record):,} bytes; the limit is {MAX_EVENT_BYTES:,}"
            )
        line, target = Line(record + b"\n"), self._target
        self._latest.attempt = event, line
        with target.state.lock:
            try:
                if self._is_closed:  # as when LiteLLM reports a call after it has returned
                    target.reopen()
                target.write(line)
                if self._fsync:
                    os.fsync(target.stream.fileno())
            except OSError as error:
                is_ours = error.errno or isinstance(error, io.UnsupportedOperation)
                if not (is_ours and line.is_written):
                    raise
                if not self._has_warned:
                    self._has_warned = True
                    message = "An event was written, but may not survive a power cut: %r"
                    logging.getLogger("agent_events").error(message, error)
            finally:
                if self._is_closed:
                    target.close()

    def has_written(self, event: object) -> bool:
        """Whether this thread's latest call, though it raised, had written `event` by then."""
        latest, line = getattr(self._latest, "attempt", (None, None))
        return latest is event and bool(line and line.is_written)

    def close(self) -> None:
        """Release the file, which a late event opens again. A stream that was handed in stays open."""
        with self._target.state.lock:
            self._is_closed = True
            self._target.close()

    def __eq__(self, other: object) -> bool:
        """Sinks on one file or stream write one log, and so one bill."""
        return isinstance(other, JsonlSink) and self._target.state is other._target.state

    def __hash__(self) -> int:
        return id(self._target.state)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def __reduce__(self) -> tuple[Callable[[Path], Self], tuple[Path]]:
        if self._path is None:
            raise TypeError("a JsonlSink on a stream cannot go to another process; give it a path")
        return partial(type(self), fsync=self._fsync), (self._path,)


def _usable(path: Path) -> Path:
    if path.suffix.lower() in (".gz", ".json"):
        raise ValueError(f"{path} would hold plain JSON Lines, which its suffix denies; use .jsonl")
    # Absolute, since the name is looked up again for each event, wherever the process is by then.
    return expanded(path).absolute()
