"""Gives an application its own schemas and settings: the work of `agent-events init`."""

import json
import keyword
import os
import shutil
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path

import agent_events

from ..job import PYPROJECT, TABLE, Job, read_text, table_in
from ..refusal import RefusalError, Warnings
from .project import generate_sdk


def start(out: Path, schemas: Path, current: Mapping[str, int], warnings: Warnings) -> None:
    """Every refusal comes before anything is written."""
    file, shipped = Path(PYPROJECT), Path(agent_events.__file__).with_name("schemas")
    out, schemas = Path(os.path.relpath(out)), Path(os.path.relpath(schemas))
    job = Job([str(schemas)], out, is_sdk=True, current=current, origin=schemas.as_posix())
    addition = _addition_to(file, job)
    if not out.name.isidentifier() or keyword.iskeyword(out.name):
        raise RefusalError("--out", f"{out.name!r} cannot be imported; try src/myapp/events")
    for folder, pattern, option in ((out, "*.py", "--out"), (schemas, "*.json", "--schemas")):
        if taken := next(folder.glob(pattern), folder.is_file() and folder):
            raise RefusalError(str(taken), f"this is in the way; name another folder with {option}")
    package = generate_sdk(replace(job, schemas=[str(shipped)]), warnings)
    try:
        schemas.mkdir(parents=True, exist_ok=True)
        for each in shipped.glob("*.json"):
            shutil.copyfile(each, schemas / each.name)
        with file.open("ab") as settings:
            settings.write(addition.encode())
    except OSError as error:
        raise RefusalError(str(error.filename), f"cannot write: {error.strerror}") from None
    package.write(out)


def _addition_to(file: Path, job: Job) -> str:
    """The text to append, in the file's own line endings."""
    text = read_text(file) if file.exists() else ""
    if table_in(text, file) is not None:
        raise RefusalError(str(file), f"it has [{TABLE}] already; run `agent-events generate`")
    current = ", ".join(f"{kind} = {number}" for kind, number in job.current.items())
    lines = [
        f"[{TABLE}]",
        f"schemas = {json.dumps(job.origin, ensure_ascii=False)}",
        f"out = {json.dumps(job.out.as_posix(), ensure_ascii=False)}",
        "sdk = true",
        f"current = {{ {current} }}",
    ]
    gap = [""] * (0 if not text else 1 if text.endswith("\n") else 2)
    addition = ("\r\n" if "\r\n" in text else "\n").join([*gap, *lines, ""])
    table_in(text + addition, file)  # it refuses if `tool` is an inline table, which cannot grow
    return addition
