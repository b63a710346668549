from dataclasses import dataclass, field
from datetime import date
from decimal import Decimal
from enum import Enum
from pathlib import PurePosixPath

import pytest
from hypothesis import example, given, strategies as st
from pydantic import BaseModel, SecretStr

from agent_events import AgentRecorder, dumps, loads
from agent_events.runtime.jsonl.records import MAX_EVENT_BYTES
from tests.samples import captured


def recorded(value):
    events = []
    with AgentRecorder(agent_id="a", sink=events.append).tool("t", arguments=value) as tool:
        tool.set_result(value)
    assert all(len(dumps(e)) < MAX_EVENT_BYTES and loads(dumps(e)) == e for e in events)
    return events[1].data.tool_info.result


class Login(BaseModel):
    user: str
    word: SecretStr


@dataclass
class Shelf:
    number: int
    key: str = field(repr=False)


class Broken(Exception):  # noqa: N818
    def __repr__(self):
        raise RuntimeError

    __str__ = __repr__


CYCLE = []
CYCLE.append(CYCLE)
SHARED = [1]
CONVERSIONS = [
    (None, None),
    ((1, 2.5, True), [1, 2.5, True]),
    ({"b", "a"}, ["a", "b"]),
    (PurePosixPath("a/b"), "a/b"),
    (b"caf\xc3\xa9\xff", "café\\xff"),
    ("\ud800", "\\ud800"),
    (float("nan"), "nan"),
    (2**70, str(2**70)),
    (10**5000, "<unreadable int>"),
    (Decimal("1.10"), "1.10"),
    (date(2026, 5, 17), "2026-05-17"),
    (Enum("Colour", {"RED": "red"}).RED, "red"),
    ({1: "a", "1": "b", "\ud800": "c"}, {"1": "a", "1_": "b", "\\ud800": "c"}),
    (Login(user="u", word="p"), {"user": "u", "word": "SecretStr('**********')"}),
    (Shelf(12, "secret"), {"number": 12}),
    (Broken(), "<unreadable Broken>"),
    (CYCLE, ["<cycle>"]),
    ([SHARED, SHARED], [[1], [1]]),
]


@pytest.mark.parametrize(("value", "expected"), CONVERSIONS, ids=map(str, range(len(CONVERSIONS))))
def test_any_value_becomes_json(value, expected):
    assert recorded(value) == (expected if isinstance(expected, dict) else {"value": expected})


@given(
    st.recursive(
        st.none() | st.booleans() | st.integers() | st.floats() | st.text(st.characters()),
        lambda inner: st.lists(inner) | st.dictionaries(st.text() | st.integers(), inner),
    )
)
def test_plain_containers_are_captured_like_any_others(value):
    # A tuple around it takes the value down the general path.
    assert repr(captured([value])) == repr(captured((value,)))


NEAR_SECRETS = st.sampled_from(
    [
        *("author", "max_tokens", "name", "key", "value", "https://example.com/a", "hunter2"),
        *("password", "X-Api-Key", "--token", "Bearer a1b2c3d4e5", "secret=hunter2"),
    ]
)


@given(
    st.recursive(
        NEAR_SECRETS,
        lambda inner: st.lists(inner, max_size=3) | st.dictionaries(NEAR_SECRETS, inner),
        max_leaves=4,
    )
)
@example(["password", "hunter2"])
@example(["run", "--token", "hunter2"])
@example({"name": "X-Api-Key", "value": "hunter2"})
@example({"author": "secret=hunter2"})
def test_plain_containers_are_masked_like_any_others(value):
    assert captured([value]) == captured((value,))


def test_an_iterator_is_not_consumed():
    numbers = iter([1, 2])
    recorded(numbers)
    assert list(numbers) == [1, 2]


def test_a_value_is_a_snapshot(events):
    books = {"titles": ["Tehanu"]}
    with AgentRecorder(agent_id="a", sink=events.append).tool("t", arguments=books) as tool:
        tool.set_result(books)
        books["titles"].clear()
    assert events[0].data.tool_info.arguments == events[1].data.tool_info.result != books


def nested(depth, width):
    value = []
    for _ in range(depth):
        value = [value] * width
    return value


OVERSIZED = {
    "text": lambda: "x" * 20_000_000,
    "escapes": lambda: "\0" * 5_000_000,
    "bytes": lambda: b"\xff" * 5_000_000,
    "key": lambda: {"k" * 20_000_000: 1},
    "items": lambda: ["x" * 100] * 200_000,
    "depth": lambda: nested(5000, 1),
    "shared branches": lambda: nested(60, 2),
}


@pytest.mark.parametrize("name", OVERSIZED)
def test_an_oversized_value_is_cut_visibly(name):
    assert "<truncated>" in str(recorded(OVERSIZED[name]()))


def test_an_unprintable_exception_passes_through(events):
    with pytest.raises(Broken), AgentRecorder(agent_id="a", sink=events.append).tool("t"):
        raise Broken
    assert events[1].data.tool_info.error == {"name": "Broken", "message": "<unprintable>"}
