"""Generates a package from one schema: the work of `agent-events generate`."""

from dataclasses import dataclass, replace
from pathlib import Path

from datamodel_code_generator import PythonVersion
from datamodel_code_generator.format import apply_builtin_formatter

from . import output
from .config import LINE_LENGTH, Options
from .demands.cases import Cases
from .emit import source as spelling
from .emit.imports import import_line, in_order_of_export, with_only_used_imports
from .emit.runtime import RESERVED
from .job import Job
from .load import Loaded, load, split_source
from .name import is_usable_name
from .pipeline import TOO_DEEP_TO, Compiled, compile_schema, within_the_stack
from .refusal import RefusalError, Warnings
from .trial import try_out
from .words import is_name_like, pascal_case, type_name


@dataclass(frozen=True)
class Package:
    summary: str
    """The root's name, or the number of definitions if there is no root."""
    files: dict[str, str]
    has_rules: bool
    root_type: object
    """The root as it was built in the trial, or None if there is none."""

    is_sdk: bool = False

    def write(self, folder: Path, *, only_check: bool = False) -> output.Changes:
        """Generated files that the package no longer has are removed."""
        rival, what = ("models.py", "plain models") if self.is_sdk else ("events.py", "an SDK")
        if output.is_generated(folder / rival):
            raise RefusalError(str(folder), f"this folder holds {what}; choose another")
        earlier = dict.fromkeys(path.name for path in sorted(folder.glob("*.py")))
        return output.update(folder, earlier | self.files, only_check=only_check)

    def warn_of_another_source(self, folder: Path, warnings: Warnings) -> None:
        before = output.origin_of(output.text_of(folder / "__init__.py"))
        if not self.is_sdk and before not in (None, output.origin_of(self.files["__init__.py"])):
            hint = "to have both, name them in one command"
            warnings.add(str(folder), f"this replaces the models of {before}; {hint}")


def generate_package(job: Job, warnings: Warnings, *, needs_root: bool = False) -> Package:
    """Writes nothing."""
    source, root = job.schemas[0], job.root
    if root is not None:
        _refuse_unusable("--root", root)
    with within_the_stack(source, TOO_DEEP_TO("load")):
        loaded = load(job.schemas, warnings, job.draft)
    for where, name in job.names.items():
        root = _give_name(loaded, where, name) or root
    if all(node.is_anything for node in (loaded.root, *loaded.definitions.values())):
        hint = "nothing here constrains anything, so every document is valid. Is this a schema?"
        warnings.add(loaded.root.location, hint)
    if needs_root and loaded.root.is_anything:
        hint = "the root accepts every document; name one definition, as in FILE#/$defs/Order"
        raise RefusalError(loaded.root.location, hint)
    root = root or _root_name(loaded) or ("WholeDocument" if needs_root else "")
    options = Options(root, has_defaults=job.has_defaults, keeps_keys=job.keeps_keys)
    try:
        return _package(loaded, options, job, warnings)
    except RefusalError as refusal:
        components = {n: node for n, node in loaded.definitions.items() if n not in loaded.bodies}
        if not (loaded.bodies and components):
            raise
        warnings.add(source, f"its requests and responses are left out: {refusal}")
        return _package(replace(loaded, definitions=components), options, job, warnings)


def _package(loaded: Loaded, options: Options, job: Job, warnings: Warnings) -> Package:
    source, count = job.schemas[0], len(loaded.definitions)
    with within_the_stack(source, TOO_DEEP_TO("find their types")):
        compiled = compile_schema(loaded, options, warnings, definitions_module=".definitions")
    summary = options.root or f"{count} definition{'' if count == 1 else 's'}"
    files = _files(compiled, options.root, ", ".join(sorted(map(_origin, job.schemas))))
    return Package(summary, files, compiled.code.has_rules, try_out(files, compiled, source))


def _origin(source: str) -> str:
    """It is the same from whichever folder the command is run."""
    file, pointer = split_source(source)
    return f"{file.resolve().name}/" if file.is_dir() else file.name + (pointer and f"#{pointer}")


def _refuse_unusable(option: str, name: str) -> None:
    if not is_usable_name(name, RESERVED):
        hint = "use letters and digits, start with a capital, and avoid the names of Python and Pydantic"
        raise RefusalError(option, f"{name!r} cannot name the type: {hint}")


def _give_name(loaded: Loaded, where: str, name: str) -> str | None:
    """Returns the name if it is the root that gets it."""
    _refuse_unusable("--name", name)
    file, wanted = loaded.root.location.file, f"/{where.lstrip('#').lstrip('/')}"
    nodes = [n for n in loaded.nodes if (n.location.file, n.location.pointer) == (file, wanted)]
    if not nodes:
        raise RefusalError(
            "--name", f"{file}#{wanted} is not one of the schemas that are generated"
        )
    if loaded.root in nodes:
        return name
    if rival := next((n for n in loaded.nodes if n.name == name and n not in nodes), None):
        raise RefusalError("--name", f"{name!r} is the name of {rival.location} already")
    for node in nodes:
        node.name = name
    return None


def _root_name(loaded: Loaded) -> str:
    """Empty if the file only holds definitions, or only refers to the one that it would be named for."""
    root, cases = loaded.root, Cases()
    if loaded.has_only_definitions:
        return ""
    definitions = {type_name(name): node for name, node in loaded.definitions.items()}
    title = pascal_case(root.title) if is_name_like(root.title) else ""
    if root.location.path:
        candidates = [type_name(root.name), title, pascal_case(root.location.path[-1])]
    else:
        candidates = [title, pascal_case(root.name)]
    for name in (*candidates, "Root", "Document", "WholeDocument"):
        if name in definitions and cases.of(definitions[name]).key == cases.of(root).key:
            return ""
        if name not in definitions and is_usable_name(name, RESERVED):
            return name
    raise RefusalError(root.location, "every usual name is taken; name the root with --root")


def _files(compiled: Compiled, root: str, origin: str) -> dict[str, str]:
    subject = f"`{root}`" if root else "the definitions"
    parts = {
        "__init__.py": (
            f"{subject[0].upper()}{subject[1:]} and {'its' if root else 'their'} parts.",
            _exports(compiled),
        ),
        "models.py": (
            f"The models of {subject}.",
            compiled.code.note + formatted(compiled.code.models),
        ),
    }
    if definitions := compiled.code.rule_definitions:
        summary = f"The schemas that the rules of {subject} refer to."
        parts["definitions.py"] = (summary, definitions)
    return {name: output.headed(summary, origin, code) for name, (summary, code) in parts.items()}


def _exports(compiled: Compiled) -> str:
    names, second_names = compiled.names.types.values(), compiled.names.second_names
    lines = [import_line(".models", names, LINE_LENGTH), ""]
    if second_names:
        lines += ["# Other names for some of the types above."]
        lines += [*(f"{name} = {first}" for name, first in sorted(second_names.items())), ""]
    exported = in_order_of_export([*names, *second_names])
    return "\n".join([*lines, spelling.assignment("__all__", exported, LINE_LENGTH)])


def formatted(code: str) -> str:
    formatted = apply_builtin_formatter(
        code,
        line_length=LINE_LENGTH,
        string_normalization=True,
        python_version=PythonVersion.PY_311,
    )
    return with_only_used_imports(formatted, LINE_LENGTH)
