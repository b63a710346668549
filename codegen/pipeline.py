"""Runs the stages: read, audit, lower, render, and try the result."""

import re
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Mapping
from pathlib import Path

from codegen import render
from codegen.audit import audit
from codegen.document import Document
from codegen.keywords import keyword_classes
from codegen.names import TypeNames
from codegen.refusal import RefusalError
from codegen.settings import TARGETS
from codegen.variants import lower_schema

_BUILD_EVERY_MODEL = """
import agent_events
for name in agent_events.models.__all__:
    getattr(getattr(agent_events, name), "model_json_schema", object)()
"""


class GenerationError(Exception):
    pass


def generate(schemas: Path, package: Path) -> dict[str, str]:
    """Return the source of each generated file in `models/`, by its name. Writes nothing."""
    names = TypeNames(_reserved_names(package))
    files, modules = {}, {}
    for target in TARGETS:
        try:
            document = Document.read(schemas / target.schema_file)
            audit(document)
            module = modules[target.module] = lower_schema(document, target, names)
            keywords = keyword_classes(module, target.keyword_sets)
        except RefusalError as refusal:
            raise GenerationError(f"{schemas.name}/{target.schema_file}{refusal}") from None
        files[f"{target.module}.py"] = render.render_models(module, target)
        files[f"{target.module}_keywords.py"] = render.render_keywords(keywords, module, target)
    return files | {"__init__.py": render.render_exports(modules)}


def try_out(files: Mapping[str, str], package: Path) -> None:
    """Import a copy of the package with the new files, so that a broken one is never written."""
    with tempfile.TemporaryDirectory() as folder:
        copy = shutil.copytree(package, Path(folder, package.name))
        for name, code in files.items():
            (copy / "models" / name).write_text(code, encoding="utf-8")
        command = [sys.executable, "-c", _BUILD_EVERY_MODEL]
        trial = subprocess.run(command, cwd=folder, capture_output=True, text=True, check=False)
    if trial.returncode:
        cause = trial.stderr.strip().splitlines()[-1]
        raise GenerationError(
            f"schemas#/properties: the SDK would not import after this edit: {cause}"
        )


def _reserved_names(package: Path) -> set[str]:
    hand_written_exports = re.findall(r'"(\w+)"', (package / "__init__.py").read_text("utf-8"))
    reserved = {*render.IMPORTED_NAMES, *hand_written_exports, "Any", "BaseModel", "Field"}
    for target in TARGETS:
        reserved |= {target.root, f"{target.root}Base", *target.names.values()}
        reserved |= {keyword_set.name for keyword_set in target.keyword_sets}
    return reserved
