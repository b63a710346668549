"""Totals usage over several logs, counting each call once.

Generated from schemas/ by `agent-events generate`. Do not edit.
"""

from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from datetime import date

from agent_events import runtime
from agent_events.runtime import Group, LogPath, OnInvalid, Rates, Summary, Totals

from .events import SDK, AnyUsageEvent, Event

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
    on_invalid: OnInvalid = None,
    on_conflict: Callable[[AnyUsageEvent], object] | None = None,
) -> Summary:
    """Total the usage in files, folders or events, as the command `summary` does.

    An event in conflict with an earlier one, such as a different event with the same
    `event_id`, raises. With `on_conflict` it goes there, and the first is counted.
    """
    return runtime.summarize(
        SDK,
        logs,
        by=by,
        since=since,
        until=until,
        where=where,
        top=top,
        cost=cost,
        rates=rates,
        on_invalid=on_invalid,
        on_conflict=on_conflict,
    )
