"""Builds every type of a package before it is written, so that a broken one never is."""

import importlib
import sys
import tempfile
import uuid
from pathlib import Path
from types import ModuleType
from typing import Any

from pydantic import TypeAdapter

from .definitions import Class, Definition
from .load import split_source
from .pipeline import Compiled, within_the_stack
from .refusal import Location, RefusalError

_FRAMES = 850  # of Python's usual 1,000, since a program must have room for its own
_TOO_DEEP = "it nests more classes in a row, about 35, than Pydantic can build on Python's stack"


def try_out(files: dict[str, str], compiled: Compiled, source: str | Path) -> object:
    """Returns the root's type, or None if there is no root."""
    package = f"_generated_{uuid.uuid4().hex}"
    names = [name for name in ("definitions", "models") if f"{name}.py" in files]
    with within_the_stack(source, _TOO_DEEP, _FRAMES):
        try:
            for name in names:
                # It stays there, since Pydantic looks forward references up in it on first use.
                module = sys.modules[f"{package}.{name}"] = ModuleType(f"{package}.{name}")
                module.__package__ = package
                exec(files[f"{name}.py"], vars(module))
            types = {d: getattr(module, name) for d, name in compiled.names.types.items()}
            TypeAdapter(tuple[*types.values()])  # type: ignore[arg-type,misc]
            _compare_keys(types)
        except RecursionError:
            raise
        except Exception as error:
            hint = f"the models would not load, which is a fault of the generator: {error}"
            raise RefusalError(Location(str(split_source(source)[0])), hint) from error
    return types[compiled.module.root] if compiled.module.root else None


def try_out_sdk(files: dict[str, str], schemas: Path) -> None:
    package = f"_generated_{uuid.uuid4().hex}"
    with tempfile.TemporaryDirectory() as aside, within_the_stack(schemas, _TOO_DEEP, _FRAMES):
        Path(aside, package).mkdir()
        for name, code in files.items():
            Path(aside, package, name).write_text(code, "utf-8")
        sys.path.insert(0, aside)
        try:
            importlib.import_module(f"{package}.testing")
            for version in importlib.import_module(f"{package}.events").SDK.versions:
                version.model.model_json_schema()
        except RecursionError:
            raise
        except Exception as error:
            hint = f"the SDK would not import after this edit: {error}"
            raise RefusalError(Location(str(schemas)).at("properties"), hint) from error
        finally:
            sys.path.remove(aside)


def _compare_keys(types: dict[Definition, Any]) -> None:
    """A key that the library dropped or respelt would otherwise pass for an undeclared one."""
    for definition, built in types.items():
        if isinstance(definition, Class) and built.__pydantic_fields_complete__:
            keys = {field.key for field in definition.all_fields}
            if differing := keys ^ set(built.__layout__.wire_names.values()):
                raise ValueError(f"{built.__name__} lost the key {min(differing)!r}")
