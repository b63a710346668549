"""Decides which models a package exports."""

import ast
from collections.abc import Iterable, Mapping
from pathlib import Path

from ..definitions import Class
from ..job import TABLE
from ..output import parsed_output
from ..pipeline import Compiled
from ..refusal import RefusalError
from .sources import Source


def public_names(compiled: Compiled, root: str, released: Iterable[str]) -> list[str]:
    classes = [d for d in compiled.module.definitions if isinstance(d, Class)]
    bases = {model.parent for model in classes}
    names = [compiled.names.types[model] for model in classes if model not in bases]
    pinned = (name for name in released if name in compiled.names.types.values())
    return list(dict.fromkeys([root, *pinned, *names]))


def by_module(
    names_by_source: Mapping[Source, list[str]], chosen: Mapping[str, str], exports: Path
) -> dict[str, list[str]]:
    """Of two kinds with one name, the first has it, unless the setting `chosen` names the other.

    The present file of `exports` never changes the result. It only shows whether a name would
    pass to another kind's class, which must then be settled.
    """
    for name, kind in chosen.items():
        if not any(s.kind == kind and name in names for s, names in names_by_source.items()):
            raise RefusalError(f"[{TABLE}]", f"`exports`: no kind {kind!r} has a class {name}")
    imports = (node for node in parsed_output(exports).body if isinstance(node, ast.ImportFrom))
    exported_now = {(node.module, alias.name) for node in imports for alias in node.names}
    module_of: dict[str, str] = {}
    for source, names in names_by_source.items():
        for name in names:
            if name not in module_of or chosen.get(name) == source.kind:
                module_of[name] = source.module
            elif name not in chosen and (source.module, name) in exported_now:
                hint = (
                    f"{module_of[name]}.py would take the exported name {name} from this schema. To"
                    f' keep it, add `exports = {{ {name} = "{source.kind}" }}` to [{TABLE}]'
                )
                raise RefusalError(source.loaded.root.location, hint)
    modules = dict.fromkeys(module_of.values())
    return {module: [name for name in module_of if module_of[name] == module] for module in modules}
