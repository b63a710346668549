"""Chooses Python names that a person would, and that collide with nothing."""

import keyword
import re
from collections.abc import Iterable
from dataclasses import dataclass, replace
from itertools import chain, count
from typing import Self

from inflect import engine
from pydantic import BaseModel

from codegen.definitions import ANY_KEY

# A field named like a builtin type would hide it from the annotations below it.
_RESERVED_FIELDS = frozenset(
    {*keyword.kwlist, *dir(BaseModel), "self", "cls", "mro", "register"}
    | {"bool", "dict", "float", "int", "list", "str"}
)


@dataclass(frozen=True)
class Place:
    """Where a value stands in a document, and what its type would like to be called."""

    path: tuple[str, ...]
    name: str
    owner: str = ""
    reserved_name: str | None = None

    def member(self, key: str, owner: str) -> Self:
        return type(self)((*self.path, key), pascal_case(key), owner)

    def item(self) -> Self:
        *first, last = _words(self.name) or [""]
        singular = (
            last.isalpha()
            and not last.endswith(("ss", "us", "is"))
            and engine().singular_noun(last)
        )
        name = pascal_case("_".join([*first, singular])) if singular else f"{self.name}Item"
        return type(self)((*self.path, ANY_KEY), name, self.owner)

    def renamed(self, name: str) -> Self:
        return replace(self, name=name, reserved_name=None)


class TypeNames:
    """Hands out each class and alias name once."""

    def __init__(self, reserved: Iterable[str]) -> None:
        self._taken = {"False", "None", "True", *reserved}

    def claim(self, place: Place) -> str:
        qualified = place.owner + place.name
        candidates = chain([place.name, qualified], (f"{qualified}{n}" for n in count(2)))
        name = next(n for n in candidates if n[:1].isalpha() and n not in self._taken)
        self._taken.add(name)
        return name


def field_names(keys: Iterable[str], *, prefer_verbatim: bool) -> dict[str, str]:
    """Name each key of one object. Of keys that want one name, the first gets it.

    With `prefer_verbatim`, a key that is already spelt that way comes first.
    """
    names: dict[str, str] = {}
    for key in sorted(keys, key=lambda key: prefer_verbatim and snake_case(key) != key):
        name = snake_case(key)
        if not name[:1].isalpha():
            name = f"field_{name}"
        while name in _RESERVED_FIELDS or name in names.values():
            name += "_"
        names[key] = name
    return names


def snake_case(text: str) -> str:
    return "_".join(_words(text))


def pascal_case(text: str) -> str:
    return "".join(word.capitalize() for word in _words(text))


def _words(text: str) -> list[str]:
    words = re.findall(r"[A-Z][A-Z0-9]*(?![a-z])|[A-Z]?[a-z0-9]+", text)
    return [word.lower() for word in words]
