"""The one path from a recorder to its sink, and the one policy for failures on it."""

import logging
from collections.abc import Callable
from functools import partial
from inspect import iscoroutine, iscoroutinefunction
from typing import Any, TypeAlias

from agent_events.jsonl import JsonlSink
from agent_events.models.events import AnyUsageEvent, Event

Sink: TypeAlias = Callable[[Event], object]
"""Any callable that takes an event, such as `events.append`."""

ErrorHandler: TypeAlias = Callable[[Exception, Event], object]
"""Takes a sink's error and the event that it failed to deliver."""

Deliver: TypeAlias = Callable[[Event], None]

logger = logging.getLogger("agent_events")

_NOT_AWAITED = "cannot be async, since nothing awaits it; use a queue's put_nowait"


def deliver_to(
    sink: Callable[[Any], object] | None, on_error: Callable[[Exception, Any], object] | None
) -> Deliver:
    """Return the function that delivers an event. Without a sink it does nothing."""
    for name, callback in (("sink", sink), ("on_error", on_error)):
        if callback is not None and not callable(callback):
            raise TypeError(f"{name} must be callable, not {type(callback).__name__}")
        if iscoroutinefunction(callback):
            raise TypeError(f"{name} {_NOT_AWAITED}")
    if sink is None:
        return _discard
    return partial(_deliver, sink, _log_lost_event if on_error is None else on_error)


def _deliver(sink: Sink, report: ErrorHandler, event: Event) -> None:
    try:
        result = sink(event)
        if result is not None and iscoroutine(result):
            result.close()
            raise TypeError(f"sink {_NOT_AWAITED}")
    except Exception as error:
        if isinstance(sink, JsonlSink) and sink.has_written(event):
            raise  # so it is the program's own, from a signal handler
        report(error, event)


def _discard(event: Event) -> None: ...


def _log_lost_event(error: Exception, event: Event) -> None:
    # A usage event is logged whole, to be recovered. An agent event can hold secrets.
    lost = (
        event.model_dump_json()
        if isinstance(event, AnyUsageEvent)
        else repr(vars(event).get("event_id"))
    )
    logger.error("The sink failed, and this event was not delivered: %s", lost, exc_info=error)
