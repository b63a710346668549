"""The work of each package's `tables.read_table`. Needs the extra `tables`."""

from collections.abc import Callable, Iterable
from typing import Any, TypeAlias

from agent_events.runtime.extras import needs_extra

with needs_extra("tables"):
    import pyarrow

from agent_events.billing import columns
from agent_events.billing.calls import Callbacks, Notes, Query
from agent_events.billing.chunks import LogPath, chunks_of
from agent_events.billing.export import batches_of
from agent_events.billing.rates import Rates
from agent_events.billing.selection import Selection
from agent_events.exact import Model
from agent_events.runtime.errors import InvalidEventError
from agent_events.runtime.sdk import Sdk

Table: TypeAlias = pyarrow.Table


def read_table(
    sdk: Sdk,
    log: LogPath | Iterable[LogPath | Model],
    rates: Rates | None,
    on_invalid: Callable[[InvalidEventError], object] | None,
    on_conflict: Callable[[Any], object] | None,
) -> Table:
    query = Query(Selection(sdk, None, None, {}), has_cost=True, rates=rates)
    batches = batches_of(chunks_of(sdk, log), query, Callbacks(on_invalid, on_conflict), Notes())
    return pyarrow.Table.from_batches(batches, columns.schema(sdk))
