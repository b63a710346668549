"""Valid events from a few keywords, and a fixed clock, for your tests.

Generated from schemas/ by `agent-events generate`. Do not edit.
"""

from typing import Unpack

from agent_events.runtime import deterministic, sample_agent_event, sample_usage_event

from .agent import AgentEvent, EventType
from .agent_keywords import EmitKeywords
from .recorders import AGENT_SCHEMA, USAGE_SCHEMA
from .usage import ConfirmedUsageEvent, UnknownUsageEvent
from .usage_keywords import SampleKeywords, UnknownKeywords

__all__ = ["agent_event", "deterministic", "unknown_usage_event", "usage_event"]


def usage_event(**fields: Unpack[SampleKeywords]) -> ConfirmedUsageEvent:
    """A call of 100 tokens in and 20 out, unless `fields` say otherwise."""
    return sample_usage_event(USAGE_SCHEMA, ConfirmedUsageEvent, fields)


def unknown_usage_event(**fields: Unpack[UnknownKeywords]) -> UnknownUsageEvent:
    return sample_usage_event(USAGE_SCHEMA, UnknownUsageEvent, fields)


def agent_event(
    event_type: EventType = "GENERAL", **fields: Unpack[EmitKeywords]
) -> AgentEvent:
    return sample_agent_event(AGENT_SCHEMA, AgentEvent, event_type, fields)
