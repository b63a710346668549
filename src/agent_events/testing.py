"""Valid events from a few keywords, and a fixed clock, for the tests of your own code."""

from collections.abc import Iterator
from contextlib import contextmanager
from datetime import UTC, datetime
from itertools import count
from typing import Any, Unpack

from agent_events.models import AgentEvent, ConfirmedUsageEvent, EventType, UnknownUsageEvent
from agent_events.models.agent_keywords import EmitKeywords
from agent_events.models.usage_keywords import SampleKeywords, UnknownKeywords
from agent_events.runtime.recording import AgentRecorder, ModelRecorder, UsageRecorder, clock

__all__ = ["agent_event", "deterministic", "unknown_usage_event", "usage_event"]

_NEW_YEAR = datetime(2026, 1, 1, tzinfo=UTC)


def usage_event(**fields: Unpack[SampleKeywords]) -> ConfirmedUsageEvent:
    """A call of 100 tokens in and 20 out, unless `fields` say otherwise."""
    filled: Any = {"input_tokens": 100, "output_tokens": 20, **fields}
    return _model().confirmed(**filled)


def unknown_usage_event(**fields: Unpack[UnknownKeywords]) -> UnknownUsageEvent:
    return _model().unknown(**fields)


def agent_event(event_type: EventType = "GENERAL", **fields: Unpack[EmitKeywords]) -> AgentEvent:
    return AgentRecorder(agent_id="test-agent").emit(event_type, **fields)


@contextmanager
def deterministic(now: datetime = _NEW_YEAR) -> Iterator[None]:
    """Within the block, in every thread, the time is `now`, spans take none, and ids count from 1."""
    numbers, saved = count(1), (clock.now, clock.seconds, clock.new_id)
    clock.now, clock.seconds = lambda: now, lambda: 0.0
    clock.new_id = lambda: f"00000000-0000-4000-a000-{next(numbers):012}"
    try:
        yield
    finally:
        clock.now, clock.seconds, clock.new_id = saved


def _model() -> ModelRecorder:
    return UsageRecorder(deployment_id="test", workspace_id="test").model(
        provider_profile_id="test",
        provider_adapter="test",
        model_alias="test-model",
        upstream_model_id="test-model",
    )
