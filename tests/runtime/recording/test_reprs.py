"""Capture shows no more than a value's repr would, and builds no more than it keeps."""

from collections import OrderedDict, namedtuple
from dataclasses import dataclass
from types import SimpleNamespace

import attrs
import pytest
from pydantic import BaseModel

from tests.samples import captured


def masking(base):
    return type("Masked", (base,), {"__repr__": lambda _: "***"})


@dataclass
class Login:
    word: str


@dataclass(repr=False)
class Hidden:
    word: str


class Account(BaseModel):
    word: str


class Selective(Account):
    def __repr_args__(self):
        return [("word", "***")]


@attrs.define
class Card:
    word: str = attrs.field(repr=lambda _: "***")


MASKED = [
    *(masking(base)(word="secret") for base in (Login, Account, dict, SimpleNamespace)),
    *(kind(word="secret") for kind in (Hidden, Selective, Card)),
    masking(str)("secret"),
    masking(list)(["secret"]),
]


@pytest.mark.parametrize("value", MASKED, ids=lambda value: type(value).__mro__[1].__name__)
def test_what_a_repr_hides_stays_hidden(value):
    assert "secret" not in str(captured({"in": [value]}))


@pytest.mark.parametrize("kind", [Login, Account, OrderedDict, SimpleNamespace])
def test_a_record_that_hides_nothing_is_an_object(kind):
    assert captured(kind(word="a")) == {"word": "a"}
    assert captured(namedtuple("Pair", "a b")(1, 2)) == {"value": [1, 2]}


def test_parts_beyond_the_limit_are_never_looked_at():
    shown = []

    class Leaf:
        def __repr__(self):
            shown.append(None)
            return "x" * 100_000

    node = Leaf()
    for _ in range(12):
        node = SimpleNamespace(left=node, right=node)
    for value in (node, {Leaf() for _ in range(4000)}, ValueError([Leaf()] * 4000)):
        shown.clear()
        captured(value)
        assert 0 < len(shown) < 50
