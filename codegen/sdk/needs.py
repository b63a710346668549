"""Refuses a version that drops a key which the SDK's own code uses.

The keys are found by reading that code. A name counts as used if a file mentions it, together with
the kind of event or the object that it belongs to. So the search errs toward refusing.
"""

import ast
import re
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

from pydantic.alias_generators import to_camel

from ..load.graph import RENAMED_FROM
from ..output import parsed_output
from ..refusal import RefusalError
from ..words import snake_case
from .sources import Source

_NOT_ABOUT_EVENTS = (
    "models",
    "exact",
    "codegen",
    "providers",
    "clients",
)  # the last two name vendors' keys


class Mentions(NamedTuple):
    """The names in one hand-written file."""

    file: str
    read: set[str]
    """As attributes, which any version of an event in a log must have."""
    written: set[str]
    """As keywords or texts, which only the current version must take."""
    words: set[str]


def mentions_in(package: Path) -> list[Mentions]:
    found = []
    for file in sorted(package.rglob("*.py")):
        if not {*(name := file.relative_to(package)).parts} & {*_NOT_ABOUT_EVENTS}:
            code = file.read_text("utf-8")
            nodes = [*ast.walk(ast.parse(code))]
            read = {node.attr for node in nodes if isinstance(node, ast.Attribute)}
            written = {node.arg or "" for node in nodes if isinstance(node, ast.keyword)}
            written |= {str(node.value) for node in nodes if isinstance(node, ast.Constant)}
            found.append(Mentions(name.as_posix(), read, written, {*re.findall(r"\w+", code)}))
    return found


def refuse_dropped_keys(
    source: Source, code: str, earlier_code: Iterable[str], mentions: list[Mentions], module: Path
) -> None:
    """`earlier_code` has the models of the versions before. `module` has this one's, unedited."""
    kept = {(owner, name) for owner, name, _ in _members(ast.parse(code), source.root)}
    owners = {owner for owner, _ in kept}
    undo = f". If you only take back a key that you added, delete models/{module.name} first"
    before = [*((ast.parse(old), "") for old in earlier_code), (parsed_output(module), undo)]
    for tree, advice in before:
        for owner, name, key in _members(tree, source.root):
            is_dropped = owner in owners and (owner, name) not in kept
            if key and is_dropped and (file := _file_using(owner, name, source, mentions)):
                hint = (
                    f"{file} uses this key of {owner}, so it cannot be dropped. To rename it, add "
                    f'a new version whose new property has `"{RENAMED_FROM}": "{key}"`{advice}'
                )
                raise RefusalError(source.loaded.root.location.at("properties", key), hint)


def _file_using(owner: str, name: str, source: Source, mentions: list[Mentions]) -> str | None:
    for each in mentions:
        is_named = name in each.read or (source.is_current and name in each.written)
        if is_named and _is_about(each, owner, source):
            return each.file
    return None


def _is_about(mentions: Mentions, owner: str, source: Source) -> bool:
    if owner != source.root:
        return owner in mentions.words or snake_case(owner) in mentions.words
    return any(source.kind in word.lower() for word in mentions.words)


def _members(tree: ast.Module, root: str) -> Iterator[tuple[str, str, str | None]]:
    """The class, name and key of each field. A field's earlier name has no key."""
    for model in (node for node in tree.body if isinstance(node, ast.ClassDef)):
        owner = root if model.name.removesuffix("Base").endswith(root) else model.name
        is_camel_case = any(ast.unparse(each.value) == "to_camel" for each in model.keywords)
        for member in model.body:
            match member:
                case ast.AnnAssign(target=ast.Name(id=name)):
                    yield owner, name, to_camel(name) if is_camel_case else name
                case ast.FunctionDef(name=name):
                    yield owner, name, None
