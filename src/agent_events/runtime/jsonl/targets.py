"""The places that a line can be written to, each so that no trouble costs another line."""

import errno
import io
import os
import select
import stat
import sys
import time
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import IO, Any
from weakref import WeakValueDictionary

from agent_events.runtime.locks import ForkSafe

if sys.platform == "win32":
    _LOCK = _UNLOCK = 0

    def _lockf(descriptor: int, operation: int) -> None: ...

else:
    # Unlike flock, lockf is not shared with a forked child.
    from fcntl import LOCK_EX as _LOCK, LOCK_UN as _UNLOCK, lockf as _lockf

# Renaming a log and then reading it takes a rotation tool longer than this.
_SECONDS_TO_ROTATE = 0.001
_MOST_REOPENINGS = 3  # on some mounts, a file never has the same number twice


class SharedWriteState(ForkSafe):
    """What all the sinks on one target share in this process."""

    is_mid_line = False
    watchers = 0
    """The open sinks that rely on `_watch`."""


_write_states: WeakValueDictionary[object, SharedWriteState] = WeakValueDictionary()


class Line:
    """One event on its way. `sent` is exact even if a signal handler has just raised."""

    __slots__ = ("record", "sent")

    def __init__(self, record: bytes) -> None:
        self.record = record
        self.sent: list[int | None] = []

    @property
    def is_written(self) -> bool:
        """A missing newline does not count, since the next line supplies it."""
        return self.bytes_sent() >= len(self.record) - 1

    def send(self, write: Callable[[bytes], int | None], stream: IO[bytes]) -> None:
        try:
            self.sent.extend(map(write, (self.record,)))  # one C call, so no signal loses the count
            if self.sent[0] != len(self.record):
                self._finish(write, stream)
        except BaseException as error:
            if self.bytes_sent() and not getattr(error, "errno", None):
                self._finish(write, stream)  # a second interruption gives up
            raise

    def _finish(self, write: Callable[[bytes], int | None], stream: IO[bytes]) -> None:
        while (count := self.bytes_sent()) < len(self.record):
            if not self.sent[-1]:
                if not (count and self.sent[-1] is None):
                    raise OSError(
                        errno.EIO, f"only {count} of {len(self.record)} bytes were written"
                    )
                select.select([], [stream], [])  # a non-blocking pipe is full
            self.sent.extend(map(write, (self.record[count:],)))

    def bytes_sent(self) -> int:
        return sum(filter(None, self.sent))


class SharedFile:
    """A regular file, known by its name, that other processes may append to or rotate."""

    def __init__(self, path: Path, *, fsync: bool) -> None:
        self._path, self._name, self._fsync = path, os.fsencode(path), fsync
        self._own_end = 0  # where the file ended after this sink's last line
        self._open(None)
        self.state = _write_states.setdefault(path.resolve(), SharedWriteState())

    def write(self, line: Line) -> None:
        reopened = 0
        while True:
            stream = self.stream
            descriptor = stream.fileno()
            try:
                _lockf(descriptor, _LOCK)
                if self._append(stream, line, trusts_handle=reopened == _MOST_REOPENINGS):
                    return
            except OSError as error:
                # The kernel sees a deadlock where two processes' threads only wait for two files.
                if error.errno != errno.EDEADLK:
                    raise
                time.sleep(0.001)
                continue
            finally:
                # Called directly: on entry to a Python function, a signal handler could raise.
                _lockf(descriptor, _UNLOCK)
            self._open(os.fstat(descriptor))
            stream.close()
            reopened += 1

    def close(self) -> None:
        if not self.stream.closed:
            self._opened = os.fstat(self.stream.fileno())  # for its latest permissions
            self.stream.close()

    def reopen(self) -> None:
        self._open(self._opened)

    def _append(self, stream: IO[bytes], line: Line, *, trusts_handle: bool) -> bool:
        """False if the name now means another file, so that the line must go there."""
        started = time.monotonic()
        end = stream.seek(0, os.SEEK_END) if trusts_handle else self._size_if_current()
        if end is None:
            return False
        if end != self._own_end and _last_byte_is_mid_line(stream, end):
            line.record = b"\n" + line.record
        line.send(stream.write, stream)
        self._own_end = end + len(line.record)
        was_slow = time.monotonic() - started > _SECONDS_TO_ROTATE
        if was_slow and not trusts_handle and self._size_if_current() is None:
            line.record, line.sent = line.record.lstrip(b"\n"), []  # a repeat is better than a loss
            return False
        return True

    def _size_if_current(self) -> int | None:
        try:
            named = os.stat(self._name)  # noqa: PTH116 (Path.stat is slower)
        except FileNotFoundError:
            return None
        is_current = named.st_ino == self._opened.st_ino and named.st_dev == self._opened.st_dev
        return named.st_size if is_current else None

    def _open(self, earlier: os.stat_result | None) -> None:
        """If the file has to be made, it takes the permissions of the `earlier` one."""
        path = self._path
        new_entries = [path, *(folder for folder in path.parents if not folder.exists())]
        path.parent.mkdir(parents=True, exist_ok=True)
        stream: IO[bytes] = open(path, "a+b", 0, opener=partial(_opener, earlier))  # noqa: SIM115
        self.stream, self._opened, self._own_end = stream, os.fstat(stream.fileno()), 0
        if self._fsync and sys.platform != "win32":
            for entry in new_entries:  # a new name survives a power cut once its folder is synced
                folder = os.open(entry.parent, os.O_RDONLY)
                try:
                    os.fsync(folder)
                finally:
                    os.close(folder)


