"""Finds the events that are about a call which has been counted already.

Two events are about one call if they have the same `event_id`, or the same counts and the same
unique `provider_request_id`. A log may hold many millions, so only hashes of them are kept.
"""

from collections.abc import Callable, Mapping
from contextlib import suppress
from enum import Enum
from functools import cache
from operator import attrgetter, itemgetter
from struct import Struct
from typing import TypeAlias
from zlib import crc32

import orjson
from pydantic import AwareDatetime
from pydantic_core import to_jsonable_python

from agent_events.billing.scanning import scanner_of
from agent_events.exact import Model
from agent_events.exact.keys import mentions
from agent_events.runtime.codec import dumps, upgrade
from agent_events.runtime.errors import InvalidEventError
from agent_events.runtime.marks import UNATTRIBUTED
from agent_events.runtime.request_ids import is_unique
from agent_events.runtime.sdk import home_of
from agent_events.runtime.shapes import UsageShape

Fingerprint: TypeAlias = tuple[str, str | None, str, str, int | None, int | None]
"""The fields of an event that tell which call it is about, and whose it is."""

FINGERPRINT_FIELDS = (
    *("event_id", "provider_request_id", "workspace_id"),
    *("usage_status", "input_tokens", "output_tokens"),
)
fingerprint_of: Callable[[UsageShape], Fingerprint] = attrgetter(*FINGERPRINT_FIELDS)

_Pair: TypeAlias = tuple[int, ...]
_BUCKETS = 2**16
_ENTRY = Struct("qqqq")
_pack = _ENTRY.pack


class Verdict(Enum):
    SHARES_REQUEST_ID = "new, though an earlier event has its provider_request_id"
    REPEAT = "a repeat"
    OTHER_CONTENTS = "an earlier, different event has this event_id"
    OTHER_TENANT = "an earlier event bills its provider_request_id to another workspace"


def checksum_of(event: Model) -> int:
    """Of all but the times. It is the scanner's if it can be, since copies may be spelt apart."""
    if home := home_of(type(event)):
        if not home.version.is_current:
            with suppress(InvalidEventError):  # so that an upgraded copy is a plain repeat
                event = upgrade(home.sdk, event)
        with suppress(InvalidEventError):  # a program's subclass may not be written
            if scanned := scanner_of(home.sdk)(dumps(event)):
                return int(scanned[-1])
    contents = _all_but_times(event.__class__)(event.__dict__)
    return crc32(orjson.dumps(contents, to_jsonable_python, orjson.OPT_SORT_KEYS))


class Repeats:
    """The events and the requests that have been seen so far."""

    def __init__(self) -> None:
        self._events, self._requests = _PackedTable(), _PackedTable()

    def judge(self, events: Mapping[int, tuple[Fingerprint, int]]) -> dict[int, Verdict]:
        """A verdict on each event that has an id in common with an earlier one.

        `events` are their fingerprints and checksums, and the verdicts have the same keys.
        """
        verdicts, add_event, add_request = {}, self._events.add, self._requests.add
        for index, (fingerprint, checksum) in events.items():
            event_id, request_id, workspace, status, inputs, outputs = fingerprint
            if earlier := add_event(event_id, checksum, 0):
                verdicts[index] = (
                    Verdict.REPEAT if earlier[0] == checksum else Verdict.OTHER_CONTENTS
                )
            elif request_id:
                # An unknown call does not repeat one with counts. No id holds a control character.
                key = f"\t{request_id}" if status == "unknown" else request_id
                counts, tenant = hash((inputs, outputs)), hash(workspace)
                earlier = add_request(key, counts, tenant)
                if earlier and (verdict := self._judge_request(key, counts, tenant, earlier)):
                    verdicts[index] = verdict
        return verdicts

    def _judge_request(self, key: str, counts: int, tenant: int, first: _Pair) -> Verdict | None:
        """`first` has the hashes of the counts and the tenant that the request was first seen with."""
        if not is_unique(key.removeprefix("\t")):
            return None if key.startswith("\t") else Verdict.SHARES_REQUEST_ID
        same = (
            first if first[0] == counts else self._requests.add(f"{key}\n{counts}", counts, tenant)
        )
        if same is None:
            return Verdict.SHARES_REQUEST_ID
        tenants = {same[1], tenant} - {hash(UNATTRIBUTED)}
        return Verdict.OTHER_TENANT if len(tenants) > 1 else Verdict.REPEAT


class _PackedTable:
    """Keeps two numbers for each id in 32 bytes, where a `dict` would take about 200.

    An id is known by two 64-bit hashes, since one alone could collide in a large log.
    """

    def __init__(self) -> None:
        self._buckets = [b""] * _BUCKETS

    def add(self, identifier: str, first: int, second: int) -> _Pair | None:
        """Return the numbers that this id has already, or else keep these."""
        key = hash(identifier)
        index, entry = key % _BUCKETS, _pack(key, hash(identifier + "\0"), first, second)
        bucket = self._buckets[index]
        if not bucket or (start := bucket.find(entry[:16])) < 0:
            self._buckets[index] = bucket + entry
            return None
        return _ENTRY.unpack_from(bucket, start)[2:]


@cache
def _all_but_times(model: type[Model]) -> Callable[[dict[str, object]], object]:
    declared = model.__pydantic_fields__.items()
    return itemgetter(
        *(name for name, field in declared if not mentions(field.annotation, AwareDatetime))
    )
