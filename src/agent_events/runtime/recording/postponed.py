"""Holds back the events that are made while the garbage collector runs.

The collector can start at any allocation, also while the program holds a sink's own lock. If it
then ended a dropped stream and called that sink, the lock would never be free.
"""

import gc
import os
import sys
from collections.abc import Callable
from contextvars import copy_context
from functools import partial
from threading import get_ident

waiting: dict[Callable[[], object], object] = {}
"""Each delivery that is still to be made, with its sink. Only whoever takes one out makes it."""
collecting_thread: int | None = None


def postpone(delivery: Callable[[], object], sink: object) -> None:
    waiting[partial(copy_context().run, delivery)] = sink


def catch_up(sink: object = None) -> None:
    """Make the deliveries to one sink, or else to all. The lock of another sink may be held."""
    for delivery, its_sink in waiting.copy().items():
        if (sink is None or its_sink == sink) and waiting.pop(delivery, None) is not None:
            delivery()


def _note_collection(phase: str, details: object) -> None:
    global collecting_thread
    collecting_thread = get_ident() if phase == "start" else None


def _forget_the_parent() -> None:
    global collecting_thread
    collecting_thread = None
    waiting.clear()


gc.callbacks.append(_note_collection)
if sys.platform != "win32":
    os.register_at_fork(after_in_child=_forget_the_parent)
