"""Appends events to a log, so that no writer's crash costs another an event."""

import io
import os
import stat
import sys
import threading
from collections import defaultdict
from pathlib import Path
from typing import IO, Self

from agent_events.codec import dumps
from agent_events.limits import MAX_EVENT_BYTES
from agent_events.models.events import Event

# A POSIX lock belongs to the whole process, so all sinks on files take turns under one thread
# lock. It is reentrant because a finalizer or a signal handler can emit during a write.
_thread_locks: defaultdict[str, threading.RLock] = defaultdict(threading.RLock)

if sys.platform == "win32":

    def _lock_file(descriptor: int, *, held: bool) -> None: ...

else:
    import fcntl

    # Unlike flock, lockf is not shared with a forked child.
    def _lock_file(descriptor: int, *, held: bool) -> None:
        fcntl.lockf(descriptor, fcntl.LOCK_EX if held else fcntl.LOCK_UN)

    os.register_at_fork(after_in_child=_thread_locks.clear)


class JsonlSink:
    """A sink that appends each event, as one line, to a path or an open binary stream.

    Once a call returns, the event survives a killed process; with `fsync`, also a power cut.
    """

    def __init__(self, target: str | os.PathLike[str] | IO[bytes], *, fsync: bool = False) -> None:
        if isinstance(target, io.TextIOBase):
            raise TypeError("JsonlSink needs a binary stream, such as sys.stdout.buffer")
        self._fsync = fsync
        self._is_closed = False
        self._owns_stream = isinstance(target, (str, os.PathLike))
        if isinstance(target, (str, os.PathLike)):
            self._stream = _open_for_appending(Path(target), fsync=fsync)
            self._is_shared_file = self._stream.readable()
            self._is_torn = False
        else:
            self._stream = target
            self._is_shared_file = False
            self._is_torn = _ends_mid_line(target)
        self._own_end = 0  # where the file ended after this sink's last line

    def __call__(self, event: Event) -> None:
        line = dumps(event)
        if len(line) > MAX_EVENT_BYTES:
            raise ValueError(f"the event has {len(line):,} bytes; the limit is {MAX_EVENT_BYTES:,}")
        with _thread_locks["files" if self._is_shared_file else "streams"]:
            if self._is_closed:
                raise ValueError("the sink is closed")
            if self._is_shared_file:
                self._append_to_shared_file(line)
            else:
                self._write(line)
                self._stream.flush()
        if self._fsync:
            os.fsync(self._stream.fileno())

    def close(self) -> None:
        """Stop taking events. A stream that was handed in stays open."""
        with _thread_locks["files" if self._is_shared_file else "streams"]:
            self._is_closed = True
            if self._owns_stream:
                self._stream.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def _append_to_shared_file(self, line: bytes) -> None:
        descriptor = self._stream.fileno()
        _lock_file(descriptor, held=True)
        try:
            end = self._stream.seek(0, os.SEEK_END)
            self._is_torn = end != self._own_end and _last_byte_is_mid_line(self._stream, end)
            self._own_end = end + self._write(line)
        finally:
            _lock_file(descriptor, held=False)

    def _write(self, line: bytes) -> int:
        record = b"\n%b\n" % line if self._is_torn else line + b"\n"
        self._is_torn = True  # until the write is known to be whole
        written = self._stream.write(record)
        if written != len(record):
            raise OSError(
                f"only {written or 0} of {len(record)} bytes were written; is the disk full?"
            )
        self._is_torn = False
        return written


def _open_for_appending(path: Path, *, fsync: bool) -> IO[bytes]:
    if path.suffix.lower() in (".gz", ".json"):
        raise ValueError(f"{path} would hold plain JSON Lines, which its suffix denies; use .jsonl")
    new_entries = [path, *(folder for folder in path.absolute().parents if not folder.exists())]
    path.parent.mkdir(parents=True, exist_ok=True)
    is_device = path.exists() and not stat.S_ISREG(path.stat().st_mode)
    stream = path.open("ab" if is_device else "a+b", buffering=0)
    if fsync and sys.platform != "win32":
        for entry in new_entries:  # a new name survives a power cut only once its folder is synced
            folder = os.open(entry.parent, os.O_RDONLY)
            try:
                os.fsync(folder)
            finally:
                os.close(folder)
    return stream


def _ends_mid_line(stream: IO[bytes]) -> bool:
    """Whether a stream is known to continue an unfinished line."""
    if not isinstance(stream, (io.BytesIO, io.FileIO, io.BufferedWriter, io.BufferedRandom)):
        return False
    position = stream.tell() if stream.seekable() else 0
    if stream.readable() or not position:
        return _last_byte_is_mid_line(stream, position)
    stream.flush()
    try:
        with Path(stream.name).open("rb") as same_file:
            return _last_byte_is_mid_line(same_file, position)
    except (OSError, TypeError):  # it has no name to read by, and a blank line harms nothing
        return True


def _last_byte_is_mid_line(stream: IO[bytes], end: int) -> bool:
    if not end:
        return False
    stream.seek(end - 1)
    return stream.read(1) != b"\n"
