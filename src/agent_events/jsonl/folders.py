"""Finds the logs in a folder."""

import errno
import os
import re
from pathlib import Path

from agent_events.jsonl.targets import expanded

# Also as rotation renames them: a.jsonl.1, a.jsonl-20260301.gz
_LOG_NAME = re.compile(r".*\.((jsonl|ndjson)([.-].*)?|json(\.gz)?)", re.IGNORECASE)


def logs_in(path: str | os.PathLike[str]) -> list[Path]:
    """The path itself, or, for a folder, the logs at any depth. Hidden names are passed over."""
    if not (root := expanded(path)).is_dir():
        return [root]
    found = []
    for folder, subfolders, names in os.walk(root, onerror=_raise):
        subfolders[:] = [name for name in subfolders if not name.startswith(".")]
        found += [
            Path(folder, n) for n in names if _LOG_NAME.fullmatch(n) and not n.startswith(".")
        ]
    if not found:
        raise FileNotFoundError(errno.ENOENT, "no .jsonl or .json log is in this folder", str(path))
    return sorted(found)


def _raise(error: OSError) -> None:
    raise error  # a folder that cannot be read must not pass for an empty one
