"""Totals usage over several logs, counting each event_id once."""

import os
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, fields
from datetime import date, datetime
from decimal import Decimal
from functools import cache, reduce
from operator import itemgetter
from typing import cast

from pydantic_core import to_jsonable_python

from agent_events.errors import InvalidEventError
from agent_events.exact import Model
from agent_events.exact.keys import mentions
from agent_events.jsonl import read_events
from agent_events.jsonl.folders import logs_in
from agent_events.kinds import classes_of
from agent_events.models.events import AnyUsageEvent, Event
from agent_events.rates import EXACT, Rates, checked_rates
from agent_events.selection import PERIODS, Selection, check_field, value_of

__all__ = ["Group", "Summary", "Totals", "summarize"]

_USAGE_CLASSES = frozenset(classes_of("usage"))
_Path = str | os.PathLike[str]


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
class Summary:
    overall: Totals = field(default_factory=Totals)
    groups: list[Group] = field(default_factory=list)
    """By date if `by` starts with `day` or `month`, and otherwise the largest first."""
    repeats: int = 0
    shared_request_ids: int = 0
    """Counted events with the `provider_request_id` of an earlier one, and so perhaps billed twice."""
    unpriced_models: Counter[str] = field(default_factory=Counter)
    """Their calls, by `upstream_model_id`."""


def summarize(
    logs: _Path | Iterable[_Path | Event],
    *,
    by: Sequence[str] = (),
    since: date | None = None,
    until: date | None = None,
    where: Mapping[str, str | Collection[str]] | None = None,
    top: int | None = None,
    cost: bool = False,
    rates: Rates | None = None,
    on_invalid: Callable[[InvalidEventError], object] | None = None,
    on_conflict: Callable[[AnyUsageEvent], object] | None = None,
) -> Summary:
    """Total the usage in files, folders or events, as `agent-events summary` does.

    `on_conflict` gets each repeat of an event_id that differs from its first copy.
    """
    by = [by] if isinstance(by, str) else list(dict.fromkeys(by))
    for name in by:
        check_field(name)
    if top is not None and top < 1:
        raise ValueError("top must be at least 1")
    selection, price_of = Selection(since, until, where or {}), _pricing(cost, rates)

    summary, requests = Summary(), set[int]()
    groups: dict[tuple[object, ...], Totals] = {} if by else {(): Totals()}
    # Repeats go before the selection, or one whose copies straddle midnight would be in two bills.
    for event in _first_copies(_usage_in(logs, on_invalid), summary, on_conflict):
        if selection.is_partial and not selection.includes(event):
            continue
        has_counts = event.usage_status != "unknown"
        if has_counts and (request_id := event.provider_request_id):
            request = hash(request_id)
            summary.shared_request_ids += request in requests
            requests.add(request)
        key = tuple([value_of(event, name) for name in by])
        totals = groups.get(key) or groups.setdefault(key, Totals())
        totals.calls += 1
        if not has_counts:
            totals.unknown_calls += 1
            continue
        _add_tokens(totals, event)
        if price_of is None:
            continue
        if (price := price_of(event)) is None:
            totals.unpriced_calls += 1
            summary.unpriced_models[event.upstream_model_id] += 1
        else:
            totals.cost_usd = EXACT.add(totals.cost_usd or 0, price)

    summary.overall = _sum(groups.values())
    ranked = sorted(groups.items(), key=lambda item: (*_rank(item[1]), str(item[0])))[:top]
    if by and by[0] in PERIODS:
        ranked.sort(key=lambda item: str(item[0][0]))
    summary.groups = [
        Group(dict(zip(by, to_jsonable_python(key), strict=True)), totals) for key, totals in ranked
    ]
    return summary


def _pricing(cost: bool, rates: Rates | None) -> Callable[[AnyUsageEvent], Decimal | None] | None:
    if not cost and rates is None:
        return None
    from agent_events import prices

    for model, own in (rates or {}).items():
        checked_rates(model, own)
    return lambda event: prices.cost(event, rates)


def _usage_in(
    logs: _Path | Iterable[_Path | Event], on_invalid: Callable[[InvalidEventError], object] | None
) -> Iterator[AnyUsageEvent]:
    for log in [logs] if isinstance(logs, (str, os.PathLike)) else logs:
        if type(log) in _USAGE_CLASSES or isinstance(log, AnyUsageEvent):  # the second is slow
            yield cast("AnyUsageEvent", log)
        elif isinstance(log, (str, os.PathLike)):
            for file in logs_in(log):
                yield from read_events(file, kind="usage", on_invalid=on_invalid)
        elif not isinstance(log, Event):
            raise TypeError(f"expected a path or an event, not {type(log).__name__}")


def _first_copies(
    events: Iterable[AnyUsageEvent],
    summary: Summary,
    on_conflict: Callable[[AnyUsageEvent], object] | None,
) -> Iterator[AnyUsageEvent]:
    fingerprints: dict[str, int] = {}
    for event in events:
        fingerprint = hash(_all_but_times(type(event))(event.__dict__))
        if (first := fingerprints.get(event.event_id)) is None:
            fingerprints[event.event_id] = fingerprint
            yield event
            continue
        summary.repeats += 1
        if first != fingerprint and on_conflict:
            on_conflict(event)


@cache
def _all_but_times(model: type[Model]) -> Callable[[dict[str, object]], object]:
    """Two observers of one call agree on everything but their clocks."""
    declared = model.model_fields.items()
    return itemgetter(
        *(name for name, field in declared if not mentions(field.annotation, datetime))
    )


def _add_tokens(totals: Totals, event: AnyUsageEvent) -> None:
    inputs = event.input_token_details
    totals.input_tokens += event.input_tokens or 0
    totals.output_tokens += event.output_tokens or 0
    totals.cache_read_tokens += inputs.get("cache_read", 0)
    totals.cache_creation_tokens += inputs.get("cache_creation", 0)
    totals.reasoning_tokens += event.output_token_details.get("reasoning", 0)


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
