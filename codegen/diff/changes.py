"""Lists what differs between two versions of a schema's files."""

import json
from collections.abc import Iterator
from typing import NamedTuple

from ..load import Loaded
from ..refusal import Location
from ..schema import Json

_SETS = ("enum", "required", "type")
_LONGEST_VALUE = 80


class Change(NamedTuple):
    pointer: str
    change: str


def changes(old: Loaded, new: Loaded) -> list[Change]:
    """The files that the roots refer to are paired by name."""
    (old_root, *old_rest), (new_root, *new_rest) = old.documents.items(), new.documents.items()
    found = [*_between(old_root[1], new_root[1], Location(""))]
    earlier = {file.name: content for file, content in old_rest}
    for file, content in new_rest:
        if file.name in earlier:
            found += _between(earlier[file.name], content, Location(file.name))
    return found


def _between(old: Json, new: Json, place: Location) -> Iterator[Change]:
    if _text(old) == _text(new):
        return
    if isinstance(old, list) and isinstance(new, list):
        if place.path[-1] in _SETS:
            before, after = ({_text(value): value for value in values} for values in (old, new))
            yield from (
                Change(str(place), f"removed {_brief(v)}")
                for t, v in before.items()
                if t not in after
            )
            yield from (
                Change(str(place), f"added {_brief(v)}")
                for t, v in after.items()
                if t not in before
            )
            return
        old, new = dict(enumerate(old)), dict(enumerate(new))
    if not (isinstance(old, dict) and isinstance(new, dict)):
        yield Change(str(place), f"changed from {_brief(old)} to {_brief(new)}")
        return
    for key in old | new:
        if key not in new:
            yield Change(str(place.at(key)), f"removed {_brief(old[key])}")
        elif key not in old:
            yield Change(str(place.at(key)), f"added {_brief(new[key])}")
        else:
            yield from _between(old[key], new[key], place.at(key))


def _text(value: Json) -> str:
    return json.dumps(value, sort_keys=True)


def _brief(value: Json) -> str:
    text = json.dumps(value, ensure_ascii=False)
    return text if len(text) <= _LONGEST_VALUE else f"{text[: _LONGEST_VALUE - 3]}..."
