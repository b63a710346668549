"""Typed, schema-exact events for LLM token usage and agent steps."""

from agent_events import models
from agent_events.codec import dumps, loads, parse, to_dict
from agent_events.errors import InvalidEventError
from agent_events.jsonl import JsonlSink, read_events
from agent_events.models import *  # noqa: F403 (a schema change adds names)
from agent_events.models.containers import JsonValue
from agent_events.models.events import Event
from agent_events.models.usage_keywords import UsageFields

__all__ = [
    "Event",
    "InvalidEventError",
    "JsonValue",
    "JsonlSink",
    "UsageFields",
    "dumps",
    "loads",
    "parse",
    "read_events",
    "to_dict",
]
__all__ += models.__all__
