"""Ends the calls and spans that are still open, on request or when the program exits."""

import atexit
import os
import sys
from collections.abc import Callable

from agent_events.runtime.recording import postponed
from agent_events.runtime.recording.delivery import logger

unfinished: dict[object, Callable[[BaseException], object]] = {}
"""The function that ends each open call or span, the oldest first.

Only the caller that takes an entry out emits its event. That is one atomic step, so the event is
emitted once, whichever of its block, a finalizer and `flush` comes first.
"""


class AbandonedError(Exception):
    """Stands in an event for the end of a call or span that the SDK had to close itself."""


@atexit.register
def flush() -> None:
    """End every open call and span, the innermost first. Call it when a server shuts down."""
    for end in reversed([*unfinished.values()]):
        try:
            end(AbandonedError("it was still open"))
        except Exception:
            logger.exception("A call or span that was still open could not be recorded")
    postponed.catch_up()


if sys.platform != "win32":
    os.register_at_fork(after_in_child=unfinished.clear)  # they are the parent's to end
