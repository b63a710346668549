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
    """In ASCII, without accents."""
    plain = unicodedata.normalize("NFKD", text).encode("ascii", "ignore").decode()
    return "".join(word.capitalize() for word in words(plain))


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
