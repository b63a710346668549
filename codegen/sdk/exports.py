"""Writes the modules of `models` that gather and pass on names."""

import ast
from collections.abc import Iterable, Mapping
from pathlib import Path

from ..definitions import Class
from ..pipeline import Compiled

MODELS = "agent_events.models"
_EXACT = "agent_events.exact"

MOVED = {"containers": {f"{_EXACT}.containers": "FrozenMap"}}
"""Modules of `models` that the first release's pickles name, and where their names now are."""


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


def owners(names_by_module: Mapping[str, list[str]], exports: Path) -> dict[str, str]:
    """Of two modules with one name, the one that is exported now stays so."""
    tree = ast.parse(exports.read_bytes() if exports.exists() else "")
    imports = (node for node in tree.body if isinstance(node, ast.ImportFrom))
    current = {alias.name: node.module for node in imports for alias in node.names}
    module_of: dict[str, str] = {}
    for module, names in names_by_module.items():
        module_of |= {n: module for n in names if n not in module_of or current.get(n) == module}
    return module_of
