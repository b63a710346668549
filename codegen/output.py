"""Brings a folder up to date with generated files, and touches no other file."""

import ast
import re
import tempfile
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from .emit import source
from .refusal import RefusalError

_MARK = re.compile(r'"""[^\n]*\n\nGenerated from ([^\n]*) by `[a-z -]+`\. Do not edit\.\n"""')


@dataclass(frozen=True)
class Changes:
    written: list[Path]
    removed: list[Path]

    def __bool__(self) -> bool:
        return bool(self.written or self.removed)


def headed(summary: str, origin: str, code: str) -> str:
    """The header marks a file as one that may be replaced."""
    note = (
        f"Generated from {' '.join(origin.splitlines())} by `agent-events generate`. Do not edit."
    )
    return source.docstring(f"{summary}\n\n{note}") + f"\n\n{code}"


def update(folder: Path, files: Mapping[str, str | None], *, only_check: bool) -> Changes:
    """A file whose code is None is removed, if an earlier run wrote it."""
    try:
        changes = _changes(folder, files)
        if changes and not only_check:
            _apply(folder, files, changes)
    except OSError as error:
        raise RefusalError(
            str(error.filename or folder), f"cannot write: {error.strerror}"
        ) from None
    return changes


def is_generated(path: Path) -> bool:
    return not path.is_symlink() and path.is_file() and origin_of(text_of(path)) is not None


def origin_of(code: str) -> str | None:
    mark = _MARK.match(code)
    return mark[1] if mark else None


def _changes(folder: Path, files: Mapping[str, str | None]) -> Changes:
    changes = Changes([], [])
    for name, code in files.items():
        path = folder / name
        if is_generated(path):
            if code is None or not _says_the_same(code, text_of(path)):
                (changes.removed if code is None else changes.written).append(path)
        elif code is not None:
            if path.is_symlink() or path.exists():
                hint = "this file was not generated, so it is left alone; move it, or choose another folder"
                raise RefusalError(str(path), hint)
            changes.written.append(path)
    return changes


def _apply(folder: Path, files: Mapping[str, str | None], changes: Changes) -> None:
    """Every file is written aside first, so that a full disk leaves the old ones whole."""
    folder.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(prefix=".generating-", dir=folder) as aside:
        for path in changes.written:
            Path(aside, path.name).write_text(files[path.name] or "", "utf-8", newline="\n")
        for path in changes.written:
            Path(aside, path.name).replace(path)
    for path in changes.removed:
        path.unlink()


def text_of(path: Path) -> str:
    return path.read_text(encoding="utf-8-sig", errors="replace") if path.is_file() else ""


def _says_the_same(code: str, other: str) -> bool:
    """A project's formatter may have changed the layout, the quotes and the order of imports."""
    try:
        return code == other or _meaning(code) == _meaning(other)
    except (SyntaxError, ValueError):  # as after a merge conflict
        return False


def _meaning(code: str) -> tuple[set[tuple[object, ...]], str]:
    tree, imports = ast.parse(code), set[tuple[object, ...]]()
    for node in ast.walk(tree):
        match node:
            case ast.Expr(value=ast.Constant(value=str(text)) as docstring):
                docstring.value = " ".join(text.split())
            case ast.ImportFrom():
                imports |= {(node.level, node.module, n.name, n.asname) for n in node.names}
        if isinstance(body := getattr(node, "body", None), list):  # `walk` has queued them already
            body[:] = [each for each in body if not isinstance(each, ast.ImportFrom)]
    return imports, ast.dump(tree)


def parsed_output(file: Path) -> ast.Module:
    """Empty if the file is missing or broken, as after a merge conflict, which generating mends."""
    try:
        return ast.parse(file.read_bytes())
    except (OSError, SyntaxError):
        return ast.parse("")
