"""Writes the modules of `models` that gather and pass on names."""

from collections.abc import Iterable, Mapping

from ..definitions import Class
from ..pipeline import Compiled
from ..refusal import RefusalError
from .settings import SHARED_NAMES
from .sources import Source

MODELS = "agent_events.models"


def forwarder(names_by_module: Mapping[str, str]) -> str:
    return passing_on(
        {n: module for module, names in names_by_module.items() for n in names.split()}
    )


def passing_on(module_of: Mapping[str, str]) -> str:
    imports = "".join(f"from {module} import {name}\n" for name, module in module_of.items())
    return f"{imports}\n__all__ = {list(module_of)}\n"


def public_names(compiled: Compiled, root: str, released: Iterable[str]) -> list[str]:
    classes = [d for d in compiled.module.definitions if isinstance(d, Class)]
    bases = {model.parent for model in classes}
    names = [compiled.names.types[model] for model in classes if model not in bases]
    pinned = (name for name in released if name in compiled.names.types.values())
    return list(dict.fromkeys([root, *pinned, *names]))


def owners(names_by_source: Mapping[Source, list[str]]) -> dict[str, str]:
    """The module of each exported name. A name that two kinds share needs a recorded owner."""
    owner_of: dict[str, Source] = {}
    for source, names in names_by_source.items():
        for name in names:
            first = owner_of.setdefault(name, source)
            if first is not source and name not in SHARED_NAMES:
                hint = (
                    f"{first.file.name} has a class {name} too. Give one of them another title, or "
                    "say in SHARED_NAMES, in codegen/sdk/settings.py, which kind exports that name"
                )
                raise RefusalError(source.loaded.root.location, hint)
            if SHARED_NAMES.get(name) == source.kind:
                owner_of[name] = source
    return {name: f"{MODELS}.{source.module}" for name, source in owner_of.items()}
