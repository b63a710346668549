"""Finds the events that are about a call which has been counted already.

Two events are about one call if they have the same `event_id`, or the same counts and the same
unique `provider_request_id`. A log may hold many millions, so only digests of them are kept.
"""

import zlib
from collections import defaultdict
from collections.abc import Callable
from contextlib import suppress
from enum import Enum
from functools import cache
from hashlib import blake2b
from operator import itemgetter
from typing import Any, TypeAlias

import orjson
from pydantic import AwareDatetime
from pydantic_core import to_jsonable_python

from agent_events.exact import Model
from agent_events.exact.keys import mentions
from agent_events.runtime.codec import upgrade
from agent_events.runtime.errors import InvalidEventError
from agent_events.runtime.marks import UNATTRIBUTED
from agent_events.runtime.request_ids import is_unique
from agent_events.runtime.sdk import home_of
from agent_events.runtime.shapes import UsageShape

Fingerprint: TypeAlias = tuple[bytes, bytes | None]
"""The entries of an event's own id and of its request's. They are the same in any process.

An entry is the digest of an id, followed by checksums of what two copies must agree on.
"""

_DIGEST_BYTES = 12  # two of a billion ids share a digest with a chance of 1 in 10**11
_COUNTS = slice(_DIGEST_BYTES, _DIGEST_BYTES + 4)
_TENANT = slice(_COUNTS.stop, None)
_NO_TENANT = bytes(2)

_new_hasher = blake2b(digest_size=_DIGEST_BYTES).copy  # copying one is faster than making one


class Verdict(Enum):
    NEW = "new"
    SHARES_REQUEST_ID = "new, though an earlier event has its provider_request_id"
    REPEAT = "a repeat"
    OTHER_CONTENTS = "an earlier, different event has this event_id"
    OTHER_TENANT = "an earlier event bills its provider_request_id to another workspace"

    def __init__(self, meaning: str) -> None:
        self.is_new = meaning.startswith("new")


def fingerprint_of(event: UsageShape) -> Fingerprint:
    compared: Any = event
    if (home := home_of(event.__class__)) and not home.version.is_current:
        with suppress(InvalidEventError):  # so that an upgraded copy is a plain repeat
            compared = upgrade(home.sdk, compared)
    contents = _all_but_times(compared.__class__)(compared.__dict__)
    checksum = zlib.crc32(orjson.dumps(contents, to_jsonable_python, orjson.OPT_SORT_KEYS))
    return _digest(event.event_id) + checksum.to_bytes(4), _request_entry(event)


class Repeats:
    """The entries so far. They are packed into buckets, since a `set` takes six times the memory."""

    def __init__(self) -> None:
        self._buckets = defaultdict[int, bytearray](bytearray)

    def judge(self, fingerprint: Fingerprint) -> Verdict:
        event, request = fingerprint
        if earlier := self._add(event):
            return Verdict.REPEAT if earlier == event else Verdict.OTHER_CONTENTS
        if request is None or not (earlier := self._add(request)):
            return Verdict.NEW
        if earlier[_COUNTS] != request[_COUNTS]:
            with_counts = _digest(request[: _COUNTS.stop].hex()) + request[_DIGEST_BYTES:]
            earlier = self._add(with_counts)
        if not (earlier and request[_COUNTS]):
            return Verdict.SHARES_REQUEST_ID
        tenants = {earlier[_TENANT], request[_TENANT]} - {_NO_TENANT}
        return Verdict.OTHER_TENANT if len(tenants) > 1 else Verdict.REPEAT

    def _add(self, new: bytes) -> bytes | None:
        """Return the earlier entry of the same id, or else keep this one."""
        bucket = self._buckets[new[0] << 6 | new[1] >> 2]  # the first 14 bits choose it
        if (start := bucket.find(new[:_DIGEST_BYTES])) >= 0:
            return bytes(bucket[start : start + len(new)])
        bucket += new
        return None


def _request_entry(event: UsageShape) -> bytes | None:
    """An id that is not unique has no checksums, since it proves nothing."""
    if not (request_id := event.provider_request_id):
        return None
    has_counts = event.usage_status != "unknown"
    # No id holds a control character, so these keep the three sorts of id apart.
    name = ("\n" if has_counts else "\t") + request_id
    if not is_unique(request_id):
        return _digest(name) if has_counts else None
    counts = zlib.crc32(f"{event.input_tokens} {event.output_tokens}".encode())
    tenant = event.workspace_id
    payer = 0 if tenant == UNATTRIBUTED else zlib.crc32(tenant.encode()) % 0xFFFF + 1
    return _digest(name) + counts.to_bytes(4) + payer.to_bytes(2)


def _digest(identifier: str) -> bytes:
    hasher = _new_hasher()
    hasher.update(identifier.encode())
    return hasher.digest()


@cache
def _all_but_times(model: type[Model]) -> Callable[[dict[str, object]], object]:
    declared = model.__pydantic_fields__.items()
    return itemgetter(
        *(name for name, field in declared if not mentions(field.annotation, AwareDatetime))
    )
