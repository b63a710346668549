"""The work behind each package's module `testing`."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from datetime import UTC, datetime
from itertools import count
from typing import TypeVar

from agent_events.exact import Model
from agent_events.runtime.recording import clock
from agent_events.runtime.recording.agent import BaseAgentRecorder
from agent_events.runtime.recording.schemas import AgentSchema, UsageSchema
from agent_events.runtime.recording.usage import BaseModelRecorder, BaseUsageRecorder

_Event = TypeVar("_Event", bound=Model)
_NEW_YEAR = datetime(2026, 1, 1, tzinfo=UTC)
_RECORDER = dict.fromkeys(("deployment_id", "workspace_id"), "test")
_MODEL = dict.fromkeys(("provider_profile_id", "provider_adapter"), "test")
_MODEL |= dict.fromkeys(("model_alias", "upstream_model_id"), "test-model")


class _SampleModel(BaseModelRecorder[object]):
    sample = BaseModelRecorder._emit


class _SampleAgent(BaseAgentRecorder):
    sample = BaseAgentRecorder._emit


def sample_usage_event(
    schema: UsageSchema, variant: type[_Event], fields: Mapping[str, object]
) -> _Event:
    counts = {"input_tokens": 100, "output_tokens": 20} if variant is schema.confirmed else {}
    model = _SampleModel(BaseUsageRecorder(schema, None, None, _RECORDER), _MODEL)
    return model.sample(variant, {**counts, **fields})


def sample_agent_event(
    schema: AgentSchema, model: type[_Event], event_type: str, fields: Mapping[str, object]
) -> _Event:
    agent = _SampleAgent(schema, None, None, {"agent_id": "test-agent"})
    return agent.sample(model, event_type, None, fields)


@contextmanager
def deterministic(now: datetime = _NEW_YEAR) -> Iterator[None]:
    """Within the block, in every thread, the time is `now`, spans take none, and ids count from 1."""
    numbers, saved = count(1), (clock.now, clock.seconds, clock.new_id, clock.is_real)
    clock.is_real = False
    clock.now, clock.seconds = lambda: now, lambda: 0.0
    clock.new_id = lambda: f"00000000-0000-4000-a000-{next(numbers):012}"
    try:
        yield
    finally:
        clock.now, clock.seconds, clock.new_id, clock.is_real = saved
