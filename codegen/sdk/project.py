"""Makes every file of `models`, and tries them before any is written."""

import ast
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Mapping
from pathlib import Path

from .. import output
from ..pipeline import TOO_DEEP_TO, Compiled, compile_schema, within_the_stack
from ..refusal import Location, RefusalError, Warnings
from . import exports, kinds, needs
from .exports import MODELS
from .formatting import formatted
from .keywords import keyword_module
from .settings import MOVED, SETTINGS
from .sources import Source, find_sources, root_name
from .upgrades import earlier_keys

_LINE_LENGTH = 100
_BUILD_EVERY_MODEL = """
import agent_events
for version in agent_events.models.events.VERSIONS:
    version.model.model_json_schema()
"""


def generate(schemas: Path, package: Path, warnings: Warnings) -> tuple[dict[str, str], bool]:
    """The code of each file by its name, and whether any has a rule."""
    sources = find_sources(schemas, warnings)
    kinds.refuse_overlaps(sources)
    files, public, has_rules = {}, {}, False
    reserved = _reserved_names(package)
    mentions, code_of = needs.mentions_in(package), dict[Source, str]()
    for source in sources:
        compiled = _compiled(source, warnings, reserved)
        if source.kind in SETTINGS:
            earlier = [code for other, code in code_of.items() if other.kind == source.kind]
            module = package / "models" / f"{source.module}.py"
            needs.refuse_dropped_keys(source, compiled.code.models, earlier, mentions, module)
        code_of[source] = compiled.code.models
        parts = {f"{source.module}.py": ("The models of", compiled.code.models)}
        if definitions := compiled.code.rule_definitions:
            parts[f"{source.module}_definitions.py"] = ("The schemas of the rules of", definitions)
        if source.is_current:
            public[source] = exports.public_names(
                compiled, source.root, source.settings.names.values()
            )
        if source.is_current and source.settings.keyword_sets:
            keywords = keyword_module(compiled, source.settings, f"{MODELS}.{source.module}")
            parts[f"{source.kind}_keywords.py"] = ("The keywords of the builders of", keywords)
        for name, (summary, code) in parts.items():
            files[name] = _file(f"{summary} `{source.root}`.", f"schemas/{source.file.name}", code)
        has_rules |= compiled.code.has_rules

    owners = exports.owners(public, package / "models" / "__init__.py")
    files["__init__.py"] = _file("The public models.", "schemas/", exports.passing_on(owners))
    files["events.py"] = _file(
        "The kinds of event, taken together.", "schemas/", kinds.table(sources)
    )
    for name, moved in MOVED.items():
        summary = "Keeps a released import path working."
        files[f"{name}.py"] = _file(summary, "codegen/sdk/settings.py", exports.forwarder(moved))
    return formatted(files, line_length=_LINE_LENGTH, own_package=package.name), has_rules


def _compiled(source: Source, warnings: Warnings, reserved: set[str]) -> Compiled:
    with within_the_stack(source.file, TOO_DEEP_TO("find their types")):
        compiled = compile_schema(
            source.loaded,
            source.settings.options(source.root, earlier_keys(source.steps)),
            warnings,
            definitions_module=f"{MODELS}.{source.module}_definitions",
            reserved=reserved,
        )
    if not compiled.code.is_root_a_class:
        hint = 'an event must have `"type": "object"`, or be a `oneOf` of such with a constant tag'
        raise RefusalError(source.loaded.root.location.at("type"), hint)
    return compiled


def try_out(files: Mapping[str, str], package: Path, schemas: Path) -> None:
    """Import a copy of the package with the new files, so that a broken one is never written."""
    with tempfile.TemporaryDirectory() as folder:
        copy = shutil.copytree(package, Path(folder, package.name), symlinks=True)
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
    nodes = ast.walk(ast.parse((package / "__init__.py").read_bytes()))
    reserved = {node.asname for node in nodes if isinstance(node, ast.alias) and node.asname}
    for kind, settings in SETTINGS.items():
        keyword_sets = (keyword_set.name for keyword_set in settings.keyword_sets)
        reserved |= {root_name(kind), *settings.names.values(), *keyword_sets}
    return reserved
