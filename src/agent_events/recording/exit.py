"""Ends the calls that are still open when the program exits, while their sinks still work."""

import atexit
import os
import sys
from collections.abc import Callable

from agent_events.recording.delivery import logger

unfinished: dict[object, Callable[[], object]] = {}
"""How to end each piece of work. Its owner takes it out when it ends."""


@atexit.register
def _finish_all() -> None:
    while unfinished:
        try:
            unfinished.popitem()[1]()
        except Exception:
            logger.exception("A call that was open at exit could not be recorded")


if sys.platform != "win32":
    os.register_at_fork(after_in_child=unfinished.clear)  # they are the parent's to end
