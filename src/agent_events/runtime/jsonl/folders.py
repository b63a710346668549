"""Finds the logs in a folder, and notices when one is rotated before it has been read."""

import errno
import gzip
import os
import re
import stat
import zlib
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from agent_events.runtime.jsonl.records import is_compressed_otherwise
from agent_events.runtime.jsonl.targets import expanded

# Also as rotation renames them: a.json.1, a.jsonl-20260301.gz
_LOG_NAME = re.compile(r".*\.(jsonl?|ndjson)([._-].*)?", re.IGNORECASE)
_STARTS_WITH_JSON = re.compile(rb'(\xef\xbb\xbf)?[\s\[]*\{\s*"')
_BLOCK_BYTES, _OVERLAP_BYTES = 1 << 20, 256
_MOST_LISTINGS = 5
_ROTATED = "it was rotated while the logs were being read; read them again"


class LogFile(NamedTuple):
    """A file as it was when it was listed."""

    path: str
    identity: tuple[int, int] | None
    """Its device and its number, where the file system gives it a lasting one."""
    size: int

    def check_unchanged(self, now: os.stat_result) -> None:
        """A log may grow. If its name means another file now, some events would be passed over."""
        is_another = self.identity and self.identity != (now.st_dev, now.st_ino)
        if is_another or now.st_size < self.size:
            raise OSError(errno.ESTALE, _ROTATED, self.path)


def logs_in(path: str | os.PathLike[str], keys: list[str]) -> list[LogFile]:
    """The path itself, or, for a folder, each log at any depth, once.

    A file is a log if its name says so, or if it has one of `keys` as a key of JSON. Without
    `keys`, it is enough that it starts with a JSON object.
    """
    if not (root := expanded(path)).is_dir():
        return [_listed(root)._replace(path=os.fspath(path))]
    for _ in range(_MOST_LISTINGS):
        files = sorted(_files_in(root), key=lambda file: Path(file.path))
        logs = [file for file in files if _is_log(Path(file.path), root, keys)]
        if {file[:2] for file in files} <= {file[:2] for file in _files_in(root)}:
            break
    else:
        raise OSError(errno.ESTALE, _ROTATED, str(path))
    if not logs:
        raise FileNotFoundError(errno.ENOENT, "no log is in this folder", str(path))
    once: dict[object, LogFile] = {}
    for log in logs:  # links give one file several names
        once.setdefault(log.identity or os.path.realpath(log.path), log)
    return list(once.values())


def _files_in(root: Path) -> Iterator[LogFile]:
    entered = {root.resolve()}
    for folder, subfolders, names in os.walk(root, onerror=_raise, followlinks=True):
        unseen = {Path(folder, name).resolve(): name for name in sorted(subfolders, reverse=True)}
        subfolders[:] = sorted(name for real, name in unseen.items() if real not in entered)
        entered.update(unseen)
        yield from (_listed(Path(folder, name)) for name in names)


def _listed(path: Path) -> LogFile:
    try:
        first, again = path.stat(), path.stat()
    except OSError:  # reading it will say why
        return LogFile(str(path), None, 0)
    is_lasting = stat.S_ISREG(first.st_mode) and 0 != first.st_ino == again.st_ino
    identity = (first.st_dev, first.st_ino) if is_lasting else None
    return LogFile(str(path), identity, first.st_size if identity else 0)


def _is_log(path: Path, root: Path, keys: list[str]) -> bool:
    """Tools keep their own files under hidden names, so there only a plain log of events counts."""
    is_hidden = any(part.startswith(".") for part in path.relative_to(root).parts)
    # A link that leads nowhere may be a folder of logs on a disk that is not mounted.
    if not is_hidden and (_LOG_NAME.fullmatch(path.name) or not path.exists()):
        return True
    try:
        return path.is_file() and _holds_events(path, keys, only_at_start=is_hidden)
    except (OSError, EOFError, zlib.error):
        return not is_hidden  # reading it will say why


def _holds_events(path: Path, keys: list[str], *, only_at_start: bool) -> bool:
    """Events may stand among other lines, as in a program's saved output, or inside them."""
    a_key = re.compile(rf'"({"|".join(map(re.escape, keys))})\\?"\s*:'.encode())
    with (gzip.open if path.suffix.lower() == ".gz" else open)(path, "rb") as file:
        block = file.read(_BLOCK_BYTES)
        if only_at_start or not keys:
            return bool(_STARTS_WITH_JSON.match(block) and (not keys or a_key.search(block)))
        if is_compressed_otherwise(block):
            return True  # reading it will say that it must be decompressed
        while not a_key.search(block.replace(b"\0", b"")):  # without the zeros of UTF-16
            if not (more := file.read(_BLOCK_BYTES)):
                return False
            block = block[-_OVERLAP_BYTES:] + more
    return True


def _raise(error: OSError) -> None:
    # A folder that cannot be read must not pass for an empty one, unless it is a tool's own.
    if not Path(error.filename).name.startswith("."):
        raise error
