"""Times `agent-events generate` beside datamodel-code-generator's own command."""

import contextlib
import io
import json
import os
import subprocess
import sys
from functools import partial
from pathlib import Path

import datamodel_code_generator.__main__ as stock

from agent_events.cli import main
from tests.benchmarks.processes import cached_bytecode
from tests.samples import PROJECT, SCHEMA_FILES

# ruff is faster than its default formatters.
_STOCK = "--input-file-type jsonschema --output-model-type pydantic_v2.BaseModel --formatters ruff-format"


def generation_jobs(folder, schemas):
    os.environ["PATH"] = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    files = sorted(map(str, schemas.glob("*.json")))
    ours = [["generate", file, "--out", str(folder / f"ours_{n}")] for n, file in enumerate(files)]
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


def wide_diff_job(folder, definitions):
    """Two schemas of this many definitions, which all use one more. One limit is loosened."""

    def saved(name, longest):
        shelf = {"type": "object", "properties": {"label": {"type": "string"}}}
        parts = {
            f"Part{number}": {
                "type": "object",
                "properties": {
                    f"code{number}": {"type": "string", "maxLength": 9 if number else longest},
                    "shelf": {"$ref": "#/$defs/Shelf"},
                },
            }
            for number in range(definitions)
        }
        (folder / name).write_text(json.dumps({"$defs": parts | {"Shelf": shelf}}))
        return str(folder / name)

    return partial(_in_this_process, main, [["diff", saved("old.json", 5), saved("new.json", 9)]])


def _in_this_process(command, runs):
    with contextlib.redirect_stdout(said := io.StringIO()), contextlib.redirect_stderr(said):
        for arguments in runs:
            assert not command(arguments) or command is stock.main, said.getvalue()


def _as_commands(environment, command, runs):
    for arguments in runs:
        result = subprocess.run([command, *arguments], capture_output=True, env=environment)
        assert result.returncode == (arguments[0] == "diff"), result.stderr  # the edit is unsafe
