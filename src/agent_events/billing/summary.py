"""Adds the stream of calls up, by groups."""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from contextlib import closing
from dataclasses import dataclass, field, fields
from datetime import date
from decimal import Decimal
from functools import partial, reduce
from itertools import compress
from typing import Any, TypeAlias

from pydantic_core import to_jsonable_python

from agent_events.billing.calls import (
    Callbacks,
    Listener,
    Notes,
    PricedCall,
    Query,
    read_calls,
)
from agent_events.billing.chunks import Chunk, LogPath, chunks_of
from agent_events.billing.fields import PERIODS, fields_of
from agent_events.billing.rates import EXACT, Rates
from agent_events.billing.selection import Selection
from agent_events.exact import Model
from agent_events.runtime.errors import InvalidEventError
from agent_events.runtime.sdk import Sdk
from agent_events.runtime.shapes import UsageShape

_Key: TypeAlias = tuple[object, ...]
_Counts: TypeAlias = tuple[int, int, int, int, int]
_Row: TypeAlias = tuple[_Key, _Counts | None, Decimal | None]
"""A call's group, its counts and its cost."""


@dataclass(slots=True)
class Totals:
    """Tokens and cost are those of the calls that have them: unknown is not zero."""

    calls: int = 0
    unknown_calls: int = 0
    input_tokens: int = 0
    output_tokens: int = 0
    cache_read_tokens: int = 0
    cache_creation_tokens: int = 0
    reasoning_tokens: int = 0
    cost_usd: Decimal | None = None
    """None if no call is priced."""
    unpriced_calls: int = 0
    """Calls with counts but no price."""

    @property
    def tokens(self) -> int:
        return self.input_tokens + self.output_tokens


@dataclass(frozen=True, slots=True)
class Group:
    key: dict[str, object]
    """The value of each field in `by`, as JSON has it."""
    totals: Totals


@dataclass
class Summary(Notes):
    overall: Totals = field(default_factory=Totals)
    groups: list[Group] = field(default_factory=list)
    """By date if `by` starts with `day` or `month`, and otherwise the largest first."""


def summarize(
    sdk: Sdk,
    logs: LogPath | Iterable[LogPath | Model],
    *,
    by: Sequence[str],
    since: date | None,
    until: date | None,
    where: Mapping[str, str | Collection[str]] | None,
    top: int | None,
    cost: bool,
    rates: Rates | None,
    on_invalid: Callable[[InvalidEventError], object] | None,
    on_conflict: Callable[[Any], object] | None,
) -> Summary:
    """The work of each package's `totals.summarize`."""
    query = Query(Selection(sdk, since, until, where or {}), cost or rates is not None, rates)
    listener, by = Callbacks(on_invalid, on_conflict), [by] if isinstance(by, str) else by
    return summary_of(chunks_of(sdk, logs), query, listener, by=by, top=top)


def summary_of(
    chunks: Iterable[Chunk],
    query: Query,
    listener: Listener,
    *,
    by: Sequence[str],
    top: int | None,
    jobs: int = 1,
) -> Summary:
    by = tuple(dict.fromkeys(by))
    for name in by:
        fields_of(query.selection.sdk).check(name)
    if top is not None and top < 1:
        raise ValueError("top must be at least 1")

    summary = Summary()
    groups: dict[_Key, Totals] = {} if by else {(): Totals()}
    rows_of = partial(_rows, query.selection.sdk, by)
    with closing(read_calls(chunks, query, by, rows_of, listener, summary, jobs)) as batches:
        for rows, are_first in batches:
            rows_by_group = defaultdict[_Key, list[_Row]](list)
            for row in compress(rows, are_first):
                rows_by_group[row[0]].append(row)
            for key, own_rows in rows_by_group.items():
                _add(groups.setdefault(key, Totals()), own_rows, query.has_cost)

    summary.overall = _sum(groups.values())
    ranked = sorted(groups.items(), key=lambda item: (*_rank(item[1]), str(item[0])))[:top]
    if by and by[0] in PERIODS:
        ranked.sort(key=lambda item: str(item[0][0]))
    summary.groups = [
        Group(dict(zip(by, to_jsonable_python(key), strict=True)), totals) for key, totals in ranked
    ]
    return summary


def counts_of(event: UsageShape) -> _Counts | None:
    """The five counts of `Totals`, in its order, if the call has counts."""
    input_tokens, output_tokens = event.input_tokens, event.output_tokens
    if input_tokens is None or output_tokens is None:
        return None
    inputs, outputs = event.input_token_details, event.output_token_details
    return (
        input_tokens,
        output_tokens,
        inputs.get("cache_read", 0),
        inputs.get("cache_creation", 0),
        outputs.get("reasoning", 0),
    )


def _rows(sdk: Sdk, by: tuple[str, ...], calls: Iterable[PricedCall]) -> list[_Row]:
    rows, last_class = [], None
    for event, cost in calls:
        if type(event) is not last_class:
            key_of = fields_of(sdk).getter(last_class := type(event), by)
        rows.append((key_of(event), counts_of(event), cost))
    return rows


def _add(totals: Totals, rows: list[_Row], has_cost: bool) -> None:
    known = [counts for _, counts, _ in rows if counts]
    totals.calls += len(rows)
    totals.unknown_calls += len(rows) - len(known)
    if not known:
        return
    inputs, outputs, cache_read, cache_creation, reasoning = map(sum, zip(*known, strict=True))
    totals.input_tokens += inputs
    totals.output_tokens += outputs
    totals.cache_read_tokens += cache_read
    totals.cache_creation_tokens += cache_creation
    totals.reasoning_tokens += reasoning
    if has_cost:
        costs = [cost for _, _, cost in rows if cost is not None]
        totals.unpriced_calls += len(known) - len(costs)
        if costs:
            totals.cost_usd = reduce(EXACT.add, costs, totals.cost_usd or Decimal())


def _sum(parts: Collection[Totals]) -> Totals:
    counts = [each.name for each in fields(Totals) if each.name != "cost_usd"]
    whole = Totals()
    for name in counts:
        setattr(whole, name, sum(getattr(part, name) for part in parts))
    if costs := [part.cost_usd for part in parts if part.cost_usd is not None]:
        whole.cost_usd = reduce(EXACT.add, costs)
    return whole


def _rank(totals: Totals) -> tuple[bool, Decimal, int]:
    return totals.cost_usd is None, (totals.cost_usd or Decimal()).copy_negate(), -totals.tokens
