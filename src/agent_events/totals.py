"""Totals usage over several logs, counting each call once."""

from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from datetime import date

from agent_events.billing.calls import Callbacks, Query
from agent_events.billing.chunks import LogPath, chunks_of
from agent_events.billing.rates import Rates
from agent_events.billing.selection import Selection
from agent_events.billing.summary import Group, Summary, Totals, summary_of
from agent_events.models.events import AnyUsageEvent, Event
from agent_events.runtime.errors import InvalidEventError

__all__ = ["Group", "Summary", "Totals", "summarize"]


def summarize(
    logs: LogPath | Iterable[LogPath | Event],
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

    An event in conflict with an earlier one, such as a different event with the same `event_id`,
    raises `InvalidEventError`. With `on_conflict`, it goes there instead, and the first is counted.
    """
    query = Query(Selection(since, until, where or {}), cost or rates is not None, rates)
    by = [by] if isinstance(by, str) else by
    return summary_of(chunks_of(logs), query, Callbacks(on_invalid, on_conflict), by=by, top=top)
