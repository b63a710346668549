"""Where recorders get times and ids. Call these through the module: `testing` replaces them."""

from collections.abc import Callable
from datetime import UTC, datetime
from functools import partial
from time import perf_counter

from agent_events.runtime.recording.ids import random_id

now: Callable[[], datetime] = partial(datetime.now, UTC)
seconds: Callable[[], float] = perf_counter
new_id: Callable[[], str] = random_id
is_real = True
"""False while they are replaced."""
