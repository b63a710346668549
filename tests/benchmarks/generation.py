"""Times `agent-events generate` beside datamodel-code-generator's own command."""

import contextlib
import io
import os
import subprocess
import sys
from functools import partial
from pathlib import Path

import datamodel_code_generator.__main__ as stock

from agent_events.cli import main
from tests.benchmarks.processes import cached_bytecode
from tests.samples import PROJECT, SCHEMA_FILES

# ruff is the faster of its formatters, and the one that this generator uses.
_STOCK = "--input-file-type jsonschema --output-model-type pydantic_v2.BaseModel --formatters ruff-format"


def generation_jobs(folder, schemas):
    os.environ["PATH"] = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    files = sorted(map(str, schemas.glob("*.json")))
    ours = [["generate", file, "--out", str(folder / "ours")] for file in files]
    theirs = [["--input", f, "--output", str(folder / "theirs.py"), *_STOCK.split()] for f in files]
    return {
        "Generate, in one process": {
            "sdk": partial(_in_this_process, main, ours),
            "stock": partial(_in_this_process, stock.main, theirs),
        },
        "Generate, a command each": {
            "sdk": partial(_as_commands, cached_bytecode(folder), "agent-events", ours),
            "stock": partial(_as_commands, cached_bytecode(folder), "datamodel-codegen", theirs),
        },
    }


def diff_job(folder):
    """The usage schema against itself with one limit tightened, as a command."""
    old, new = PROJECT / "schemas" / SCHEMA_FILES["usage"], folder / "tighter.json"
    new.write_text(old.read_text().replace('"maxLength": 256', '"maxLength": 64'))
    return partial(_as_commands, cached_bytecode(folder), "agent-events", [["diff", old, new]])


def _in_this_process(command, runs):
    with contextlib.redirect_stdout(said := io.StringIO()), contextlib.redirect_stderr(said):
        for arguments in runs:
            assert not command(arguments) or command is stock.main, said.getvalue()


def _as_commands(environment, command, runs):
    for arguments in runs:
        subprocess.run([command, *arguments], capture_output=True, env=environment)
