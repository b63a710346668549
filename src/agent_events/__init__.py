"""Typed, schema-exact events for LLM token usage and agent steps."""

from agent_events import models
from agent_events.codec import dumps, loads, parse, to_dict
from agent_events.errors import InvalidEventError
from agent_events.jsonl import JsonlSink, read_events
from agent_events.models import *  # noqa: F403 (a schema change adds names)
from agent_events.models.containers import JsonValue
from agent_events.models.events import Event
from agent_events.models.usage_keywords import UsageFields
from agent_events.recording.agent import AgentRecorder
from agent_events.recording.context import usage_context
from agent_events.recording.delivery import Sink
from agent_events.recording.spans import LlmSpan, TaskSpan, ToolSpan
from agent_events.recording.usage import Call, ModelRecorder, UsageRecorder

__all__ = [
    "AgentRecorder",
    "Call",
    "Event",
    "InvalidEventError",
    "JsonValue",
    "JsonlSink",
    "LlmSpan",
    "ModelRecorder",
    "Sink",
    "TaskSpan",
    "ToolSpan",
    "UsageFields",
    "UsageRecorder",
    "dumps",
    "loads",
    "parse",
    "read_events",
    "to_dict",
    "usage_context",
]
__all__ += models.__all__
