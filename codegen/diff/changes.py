"""Lists what differs between two versions of a schema's files."""

import json
import os
from collections.abc import Iterator
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

from ..load import Loaded
from ..load.graph import RENAMED_FROM
from ..refusal import Location
from ..schema import Json, Schema

_SETS = ("enum", "required", "type")
_NOTES = ("description", "title", "example", "examples", "$comment")
_DATA = ("const", "default", "enum", *_NOTES)
_BY_NAME = (
    "properties",
    "patternProperties",
    "$defs",
    "definitions",
    "dependencies",
    "dependentSchemas",
    "dependentRequired",
)
_LONGEST_VALUE = 80


class Change(NamedTuple):
    pointer: str
    change: str
    may_break: bool
    """Whether it can narrow what a part accepts whose old documents are not known to be safe."""


class _Difference(NamedTuple):
    place: Location
    text: str
    only_widens: bool = False


def changes(old: Loaded, new: Loaded, unsafe: list[Schema], *, lists_notes: bool) -> list[Change]:
    """Those that may break come first. `unsafe` are the nodes of the parts that may."""
    before, after = _parts(old), _parts(new)
    if not lists_notes:
        before, after = ({k: _without_notes(v) for k, v in p.items()} for p in (before, after))
    # The two roots are a pair even if they have different pointers.
    if (old_root := Location("", old.root.location.path)) in before:
        before[Location("", new.root.location.path)] = before.pop(old_root)
    places = {_place(node, each) for node in unsafe for each in (old, new)}
    found = []
    for place in before | after:
        for where, text, only_widens in _at(place, before, after, place):
            owners = (Location(where.file, where.path[:n]) for n in range(len(where.path) + 1))
            may_break = not only_widens and not places.isdisjoint(owners)
            found.append(Change(str(where), text, may_break))
    return sorted(found, key=lambda change: not change.may_break)


def _parts(loaded: Loaded) -> dict[Location, Json]:
    """The outermost schemas that were loaded."""
    documents = {_file_name(str(file), loaded): each for file, each in loaded.documents.items()}
    places = dict.fromkeys(_place(node, loaded) for node in loaded.nodes)
    if not loaded.is_root_written:
        places.pop(Location(""), None)
    parts = {}
    for place in places:
        if not any(Location(place.file, place.path[:n]) in places for n in range(len(place.path))):
            content: Json = documents.get(place.file)
            for step in place.path if content is not None else ():
                content = content[int(step) if isinstance(content, list) else step]
            parts[place] = content
    return parts


def _place(node: Schema, loaded: Loaded) -> Location:
    return Location(_file_name(node.location.file, loaded), node.location.path)


def _file_name(file: str, loaded: Loaded) -> str:
    """Empty for the source itself. Other files go by their paths from there."""
    own, start = _whole_path(file, Path.cwd()), _whole_path(loaded.root.location.file, Path.cwd())
    if own == start:
        return ""
    return Path(os.path.relpath(own, start if start.is_dir() else start.parent)).as_posix()


@lru_cache(maxsize=1024)
def _whole_path(file: str, folder: Path) -> Path:
    return (folder / file).resolve()


def _without_notes(content: Json, *, are_names: bool = False) -> Json:
    """`are_names` says that the keys are those of properties, where `title` is no keyword."""
    if isinstance(content, list):
        return [*map(_without_notes, content)]
    if not isinstance(content, dict):
        return content
    if are_names:
        return {name: _without_notes(schema) for name, schema in content.items()}
    return {
        key: value if key in _DATA else _without_notes(value, are_names=key in _BY_NAME)
        for key, value in content.items()
        if key not in _NOTES
    }


def _at(key: Json, old: Json, new: Json, place: Location) -> Iterator[_Difference]:
    """What became of one key of two objects."""
    is_named = place.path[-2:-1] and place.path[-2] in (*_BY_NAME, "schemas", "anyOf", "oneOf")
    is_idle = not is_named and key in (*_NOTES, "default", "deprecated")
    if key not in new:
        yield _Difference(place, f"removed {_brief(old[key])}", only_widens=not is_named)
    elif key not in old:
        yield _Difference(place, f"added {_brief(new[key])}", only_widens=bool(is_named or is_idle))
    else:
        for each in _between(old[key], new[key], place):
            yield each._replace(only_widens=True) if is_idle else each


def _between(old: Json, new: Json, place: Location) -> Iterator[_Difference]:
    if _text(old) == _text(new):
        return
    if isinstance(old, list) and isinstance(new, list):
        if place.path[-1] in _SETS:
            yield from _between_sets(old, new, place)
            return
        old, new = dict(enumerate(old)), dict(enumerate(new))
    if not (isinstance(old, dict) and isinstance(new, dict)):
        yield _Difference(place, f"changed from {_brief(old)} to {_brief(new)}")
        return
    for key, member in new.items():
        was = member.get(RENAMED_FROM) if isinstance(member, dict) else None
        if isinstance(was, str) and was in old and was not in new and key not in old:
            yield _Difference(place.at(key), f"renamed from {_brief(was)}")
            moved = old[was] | {RENAMED_FROM: was} if isinstance(old[was], dict) else old[was]
            old = {k: v for k, v in old.items() if k != was} | {key: moved}
    for key in old | new:
        yield from _at(key, old, new, place.at(key))


def _between_sets(old: list[Json], new: list[Json], place: Location) -> Iterator[_Difference]:
    before, after = ({_text(value): value for value in values} for values in (old, new))
    is_demand = place.path[-1] == "required"
    for text in before | after:
        if text not in after:
            yield _Difference(place, f"removed {_brief(before[text])}", only_widens=is_demand)
        elif text not in before:
            yield _Difference(place, f"added {_brief(after[text])}", only_widens=not is_demand)


def _text(value: Json) -> str:
    return json.dumps(value, sort_keys=True)


def _brief(value: Json) -> str:
    text = json.dumps(value, ensure_ascii=False)
    return text if len(text) <= _LONGEST_VALUE else f"{text[: _LONGEST_VALUE - 3]}..."
