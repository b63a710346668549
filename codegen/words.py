"""Turns a schema's keys and titles into the words of Python names."""

import re
import unicodedata
from itertools import groupby

from datamodel_code_generator.reference import get_singular_name

_MOST_WORDS_IN_A_NAME = 4
_WORD = re.compile(r"[A-Z][A-Z0-9]*(?![^\WA-Z_])|[A-Z]?[^\WA-Z_]+")


def snake_case(text: str) -> str:
    return unicodedata.normalize("NFKC", "_".join(words(text)))


def pascal_case(text: str) -> str:
    return unicodedata.normalize("NFKC", "".join(word.capitalize() for word in words(text)))


def type_name(authors_name: str) -> str:
    """A definition's own name if Python can use it for a class, and otherwise the nearest."""
    name = unicodedata.normalize("NFKC", authors_name)
    is_usable = name.isidentifier() and name[0].isalpha() and not name[0].islower()
    return name if is_usable else pascal_case(name)


def in_ascii(name: str) -> str:
    return unicodedata.normalize("NFKD", name).encode("ascii", "ignore").decode()


def is_name_like(title: str) -> bool:
    """A longer title is a sentence."""
    return 0 < len(words(title)) <= _MOST_WORDS_IN_A_NAME


def item_name(name: str) -> str:
    """What to call one member of the collection `name`."""
    *first, last = words(name) or [""]
    is_plural = last.isalpha() and not last.endswith(("ss", "us", "is", "data"))
    singular = get_singular_name(last, suffix="") if is_plural else last
    return f"{name}Item" if singular == last else pascal_case("_".join([*first, singular]))


def words(text: str) -> list[str]:
    runs = groupby(unicodedata.normalize("NFKC", text), key=lambda c: f"a{c}".isidentifier())
    kept = " ".join("".join(run) for is_part, run in runs if is_part)
    return [word.lower() for word in _WORD.findall(kept)]
