"""The stream of calls that the summary and the export both read, so that they always agree.

A chunk of a log is loaded, selected and priced on its own, perhaps in another process. Then this
process drops the repeats, in the order of the log.
"""

import zlib
from collections import Counter
from collections.abc import Callable, Generator, Iterable, Iterator
from contextlib import closing, suppress
from dataclasses import dataclass, field
from datetime import datetime
from decimal import Decimal
from functools import cache, partial
from itertools import islice
from operator import itemgetter
from typing import Any, Generic, NamedTuple, Protocol, TypeAlias, TypeVar, cast

import orjson
from pydantic_core import to_jsonable_python

from agent_events.billing import parallel
from agent_events.billing.chunks import Chunk, Record
from agent_events.billing.rates import Basis, Rates, checked_rates
from agent_events.billing.repeats import SeenIds, entry
from agent_events.billing.selection import Selection
from agent_events.codec import loads, upgrade
from agent_events.codec.kinds import classes_of
from agent_events.errors import InvalidEventError
from agent_events.exact import Model
from agent_events.exact.keys import mentions
from agent_events.models.events import USAGE_UNION, AnyUsageEvent

PricedCall: TypeAlias = tuple[AnyUsageEvent, Decimal | None]
_Rows = TypeVar("_Rows")
MakeRows: TypeAlias = Callable[[Iterable[PricedCall]], _Rows]
_CHUNKS_FOR_EACH_RECALL = 64
_CURRENT_CLASSES = frozenset(USAGE_UNION.__members__.values())


class Listener(Protocol):
    """Hears of each chunk and of what is wrong in it, in the order of the logs."""

    def invalid(self, chunk: Chunk, error: InvalidEventError) -> None: ...

    def conflict(self, chunk: Chunk, event: AnyUsageEvent) -> None: ...

    def finished(self, chunk: Chunk) -> None: ...


class Callbacks(NamedTuple):
    """The `Listener` of a program's own functions. Without `on_invalid`, a bad event raises."""

    on_invalid: Callable[[InvalidEventError], object] | None
    on_conflict: Callable[[AnyUsageEvent], object] | None

    def invalid(self, chunk: Chunk, error: InvalidEventError) -> None:
        error.file = chunk.file
        if self.on_invalid is None:
            raise error
        self.on_invalid(error)

    def conflict(self, chunk: Chunk, event: AnyUsageEvent) -> None:
        if self.on_conflict:
            self.on_conflict(event)

    def finished(self, chunk: Chunk) -> None:
        if chunk.failure:
            raise chunk.failure


@dataclass(kw_only=True)
class Notes:
    """What the reader of a bill should know beside its figures."""

    repeats: int = 0
    shared_request_ids: int = 0
    """Counted events with the `provider_request_id` of an earlier one, and so perhaps billed twice."""
    unpriced_models: Counter[str] = field(default_factory=Counter)
    """Their calls, by `upstream_model_id`."""
    models_without_vendor: set[str] = field(default_factory=set)
    """The unpriced models whose vendor is not known."""
    list_priced_calls: int = 0
    """Calls whose vendor is not known, and which took the list price of the model's maker."""
    unused_rates: list[str] = field(default_factory=list)
    """The names of your own rates that matched no call."""

    def add_price(self, unpriced_model: str | None, basis: Basis | None, calls: int = 1) -> None:
        if unpriced_model is not None:
            self.unpriced_models[unpriced_model] += calls
        if basis is None:
            return
        if basis.sort == "no vendor":
            self.models_without_vendor.add(basis.name)
        elif basis.sort == "list price":
            self.list_priced_calls += calls if unpriced_model is None else 0
        elif basis.name in self.unused_rates:
            self.unused_rates.remove(basis.name)


@dataclass(frozen=True)
class Query:
    """Which calls a report is about, and how they are priced."""

    selection: Selection
    has_cost: bool = False
    rates: Rates | None = None

    def __post_init__(self) -> None:
        for name, own in (self.rates or {}).items():
            checked_rates(name, own)

    def pricing(self) -> Callable[[AnyUsageEvent], tuple[Decimal | None, Basis | None]]:
        if not self.has_cost:
            return lambda event: (None, None)
        import agent_events.prices  # noqa: F401 (if the extra is missing, this names it)
        from agent_events.billing.pricing import Pricer

        return Pricer(self.rates).price


_PriceNote: TypeAlias = tuple[str | None, Basis | None]
"""The arguments of `Notes.add_price`."""
_NOTHING_TO_NOTE: _PriceNote = (None, None)

_Finding: TypeAlias = tuple[int, bytes | InvalidEventError, bytes | None, _PriceNote | None]
"""A record's index in its chunk, and its error or the entry of its event's id.

If the call is selected, the entry of its request id and the note on its price follow. A newline,
which no id can hold, keeps request ids apart from those of events.
"""


