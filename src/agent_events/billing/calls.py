"""The stream of calls that the summary and the export both read, so that they always agree.

A chunk of a log is loaded, selected and priced on its own, perhaps in another process. Then this
process drops the repeats, in the order of the log.
"""

from collections import Counter
from collections.abc import Callable, Generator, Iterable, Iterator
from contextlib import closing
from dataclasses import dataclass, field
from decimal import Decimal
from functools import cache, partial
from typing import Any, Generic, NamedTuple, Protocol, TypeAlias, TypeVar, cast

from agent_events.billing import parallel
from agent_events.billing.chunks import Chunk, Record
from agent_events.billing.rates import Basis, Rates, checked_rates
from agent_events.billing.repeats import Fingerprint, Repeats, Verdict, fingerprint_of
from agent_events.billing.selection import Selection
from agent_events.runtime.codec import loads
from agent_events.runtime.errors import InvalidEventError, invalid
from agent_events.runtime.extras import needs_extra
from agent_events.runtime.sdk import Sdk
from agent_events.runtime.shapes import UsageShape

PricedCall: TypeAlias = tuple[UsageShape, Decimal | None]
_Rows = TypeVar("_Rows")
MakeRows: TypeAlias = Callable[[Iterable[PricedCall]], _Rows]


class Listener(Protocol):
    """Hears of each chunk and of what is wrong in it, in the order of the logs."""

    def invalid(self, chunk: Chunk, error: InvalidEventError) -> None: ...

    def conflict(self, chunk: Chunk, line: int, event: UsageShape, reason: str) -> None: ...

    def finished(self, chunk: Chunk) -> None: ...


class Callbacks(NamedTuple):
    """The `Listener` of a program's own functions. What has no function raises."""

    on_invalid: Callable[[InvalidEventError], object] | None
    on_conflict: Callable[[UsageShape], object] | None

    def invalid(self, chunk: Chunk, error: InvalidEventError) -> None:
        error.file = chunk.file
        if self.on_invalid is None:
            raise error
        self.on_invalid(error)

    def conflict(self, chunk: Chunk, line: int, event: UsageShape, reason: str) -> None:
        if self.on_conflict is None:
            error = invalid(f"{event.event_id!r} is in conflict: {reason}", "event_id")
            error.file, error.line = chunk.file, line
            raise error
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
    missing_rates: dict[str, set[str]] = field(default_factory=dict)
    """For each of your own rates that left a call unpriced, the keys to add to it."""

    def add_price(self, unpriced_model: str | None, basis: Basis | None, calls: int = 1) -> None:
        if unpriced_model is not None:
            self.unpriced_models[unpriced_model] += calls
        if basis is None:
            return
        if basis.missing_key:
            self.missing_rates.setdefault(basis.name, set()).add(basis.missing_key)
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

    def pricing(self) -> Callable[[UsageShape], tuple[Decimal | None, Basis | None]]:
        if not self.has_cost:
            return lambda event: (None, None)
        with needs_extra("prices"):
            from agent_events.billing.pricing import Pricer

        return Pricer(self.rates).price


_PriceNote: TypeAlias = tuple[str | None, Basis | None]
"""The arguments of `Notes.add_price`."""
_NOTHING_TO_NOTE: _PriceNote = (None, None)

_Finding: TypeAlias = tuple[int, Fingerprint | InvalidEventError, _PriceNote | None]
"""A record's index in its chunk; its fingerprint or its error; and, if it is selected, its note."""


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
    repeats = Repeats()
    with closing(batches):
        for chunk, batch in batches:
            yield batch.rows, _first_copies(query, chunk, batch, repeats, listener, notes)
            listener.finished(chunk)


def _read_chunk(query: Query, make_rows: MakeRows[_Rows], chunk: Chunk) -> _Batch[_Rows]:
    findings: list[_Finding] = []
    return _Batch(findings, make_rows(_selected_calls(query, chunk, findings)))


def _selected_calls(query: Query, chunk: Chunk, findings: list[_Finding]) -> Iterator[PricedCall]:
    """Events are given out one by one: a list of them would keep the garbage collector busy."""
    selection, price = query.selection, query.pricing() if query.has_cost else None
    load, usage_classes = loader_of(selection.sdk), selection.sdk.classes_of("usage")
    for index, record in enumerate(chunk.records):
        event: Any = event_in(record, load)
        if not _is_among(event.__class__, usage_classes):
            if isinstance(event, InvalidEventError):
                findings.append((index, event, None))
            continue
        # Repeats outside the selection count too, or copies that straddle midnight are in two bills.
        if selection.is_partial and not selection.includes(event):
            findings.append((index, fingerprint_of(event), None))
            continue
        cost, note = None, _NOTHING_TO_NOTE
        if price:
            cost, basis = price(event)
            is_unpriced = cost is None and has_counts(event)
            note = event.upstream_model_id if is_unpriced else None, basis
        findings.append((index, fingerprint_of(event), note))
        yield event, cost


def has_counts(event: UsageShape) -> bool:
    """A status that a schema adds may lack them, as `unknown` does."""
    return event.input_tokens is not None and event.output_tokens is not None


def loader_of(sdk: Sdk) -> Callable[[bytes], object]:
    return partial(loads, sdk)


def event_in(record: Record, load: Callable[[bytes], object]) -> object:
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
    query: Query,
    chunk: Chunk,
    batch: _Batch[Any],
    repeats: Repeats,
    listener: Listener,
    notes: Notes,
) -> list[bool]:
    are_first, price_notes = [], []
    for index, found, note in batch.findings:
        if isinstance(found, InvalidEventError):
            listener.invalid(chunk, found)
            continue
        verdict = repeats.judge(found)
        if note:
            are_first.append(verdict.is_new)
        if not verdict.is_new:
            notes.repeats += 1
            if verdict is not Verdict.REPEAT:
                record = chunk.records[index]
                event = cast("UsageShape", event_in(record, loader_of(query.selection.sdk)))
                listener.conflict(chunk, record[0], event, verdict.value)
        elif note:
            price_notes.append(note)
            notes.shared_request_ids += verdict is Verdict.SHARES_REQUEST_ID
    for note, calls in Counter(price_notes).items():
        notes.add_price(*note, calls)
    return are_first


@cache
def _is_among(event_class: type, classes: tuple[type, ...]) -> bool:
    return issubclass(event_class, classes)
