"""Writes the imports of a generated module: those that its code uses, in the usual order."""

import ast
import re
from collections import defaultdict
from collections.abc import Iterable

_FUTURE, _STANDARD, _INSTALLED, _OWN = range(4)  # the sections, in isort's order
_SECTION_OF = {"__future__": _FUTURE, "collections.abc": _STANDARD, "typing": _STANDARD}


def with_only_used_imports(code: str, line_length: int) -> str:
    """datamodel-code-generator imports some names that our templates leave out."""
    tree = ast.parse(code)
    imports = [node for node in tree.body if isinstance(node, ast.ImportFrom)]
    if not imports:
        return code
    used = _names_in(tree)
    by_module = defaultdict[str, set[str]](set)
    for node in imports:
        module = "." * node.level + (node.module or "")
        for alias in node.names:
            if alias.name in used or module == "__future__":
                by_module[module].add(alias.name)

    sections = defaultdict[int, list[str]](list)
    for module, names in sorted(by_module.items()):
        section = _SECTION_OF.get(module, _OWN if module.startswith(".") else _INSTALLED)
        sections[section].append(import_line(module, names, line_length))
    body = code.split("\n", imports[-1].end_lineno or 0)[-1].lstrip("\n")
    head = "".join("\n".join(lines) + "\n\n" for _, lines in sorted(sections.items()))
    return head + ("\n" if body.startswith("class ") else "") + body


def import_line(module: str, names: Iterable[str], line_length: int) -> str:
    ordered = sorted(names, key=lambda name: (_kind(name), _naturally(name.lower()), name))
    line = f"from {module} import {', '.join(ordered)}"
    if len(line) <= line_length:
        return line
    return f"from {module} import (\n" + "".join(f"    {name},\n" for name in ordered) + ")"


def in_order_of_export(names: Iterable[str]) -> list[str]:
    """The order that ruff wants in `__all__`, where capitals come before small letters."""
    return sorted(names, key=lambda name: (_kind(name), _naturally(name)))


def _kind(name: str) -> int:
    """Constants come first, then classes, then functions."""
    return 0 if name.isupper() and name[1:] else 1 if name[0].isupper() else 2


def _naturally(name: str) -> str:
    """Puts `Item2` before `Item10`."""
    return re.sub(r"[1-9][0-9]*", lambda digits: f"9{len(digits[0])}{digits[0]}", name)


def _names_in(tree: ast.AST) -> set[str]:
    names = set()
    for node in ast.walk(tree):
        match node:
            case ast.Name(id=name):
                names.add(name)
            case ast.Call(func=ast.Name(id="TypeAliasType"), args=[_, hint]):
                names |= _quoted_names(hint)
    return names


def _quoted_names(hint: ast.expr) -> set[str]:
    """The type of a recursive alias stands in quotes, alone or as the first part of `Annotated`."""
    match hint:
        case ast.Constant(value=str(text)):
            return _names_in(ast.parse(text))
        case ast.Subscript(value=ast.Name(id="Annotated"), slice=ast.Tuple(elts=[first, *_])):
            return _quoted_names(first)
    return set()
