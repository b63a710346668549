"""Strings and numbers at the edges of some schemas' limits."""

import math
import re
import warnings
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import pairwise
from random import Random

from rstr.xeger import Xeger

from ..schema import Json, Schema

_LONGEST = 100_000
_BY_FORMAT = {
    "date": ["2026-01-31"],
    "date-time": ["2026-01-31T12:00:00Z", "2026-01-31T12:00:00.5+01:00"],
    "duration": ["P1D"],
    "time": ["12:00:00Z"],
    "uuid": ["00000000-0000-4000-8000-000000000000"],
    "ipv4": ["192.0.2.1"],
    "ipv6": ["2001:db8::1"],
    "json-pointer": ["/a"],
    "relative-json-pointer": ["0/a"],
    **{name: ["a@example.com"] for name in ("email", "idn-email")},
    **{name: ["https://example.com/a"] for name in ("uri", "iri")},
}
_ANY_TEXT = ("a", "", "A", "0", "a b", "-", "_", ".", "é", "\n", "(%", "a.b", "a/b")


def limits(nodes: Sequence[Schema], *keywords: str) -> list[Json]:
    return [node.limits[key] for node in nodes for key in keywords if key in node.limits]


def listed(nodes: Sequence[Schema]) -> list[Json]:
    return [
        *(value for values in limits(nodes, "enum") for value in values),
        *limits(nodes, "const"),
    ]


def counts(nodes: Sequence[Schema], *keywords: str) -> list[int]:
    """Each limit and its neighbours, as far as an example can be that long."""
    near = {limit + step for limit in limits(nodes, *keywords) for step in (-1, 0, 1)}
    return sorted(count for count in near if 0 <= count <= _LONGEST)


def strings(nodes: Sequence[Schema]) -> Iterator[str]:
    fitting = [text for name in limits(nodes, "format") for text in _BY_FORMAT.get(name, ())]
    seeds = [*fitting, "a", *(t for pattern in limits(nodes, "pattern") for t in matching(pattern))]
    yield from [*seeds, *_ANY_TEXT]
    for length in counts(nodes, "minLength", "maxLength"):
        for seed in filter(None, seeds):
            yield seed[:length].ljust(length, seed[-1])
            yield seed[:length].rjust(length, seed[0])


def numbers(nodes: Sequence[Schema]) -> Iterator[float]:
    yield from (0, 1, -1, 2, 3, 0.5, 1.0)
    steps = limits(nodes, "multipleOf")
    bounds = sorted(limits(nodes, "minimum", "exclusiveMinimum", "maximum", "exclusiveMaximum"))
    yield from steps
    with suppress(OverflowError):  # a limit beyond any float
        for bound in bounds:
            yield from (
                bound,
                math.floor(bound) + 1,
                math.ceil(bound) - 1,
                bound + 0.5,
                bound - 0.5,
            )
            yield from ((bound // step + n) * step for step in steps for n in (-1, 0, 1))
        yield from ((low + high) / 2 for low, high in pairwise(bounds))


def matching(pattern: str) -> list[str]:
    """A few texts that should match, the shortest first. A validator has the last word."""
    maker, texts = Xeger(Random(0), star_plus_limit=20), []
    # rstr reads Python's dialect, and only the common part of it.
    with suppress(re.error, LookupError, ValueError), warnings.catch_warnings(action="ignore"):
        texts += [maker.xeger(pattern) for _ in range(8)]
    return sorted((text for text in texts if text.isprintable() or text.isascii()), key=len)
