"""The one path from a recorder to its sink, and the one policy for failures on it."""

import logging
from collections.abc import Callable
from functools import partial
from inspect import iscoroutine, iscoroutinefunction
from threading import get_ident
from typing import Any

from pydantic_core import to_json

from agent_events.runtime.jsonl import JsonlSink
from agent_events.runtime.marks import UNATTRIBUTED
from agent_events.runtime.recording import postponed
from agent_events.runtime.shapes import is_usage

logger = logging.getLogger("agent_events")

_NOT_AWAITED = "cannot be async, since nothing awaits it; use a queue's put_nowait"
_MOST_WARNINGS = 1000


class OneTimeWarnings:
    """Logs each message once, since its cause would bring it up on every call."""

    def __init__(self) -> None:
        self._given: set[str] = set()

    def warn(self, message: str, kind: str | None = None) -> None:
        """Messages of one `kind` count as one, though their details differ."""
        if (kind or message) not in self._given and len(self._given) < _MOST_WARNINGS:
            self._given.add(kind or message)
            logger.warning(message)


class Delivery:
    """Hands the events of one recorder to its sink. Without a sink it does nothing."""

    def __init__(
        self,
        sink: Callable[[Any], object] | None,
        on_error: Callable[[Exception, Any], object] | None,
    ) -> None:
        for name, callback in (("sink", sink), ("on_error", on_error)):
            if callback is not None and not callable(callback):
                raise TypeError(f"{name} must be callable, not {type(callback).__name__}")
            if iscoroutinefunction(callback):
                raise TypeError(f"{name} {_NOT_AWAITED}")
        self.sink, self.warnings = sink, OneTimeWarnings()
        self._on_error = _log_lost_event if on_error is None else on_error

    def deliver(self, event: object) -> None:
        if (sink := self.sink) is None:
            return
        if postponed.collecting_thread and postponed.collecting_thread == get_ident():
            postponed.postpone(partial(self._hand_over_late, sink, event), sink)
            return
        if postponed.waiting:
            postponed.catch_up(sink)
        self._hand_over(sink, event)

    def _hand_over_late(self, sink: Callable[[Any], object], event: object) -> None:
        try:
            self._hand_over(sink, event)
        except Exception:  # it must not cost the event of whoever happens to deliver next
            logger.exception("on_error raised for an event that the garbage collector had ended")

    def _hand_over(self, sink: Callable[[Any], object], event: object) -> None:
        try:
            result = sink(event)
            if result is not None and iscoroutine(result):
                result.close()
                raise TypeError(f"sink {_NOT_AWAITED}")
        except Exception as error:
            if isinstance(sink, JsonlSink) and sink.has_written(event):
                raise  # so it is the program's own, from a signal handler
            self._on_error(error, event)


class DeliveryWithoutWorkspace(Delivery):
    """Serves a recorder that leaves `workspace_id` to each call, and warns if one has none."""

    def deliver(self, event: Any) -> None:
        if event.workspace_id == UNATTRIBUTED:
            self.warnings.warn(
                f"A call had no workspace_id, so it is recorded under {UNATTRIBUTED!r}. Set one with"
                " usage_context(), and use keep_context() for a thread that you start yourself."
            )
        super().deliver(event)


def as_json(event: object) -> str:
    return to_json(event).decode()


def _log_lost_event(error: Exception, event: object) -> None:
    # A usage event is logged whole, to be recovered. An agent event can hold secrets.
    lost = as_json(event) if is_usage(event) else repr(getattr(event, "event_id", None))
    logger.error("The sink failed, and this event was not delivered: %s", lost, exc_info=error)
