"""The calls of a log as an Arrow table, with their costs. Needs the extra `tables`."""

from collections.abc import Callable, Iterable

try:
    import pyarrow
except ImportError as error:
    raise ImportError(
        "agent_events.tables needs the extra `tables`: agent-events[tables]"
    ) from error

from agent_events.billing import columns
from agent_events.billing.calls import Callbacks, Notes, Query
from agent_events.billing.chunks import LogPath, chunks_of
from agent_events.billing.export import batches_of
from agent_events.billing.rates import Rates
from agent_events.billing.selection import Selection
from agent_events.models.events import AnyUsageEvent, Event
from agent_events.runtime.errors import InvalidEventError

__all__ = ["read_table"]


def read_table(
    log: LogPath | Iterable[LogPath | Event],
    rates: Rates | None = None,
    *,
    on_invalid: Callable[[InvalidEventError], object] | None = None,
    on_conflict: Callable[[AnyUsageEvent], object] | None = None,
) -> pyarrow.Table:
    """One priced row for each call in files, folders or events, as `agent-events export` writes.

    A bad event raises `InvalidEventError`, unless `on_invalid` takes it. So does an event in
    conflict with an earlier one, unless `on_conflict` takes it.
    """
    query = Query(Selection(None, None, {}), has_cost=True, rates=rates)
    batches = batches_of(chunks_of(log), query, Callbacks(on_invalid, on_conflict), Notes())
    return pyarrow.Table.from_batches(batches, columns.schema())
