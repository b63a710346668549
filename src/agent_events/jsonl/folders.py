"""Finds the logs in a folder."""

import errno
import os
import re
from pathlib import Path

from agent_events.jsonl.targets import expanded

# Also as rotation renames them: a.json.1, a.jsonl-20260301.gz
_LOG_NAME = re.compile(r".*\.(jsonl?|ndjson)([._-].*)?", re.IGNORECASE)


def logs_in(path: str | os.PathLike[str]) -> list[Path]:
    """The path itself, or, for a folder, each log at any depth, once. Hidden names are passed over."""
    if not (root := expanded(path)).is_dir():
        return [root]
    found, entered = [], {_identity(root)}
    for folder, subfolders, names in os.walk(root, onerror=_raise, followlinks=True):
        visible = sorted(name for name in subfolders if not name.startswith("."))
        subfolders[:] = [name for name in visible if _is_new(Path(folder, name), entered)]
        # A link that leads nowhere may be a folder of logs on a disk that is not mounted.
        files = (Path(folder, name) for name in names if not name.startswith("."))
        found += [file for file in files if _LOG_NAME.fullmatch(file.name) or not file.exists()]
    if not found:
        raise FileNotFoundError(errno.ENOENT, "no .jsonl or .json log is in this folder", str(path))
    return [file for file in sorted(found) if _is_new(file, entered)]


def _is_new(path: Path, seen: set[object]) -> bool:
    identity = _identity(path)
    is_new = identity not in seen
    seen.add(identity)
    return is_new


def _identity(path: Path) -> object:
    """Links give one file several names. Some mounts give no file a number."""
    status = path.stat() if path.exists() else None
    return (status.st_dev, status.st_ino) if status and status.st_ino else os.path.realpath(path)


def _raise(error: OSError) -> None:
    raise error  # a folder that cannot be read must not pass for an empty one
