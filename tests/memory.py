"""Finds what a piece of work leaves behind each time that it is done."""

import gc
from collections import Counter

_RUNS = 3


def objects_left_behind(work):
    """The SDK's objects that are alive after some more runs of `work`, and were not before them."""
    gc.freeze()  # so that the collections below skip all that the tests have imported
    try:
        before = _alive_after(work)
        return _alive_after(work) - before
    finally:
        gc.unfreeze()


def _alive_after(work):
    for _ in range(_RUNS):
        work()
    gc.collect()
    classes = map(type, gc.get_objects())
    return Counter(
        cls.__name__ for cls in classes if str(cls.__module__).startswith("agent_events")
    )