class _Batch(NamedTuple, Generic[_Rows]):
    """What one chunk holds. `rows` has one row for each selected call, repeats included."""

    findings: list[_Finding]
    rows: _Rows


def read_calls(
    chunks: Iterable[Chunk],
    query: Query,
    make_rows: MakeRows[_Rows],
    listener: Listener,
    notes: Notes,
    jobs: int = 1,
) -> Generator[tuple[_Rows, list[bool]], None, None]:
    """The rows of each chunk, and for each row whether it is the first copy of its event."""
    notes.unused_rates = list(query.rates or ())
    query.pricing()  # so that forked workers share the price data, and a missing extra fails here
    batches = parallel.in_order(partial(_read_chunk, query, make_rows), chunks, jobs)
    with closing(batches), SeenIds() as seen:
        while group := list(islice(batches, _CHUNKS_FOR_EACH_RECALL if seen.is_on_disk else 1)):
            if seen.is_on_disk:
                seen.recall(each for _, batch in group for each in _entries(batch))
            for chunk, batch in group:
                yield batch.rows, _first_copies(chunk, batch, seen, listener, notes)
                listener.finished(chunk)
            del group
            seen.make_room()


def _read_chunk(query: Query, make_rows: MakeRows[_Rows], chunk: Chunk) -> _Batch[_Rows]:
    findings: list[_Finding] = []
    return _Batch(findings, make_rows(_selected_calls(query, chunk, findings)))


def _selected_calls(query: Query, chunk: Chunk, findings: list[_Finding]) -> Iterator[PricedCall]:
    """Events are given out one by one: a list of them would keep the garbage collector busy."""
    selection, price = query.selection, query.pricing() if query.has_cost else None
    for index, record in enumerate(chunk.records):
        event: Any = event_in(record)
        if (compared := _compared_fields(event.__class__)) is None:
            if isinstance(event, InvalidEventError):
                findings.append((index, event, None, None))
            continue
        is_current = event.__class__ in _CURRENT_CLASSES
        essence = compared(event.__dict__) if is_current else _essence_of_other_version(event)
        values = orjson.dumps(essence, to_jsonable_python, orjson.OPT_SORT_KEYS)
        own_entry = entry(event.event_id, zlib.crc32(values))
        # Repeats outside the selection count too, or copies that straddle midnight are in two bills.
        if selection.is_partial and not selection.includes(event):
            findings.append((index, own_entry, None, None))
            continue
        has_counts, cost, note = event.usage_status != "unknown", None, _NOTHING_TO_NOTE
        if price:
            cost, basis = price(event)
            note = event.upstream_model_id if has_counts and cost is None else None, basis
        request_id = has_counts and event.provider_request_id
        findings.append((index, own_entry, entry(f"\n{request_id}") if request_id else None, note))
        yield event, cost


def event_in(record: Record, load: Callable[[bytes], object] = loads) -> object:
    """The event of a record, or the error that says why it has none."""
    line, content = record
    try:
        found = load(content) if type(content) is bytes else content
    except InvalidEventError as error:
        found = error.with_traceback(None)
    if type(found) is InvalidEventError:
        found.line = line
    return found


def _first_copies(
    chunk: Chunk, batch: _Batch[Any], seen: SeenIds, listener: Listener, notes: Notes
) -> list[bool]:
    are_first, price_notes = [], []
    for index, found, request, note in batch.findings:
        if isinstance(found, InvalidEventError):
            listener.invalid(chunk, found)
            continue
        earlier = seen.add(found)
        if note:
            are_first.append(earlier is None)
        if earlier is not None:
            notes.repeats += 1
            if earlier != found:
                listener.conflict(chunk, cast("AnyUsageEvent", event_in(chunk.records[index])))
        elif note:
            price_notes.append(note)
            if request and seen.add(request):
                notes.shared_request_ids += 1
    for note, calls in Counter(price_notes).items():
        notes.add_price(*note, calls)
    return are_first


def _entries(batch: _Batch[Any]) -> Iterator[bytes]:
    for _, found, request, _ in batch.findings:
        if isinstance(found, bytes):
            yield found + (request or b"")


def _essence_of_other_version(event: AnyUsageEvent) -> object:
    """An old event is compared in its upgraded form, so that an upgraded copy is a plain repeat."""
    with suppress(InvalidEventError):
        event = upgrade(event)
    compared = _compared_fields(event.__class__)
    return compared and compared(event.__dict__)


@cache
def _compared_fields(model: type[Model]) -> Callable[[dict[str, object]], object] | None:
    """What two copies of a usage event agree on: all but their times. None for any other class."""
    if not issubclass(model, classes_of("usage")):
        return None
    declared = model.model_fields.items()
    return itemgetter(
        *(name for name, field in declared if not mentions(field.annotation, datetime))
    )
