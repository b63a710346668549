"""Makes every file of `models`, and tries them before any is written."""

import re
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Mapping
from pathlib import Path

from .. import output
from ..emit.formatting import formatted
from ..load import load
from ..pipeline import compile_schema, within_the_stack
from ..refusal import Location, RefusalError, Warnings
from . import exports
from .keywords import keyword_module
from .settings import TARGETS

_LINE_LENGTH = 100
_BUILD_EVERY_MODEL = """
import agent_events
for name in agent_events.models.__all__:
    getattr(getattr(agent_events, name), "model_json_schema", object)()
"""


def generate(schemas: Path, package: Path, warnings: Warnings) -> tuple[dict[str, str], bool]:
    """The code of each file by its name, and whether any has a rule."""
    files, public, has_rules = {}, {}, False
    reserved = _reserved_names(package)
    for target in TARGETS:
        file, module = schemas / target.schema_file, f"{exports.MODELS}.{target.module}"
        with within_the_stack(file):
            compiled = compile_schema(
                load(file, warnings),
                target.options,
                warnings,
                definitions_module=f"{module}_definitions",
                reserved=reserved,
            )
        parts = {
            "": ("The models of", compiled.code.models),
            "_keywords": (
                "The keywords of the builders of",
                keyword_module(compiled, target, module),
            ),
            "_definitions": ("The schemas of the rules of", compiled.code.rule_definitions),
        }
        for suffix, (summary, code) in parts.items():
            if code is not None:
                origin = f"schemas/{target.schema_file}"
                files[f"{target.module}{suffix}.py"] = _file(
                    f"{summary} `{target.root}`.", origin, code
                )
        public[module] = exports.public_names(compiled, target)
        has_rules |= compiled.code.has_rules

    owners = exports.owners(public, package / "models" / "__init__.py")
    files["__init__.py"] = _file("The public models.", "schemas/", exports.passing_on(owners))
    files["events.py"] = _file("The kinds of event, taken together.", "schemas/", exports.EVENTS)
    for name, moved in exports.MOVED.items():
        summary = "Keeps a released import path working."
        files[f"{name}.py"] = _file(summary, "codegen/sdk/exports.py", exports.forwarder(moved))
    return formatted(files, line_length=_LINE_LENGTH, own_package=package.name), has_rules


def try_out(files: Mapping[str, str], package: Path, schemas: Path) -> None:
    """Import a copy of the package with the new files, so that a broken one is never written."""
    with tempfile.TemporaryDirectory() as folder:
        copy = shutil.copytree(package, Path(folder, package.name))
        for name, code in files.items():
            (copy / "models" / name).write_text(code, encoding="utf-8")
        command = [sys.executable, "-B", "-c", _BUILD_EVERY_MODEL]
        trial = subprocess.run(command, cwd=folder, capture_output=True, text=True, check=False)
    if trial.returncode:
        hint = f"the SDK would not import after this edit: {trial.stderr.strip().splitlines()[-1]}"
        raise RefusalError(Location(str(schemas)).at("properties"), hint)


def _file(summary: str, origin: str, code: str) -> str:
    return f"{output.header(summary, origin, 'make generate')}\n{code}"


def _reserved_names(package: Path) -> set[str]:
    """Those that the package exports already, or will."""
    reserved = set(re.findall(r'"(\w+)"', (package / "__init__.py").read_text("utf-8")))
    for target in TARGETS:
        reserved |= {target.root, *target.names.values(), *(s.name for s in target.keyword_sets)}
    return reserved
