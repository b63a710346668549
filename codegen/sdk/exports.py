"""Writes the modules of `models` that gather and pass on names."""

import ast
from collections.abc import Iterable, Mapping
from pathlib import Path

from ..definitions import Class
from ..output import parsed_output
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


def owners(names_by_source: Mapping[Source, list[str]], exports: Path) -> dict[str, str]:
    """The module of each exported name. Of two kinds with one name, the first has it by default.

    The present file of `exports` never changes the result. It only shows whether a name would
    pass to another kind's class, which must be recorded in `SHARED_NAMES`.
    """
    imports = (node for node in parsed_output(exports).body if isinstance(node, ast.ImportFrom))
    exported_now = {(node.module, alias.name) for node in imports for alias in node.names}
    module_of: dict[str, str] = {}
    for source, names in names_by_source.items():
        module = f"{MODELS}.{source.module}"
        for name in names:
            if name not in module_of or SHARED_NAMES.get(name) == source.kind:
                module_of[name] = module
            elif name not in SHARED_NAMES and (module, name) in exported_now:
                hint = (
                    f"{module_of[name]} would take the exported name {name} from this schema. To keep "
                    f'it, add "{name}": "{source.kind}" to SHARED_NAMES in codegen/sdk/settings.py'
                )
                raise RefusalError(source.loaded.root.location, hint)
    return module_of
