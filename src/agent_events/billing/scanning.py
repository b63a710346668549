"""Checks a usage event's line with one regular expression, and takes only the fields that are wanted.

A bill reads millions of lines, and this takes half the time of `loads`. It serves the lines that
are spelt as `dumps` writes them, and leaves every other line to `loads`.
"""

import re
from collections import namedtuple
from collections.abc import Callable
from datetime import datetime
from functools import lru_cache
from itertools import groupby
from operator import itemgetter
from typing import Any, TypeAlias
from zlib import crc32

import orjson

from agent_events.billing.spelling import Spelling, spelling_of
from agent_events.exact import Model
from agent_events.runtime.sdk import Sdk


class ScannedEvent(tuple[Any, ...]):
    """A named tuple of some fields of an event, which a bill reads as it reads the event itself.

    Its last item is a checksum of all but the event's times, whatever the order of a map's keys.
    """

    __slots__ = ()


Scan: TypeAlias = Callable[[bytes], ScannedEvent | None]


@lru_cache(maxsize=64)
def scanner_of(sdk: Sdk, wanted: frozenset[str] = frozenset()) -> Scan:
    """A function that gives the `wanted` fields of a line, or None if only `loads` can judge it."""
    variants = [_Variant(m, wanted) for m in sdk.current("usage").classes if _spellings_of(m)]

    def scan(line: bytes) -> ScannedEvent | None:
        for variant in variants:
            if match := variant.match_whole(line):
                groups = match.groups(b"null")
                values = orjson.loads(b"[%b]" % b",".join(variant.values_in(groups)))
                maps = orjson.dumps(variant.maps_in(values), None, orjson.OPT_SORT_KEYS)
                for index in variant.times:
                    values[index] = values[index] and datetime.fromisoformat(values[index])
                values.append(crc32(maps, crc32(b"".join(variant.runs_in(groups)))))
                return tuple.__new__(variant.row_class, values)
        return None

    return scan


class _Variant:
    """The expression for one class of events, and what its groups hold.

    There is a group for each map, for each wanted field, and for each run of members between the
    maps and the times. The runs and the maps make the checksum.
    """

    def __init__(self, model: type[Model], wanted: frozenset[str]) -> None:
        spellings, layout = _spellings_of(model), model.__layout__
        optional = {*layout.omitted_when_none, *layout.written_when_given}
        taken = [name for name in spellings if name in wanted or spellings[name].sort == "map"]

        def member(name: str) -> str:
            comma = "" if name == next(iter(spellings)) else ","
            group = f"?P<{name}>" if name in taken else "?:"
            pattern = f'{comma}"{name}":({group}{spellings[name].pattern})'
            return f"(?:{pattern})?" if comma and name in optional else pattern

        parts = groupby(spellings, lambda name: spellings[name].sort not in ("map", "time"))
        members = "".join(
            f"({'' if is_run else '?:'}{''.join(map(member, names))})" for is_run, names in parts
        )
        whole = re.compile(rf"\{{{members}\}}".encode())
        of_values = [whole.groupindex[name] - 1 for name in taken]

        self.match_whole = whole.fullmatch
        self.values_in = _items_at(of_values)
        self.runs_in = _items_at([n for n in range(whole.groups) if n not in of_values])
        self.maps_in = _items_at(
            [n for n, name in enumerate(taken) if spellings[name].sort == "map"]
        )
        self.times = [n for n, name in enumerate(taken) if spellings[name].sort == "time"]
        bases = namedtuple(model.__name__, taken), ScannedEvent
        declared = {"__slots__": (), "__pydantic_fields__": model.__pydantic_fields__}
        self.row_class: type[ScannedEvent] = type(model.__name__, bases, declared)


def _spellings_of(model: type[Model]) -> dict[str, Spelling]:
    """That of each field, or none if the model does more than check each field on its own."""
    layout, schema = model.__layout__, dict[str, Any](model.__pydantic_core_schema__)
    if schema["type"] != "model" or schema["schema"]["type"] != "model-fields":
        return {}
    has_defaults = any(default is not None for default in layout.written_when_given.values())
    if "post_init" in schema or layout.renames or layout.renamed or has_defaults:
        return {}
    fields = schema["schema"]["fields"]
    if not "".join(fields).isascii():
        return {}
    return {name: spelling_of(fields[name]["schema"]) for name in layout.wire_names}


def _items_at(indexes: list[int]) -> Callable[[Any], Any]:
    """Like `itemgetter`, but it gives a sequence however few the indexes are."""
    return itemgetter(*indexes) if len(indexes) > 1 else lambda items: [items[n] for n in indexes]
