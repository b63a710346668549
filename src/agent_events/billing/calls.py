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
from itertools import compress
from typing import Any, NamedTuple, Protocol, TypeAlias, TypeVar

from agent_events.billing import parallel
from agent_events.billing.chunks import Chunk, Record
from agent_events.billing.fields import fields_of
from agent_events.billing.rates import Basis, Rates, checked_rates
from agent_events.billing.repeats import (
    FINGERPRINT_FIELDS,
    Fingerprint,
    Repeats,
    Verdict,
    checksum_of,
    fingerprint_of,
)
from agent_events.billing.scanning import scanner_of
from agent_events.billing.selection import Selection
from agent_events.runtime.codec import loads
from agent_events.runtime.errors import InvalidEventError, invalid
from agent_events.runtime.extras import needs_extra
from agent_events.runtime.sdk import Sdk
from agent_events.runtime.shapes import UsageShape

_OF_EVERY_CALL = (*FINGERPRINT_FIELDS, "input_token_details", "output_token_details")
_OF_A_PRICE = (
    *("provider_adapter", "provider_profile_id", "upstream_model_id", "model_alias"),
    "observed_at",
)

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
_CONFLICTS = (Verdict.OTHER_CONTENTS, Verdict.OTHER_TENANT)


class _Findings(NamedTuple):
    """What one chunk holds, by the index of each record."""

    errors: dict[int, InvalidEventError]
    fingerprints: dict[int, tuple[Fingerprint, int]]
    """Of each usage event, with its checksum. Those outside the selection count too, or copies that straddle midnight
    would be in two bills."""
    price_notes: dict[int, _PriceNote | None]
    """Of each selected call, repeats included."""


def read_calls(
    chunks: Iterable[Chunk],
    query: Query,
    fields: Iterable[str],
    make_rows: MakeRows[_Rows],
    listener: Listener,
    notes: Notes,
    jobs: int = 1,
) -> Generator[tuple[_Rows, list[bool]], None, None]:
    """The rows of each chunk, and for each row whether it is the first copy of its event.

    `fields` are those that `make_rows` reads, beside the counts. A call may lack the others.
    """
    notes.unused_rates = list(query.rates or ())
    query.pricing()  # so that forked workers share the price data, and a missing extra fails here
    names = [*fields, *query.selection.fields, *_OF_EVERY_CALL, *_OF_A_PRICE * query.has_cost]
    wanted = fields_of(query.selection.sdk).sources_of(names)
    batches = parallel.in_order(partial(_read_chunk, query, wanted, make_rows), chunks, jobs)
    repeats = Repeats()
    with closing(batches):
        for chunk, (findings, rows) in batches:
            verdicts = repeats.judge(findings.fingerprints)
            _report_faults(query.selection.sdk, chunk, findings, verdicts, listener)
            yield rows, _first_copies(findings, verdicts, notes)
            listener.finished(chunk)


def _read_chunk(
    query: Query, wanted: frozenset[str], make_rows: MakeRows[_Rows], chunk: Chunk
) -> tuple[_Findings, _Rows]:
    findings = _Findings({}, {}, {})
    return findings, make_rows(_selected_calls(query, wanted, chunk, findings))


def _selected_calls(
    query: Query, wanted: frozenset[str], chunk: Chunk, findings: _Findings
) -> Iterator[PricedCall]:
    """Events are given out one by one: a list of them would keep the garbage collector busy."""
    selection, price = query.selection, query.pricing() if query.has_cost else None
    scan, load = scanner_of(selection.sdk, wanted), partial(loads, selection.sdk)
    usage_classes = selection.sdk.classes_of("usage")
    errors, fingerprints, price_notes = findings
    for index, (line, content) in enumerate(chunk.records):
        event: Any = type(content) is bytes and scan(content)
        if event:
            checksum = event[-1]
        else:
            event = event_in((line, content), load)
            if isinstance(event, InvalidEventError):
                errors[index] = event
            if not _is_among(event.__class__, usage_classes):
                continue
            checksum = checksum_of(event)
        fingerprints[index] = fingerprint_of(event), checksum
        if selection.is_partial and not selection.includes(event):
            continue
        cost = price_notes[index] = None
        if price:
            cost, basis = price(event)
            if cost is None and has_counts(event):
                price_notes[index] = event.upstream_model_id, basis
            elif basis:
                price_notes[index] = None, basis
        yield event, cost


def has_counts(event: UsageShape) -> bool:
    """A status that a schema adds may lack them, as `unknown` does."""
    return event.input_tokens is not None and event.output_tokens is not None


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


def _report_faults(
    sdk: Sdk, chunk: Chunk, findings: _Findings, verdicts: dict[int, Verdict], listener: Listener
) -> None:
    conflicts = [index for index, verdict in verdicts.items() if verdict in _CONFLICTS]
    for index in sorted([*findings.errors, *conflicts]):
        if index in findings.errors:
            listener.invalid(chunk, findings.errors[index])
        else:
            event: Any = event_in(chunk.records[index], partial(loads, sdk))
            listener.conflict(chunk, chunk.records[index][0], event, verdicts[index].value)


def _first_copies(findings: _Findings, verdicts: dict[int, Verdict], notes: Notes) -> list[bool]:
    """Whether each selected call is counted. What the bill's reader should know goes in `notes`."""
    sharing = {index for index, verdict in verdicts.items() if verdict is Verdict.SHARES_REQUEST_ID}
    left_out = verdicts.keys() - sharing
    notes.repeats += len(left_out)
    notes.shared_request_ids += len(sharing & findings.price_notes.keys())
    are_first = [index not in left_out for index in findings.price_notes]
    for note, calls in Counter(
        filter(None, compress(findings.price_notes.values(), are_first))
    ).items():
        notes.add_price(*note, calls)
    return are_first


@cache
def _is_among(event_class: type, classes: tuple[type, ...]) -> bool:
    return issubclass(event_class, classes)