class Stream:
    """An open stream, a pipe or a device."""

    def __init__(self, stream: IO[bytes], *, is_owned: bool = False) -> None:
        self.stream, self._is_owned = stream, is_owned
        is_mid_line = _ends_mid_line(stream)
        self.state = _write_states.setdefault(id(stream), SharedWriteState())
        self.state.is_mid_line |= is_mid_line
        # Past the buffer, so that a line which failed is not left there to be written later.
        self._raw: Any = stream.raw if type(stream) is io.BufferedWriter else stream
        self._write = getattr(self._raw.write, "unwatched", self._raw.write)
        texts = (sys.stdout, sys.stderr, sys.__stdout__, sys.__stderr__)
        self._text = next((t for t in texts if getattr(t, "buffer", None) is stream), None)
        self._is_watching = self._text is not None
        with self.state.lock:
            self.state.watchers += self._is_watching
            if self._is_watching and not hasattr(stream.write, "unwatched"):
                _watch(stream, self.state)

    def write(self, line: Line) -> None:
        (self._text or self.stream).flush()
        was_mid_line, self.state.is_mid_line = self.state.is_mid_line, True
        if was_mid_line:
            line.record = b"\n" + line.record
        try:
            line.send(self._write, self.stream)
        finally:
            count = line.bytes_sent()
            self.state.is_mid_line = count < len(line.record) if count else was_mid_line
        try:
            self._raw.flush()
        except OSError:
            line.sent.clear()  # it is not known to have left the stream's own buffer
            raise

    def reopen(self) -> None:
        """A stream that was handed in is still open. A pipe that was closed has lost its reader."""
        if self.stream.closed:
            raise ValueError("the sink's stream is closed")

    def close(self) -> None:
        if self._is_owned:
            self.stream.close()
        if self._is_watching:
            self._is_watching, self.state.watchers = False, self.state.watchers - 1
            if not self.state.watchers and hasattr(self.stream.write, "unwatched"):
                del self.stream.write  # which uncovers the method of its class


def expanded(path: str | os.PathLike[str]) -> Path:
    return Path(os.path.expanduser(path))  # noqa: PTH111 (Path's own would refuse `~draft.jsonl`)


def open_path(path: Path, *, fsync: bool) -> SharedFile | Stream:
    if path.exists() and not stat.S_ISREG(path.stat().st_mode):
        return Stream(path.open("ab", buffering=0), is_owned=True)
    return SharedFile(path, fsync=fsync)


def _opener(earlier: os.stat_result | None, path: str, flags: int) -> int:
    if earlier is None or sys.platform == "win32" or os.path.exists(path):  # noqa: PTH110
        return os.open(path, flags, 0o666)
    descriptor = os.open(path, flags, 0o600)  # private until it has the right group
    mode = stat.S_IMODE(earlier.st_mode)
    try:
        os.fchown(descriptor, earlier.st_uid if os.geteuid() == 0 else -1, earlier.st_gid)
    except OSError:
        mode &= ~stat.S_IRWXG  # those rights were meant for another group
    with suppress(OSError):  # some file systems have no permissions
        os.fchmod(descriptor, mode)
    return descriptor


def _watch(stream: Any, state: SharedWriteState) -> None:
    """Note whether the program's own prints end their lines. A pipe cannot be read back."""
    unwatched = stream.write

    def write(data: bytes) -> int:
        with state.lock:
            if last := bytes(memoryview(data).cast("B")[-1:]):
                state.is_mid_line = last != b"\n"
            count: int = unwatched(data)
            return count

    write.unwatched = unwatched  # type: ignore[attr-defined]
    stream.write = write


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
