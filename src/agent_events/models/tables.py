"""The calls of a log as an Arrow table. Needs the extra `tables`.

Generated from schemas/ by `agent-events generate`. Do not edit.
"""

from collections.abc import Callable, Iterable

from agent_events import runtime
from agent_events.runtime import LogPath, OnInvalid, Rates, Table

from .events import SDK, AnyUsageEvent, Event

__all__ = ["read_table"]


def read_table(
    log: LogPath | Iterable[LogPath | Event],
    rates: Rates | None = None,
    *,
    on_invalid: OnInvalid = None,
    on_conflict: Callable[[AnyUsageEvent], object] | None = None,
) -> Table:
    """One priced row for each call in files, folders or events, as `export` writes.

    A bad event raises, unless `on_invalid` takes it. So does an event in conflict with
    an earlier one, unless `on_conflict` takes it.
    """
    return runtime.read_table(SDK, log, rates, on_invalid, on_conflict)
