"""Generates a package from one schema: the work of `agent-events generate`."""

import sys
import uuid
from dataclasses import dataclass
from pathlib import Path
from types import ModuleType
from typing import Any

from pydantic import TypeAdapter

from . import output
from .config import Options
from .definitions import Class, Definition
from .emit.formatting import formatted
from .emit.runtime import RESERVED
from .load import Loaded, load
from .name import is_usable_root
from .pipeline import Compiled, compile_schema, within_the_stack
from .refusal import Location, RefusalError, Warnings
from .words import is_name_like, pascal_case

_COMMAND = "agent-events generate"
_LINE_LENGTH = 88  # ruff's and black's own
_FILES = ("__init__.py", "models.py", "definitions.py")
# Whether a sorter puts `agent_events` among the third parties depends on the project around it.
_SKIP_SORTING = "# isort: skip_file\n"


@dataclass(frozen=True)
class Package:
    root: str
    files: dict[str, str]
    has_rules: bool

    def write(self, folder: Path, *, only_check: bool = False) -> output.Changes:
        return output.update(folder, dict.fromkeys(_FILES) | self.files, only_check=only_check)


def generate_package(schema: Path, root: str | None, warnings: Warnings) -> Package:
    """Writes nothing. Without `root`, the schema's title or its file names it."""
    if root is not None and not is_usable_root(root, RESERVED):
        hint = "use letters and digits, start with a capital, and avoid the names of Python and Pydantic"
        raise RefusalError("--root", f"{root!r} cannot name the type: {hint}")
    with within_the_stack(schema):
        loaded = load(schema, warnings)
        root = root or _root_name(loaded)
        compiled = compile_schema(
            loaded, Options(root), warnings, definitions_module=".definitions"
        )
        files = _files(compiled, root, schema.name)
        _try_out(files, compiled, Location(str(schema)))
    return Package(root, files, compiled.code.has_rules)


def _root_name(loaded: Loaded) -> str:
    title = loaded.root.title if is_name_like(loaded.root.title) else ""
    candidates = map(pascal_case, [title, loaded.root.name])
    return next((name for name in candidates if is_usable_root(name, RESERVED)), "Root")


def _files(compiled: Compiled, root: str, origin: str) -> dict[str, str]:
    names = sorted(compiled.names.types.values())
    parts = {
        "__init__.py": (
            f"`{root}` and its parts.",
            f"from .models import {', '.join(names)}\n\n__all__ = {names}\n",
        ),
        "models.py": (f"The models of `{root}`.", compiled.code.models),
        "definitions.py": (
            f"The schemas that the rules of `{root}` refer to.",
            compiled.code.rule_definitions,
        ),
    }
    files = {
        name: f"{output.header(summary, origin, _COMMAND)}\n{code}"
        for name, (summary, code) in parts.items()
        if code is not None
    }
    return formatted(files, line_length=_LINE_LENGTH)


def _try_out(files: dict[str, str], compiled: Compiled, location: Location) -> None:
    """Build every type, so that a package which would not load is never written."""
    package = f"_generated_{uuid.uuid4().hex}"
    modules = {
        f"{package}.{name.removesuffix('.py')}": files[name]
        for name in _FILES[:0:-1]
        if name in files
    }
    try:
        for name, code in modules.items():
            module = sys.modules[name] = ModuleType(name)
            module.__package__ = package
            exec(code, vars(module))
        types = {d: getattr(module, name) for d, name in compiled.names.types.items()}
        TypeAdapter(tuple[*types.values()])  # type: ignore[arg-type,misc]
        _compare_keys(types)
    except RecursionError:
        raise
    except Exception as error:
        hint = f"the models would not load, which is a fault of the generator: {error}"
        raise RefusalError(location, hint) from error
    finally:
        for name in modules:
            sys.modules.pop(name, None)


def _compare_keys(types: dict[Definition, Any]) -> None:
    """A key that the library dropped or respelt would otherwise pass for an undeclared one."""
    for definition, built in types.items():
        if isinstance(definition, Class) and built.__pydantic_fields_complete__:
            keys = {field.key for field in definition.all_fields}
            if differing := keys ^ set(built.__layout__.wire_names.values()):
                raise ValueError(f"{built.__name__} lost the key {min(differing)!r}")
