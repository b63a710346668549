"""Finds the docstrings of a model's fields, for its JSON Schema and for tools that read its fields.

Pydantic can do this too, but it parses the source for each class while the module is imported.
"""

import ast
import inspect
import sys
from functools import cache
from itertools import pairwise


@cache
def field_descriptions(model: type) -> dict[str, str]:
    """By the names of the fields. A field without a docstring takes that of its type's alias."""
    found: dict[str, str] = {}
    for base in reversed(model.__mro__):
        if "__keys__" in vars(base):
            found |= _descriptions_in(base.__module__).get(base.__qualname__, {})
    return found


@cache
def _descriptions_in(module: str) -> dict[str, dict[str, str]]:
    try:
        statements = ast.parse(inspect.getsource(sys.modules[module])).body
    except (KeyError, OSError, TypeError):  # the program was shipped without its source
        return {}
    of_aliases = _docstrings(statements)
    return {
        node.name: _inherited(node.body, of_aliases) | _docstrings(node.body)
        for node in statements
        if isinstance(node, ast.ClassDef)
    }


def _docstrings(statements: list[ast.stmt]) -> dict[str, str]:
    """The text that follows each assignment."""
    found = {}
    for pair in pairwise(statements):
        match pair:
            case (
                ast.AnnAssign(target=ast.Name(name)) | ast.Assign(targets=[ast.Name(name)]),
                ast.Expr(ast.Constant(str(text))),
            ):
                found[name] = inspect.cleandoc(text).strip()
    return found


def _inherited(statements: list[ast.stmt], of_aliases: dict[str, str]) -> dict[str, str]:
    found = {}
    for node in statements:
        if isinstance(node, ast.AnnAssign) and isinstance(node.target, ast.Name):
            names = [part.id for part in ast.walk(node.annotation) if isinstance(part, ast.Name)]
            if len(described := [name for name in names if name in of_aliases]) == 1:
                found[node.target.id] = of_aliases[described[0]]
    return found
