"""Typed, schema-exact events for LLM token usage and agent steps."""

from importlib import import_module
from typing import TYPE_CHECKING

from agent_events import models
from agent_events.codec import dumps, loads, parse, to_dict
from agent_events.errors import InvalidEventError
from agent_events.exact import JsonValue
from agent_events.jsonl import JsonlSink, read_events
from agent_events.models import *  # noqa: F403 (a schema change adds names)
from agent_events.models.events import Event

if TYPE_CHECKING:
    from agent_events.recording import (
        AgentRecorder,
        Call,
        LlmSpan,
        ModelRecorder,
        Sink,
        TaskSpan,
        ToolSpan,
        UsageFields,
        UsageRecorder,
        usage_context,
    )
else:

    def __getattr__(name: str) -> object:
        # The recorders load on first use, so that a program that only reads events starts sooner.
        if name not in __all__:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        globals()[name] = getattr(import_module("agent_events.recording"), name)
        return globals()[name]

    def __dir__() -> list[str]:
        return sorted({*globals(), *__all__})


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
