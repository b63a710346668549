"""Typed, schema-exact events for LLM token usage and agent steps."""

from importlib import import_module
from typing import TYPE_CHECKING

from agent_events import models as models
from agent_events.exact import JsonValue as JsonValue
from agent_events.models import *  # noqa: F403 (a schema change adds names)
from agent_events.models.events import (
    AnyAgentEvent as AnyAgentEvent,
    AnyUsageEvent as AnyUsageEvent,
    Event as Event,
)
from agent_events.runtime.codec import (
    dumps as dumps,
    loads as loads,
    parse as parse,
    to_dict as to_dict,
    upgrade as upgrade,
)
from agent_events.runtime.errors import InvalidEventError as InvalidEventError
from agent_events.runtime.jsonl import JsonlSink as JsonlSink, read_events as read_events

if TYPE_CHECKING:
    from agent_events.runtime.recording import (
        AgentRecorder as AgentRecorder,
        Call as Call,
        LlmSpan as LlmSpan,
        ModelRecorder as ModelRecorder,
        Sink as Sink,
        TaskSpan as TaskSpan,
        ToolSpan as ToolSpan,
        UsageFields as UsageFields,
        UsageRecorder as UsageRecorder,
        flush as flush,
        keep_context as keep_context,
        usage_context as usage_context,
    )
else:

    def __getattr__(name: str) -> object:
        # The recorders load on first use, so that a program that only reads events starts sooner.
        if name not in __all__:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        globals()[name] = getattr(import_module("agent_events.runtime.recording"), name)
        return globals()[name]

    def __dir__() -> list[str]:
        return sorted({*globals(), *__all__})

    # Hidden from type checkers, which cannot add two lists and would see only the first.
    __all__ = [
        "AgentRecorder",
        "AnyAgentEvent",
        "AnyUsageEvent",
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
        "flush",
        "keep_context",
        "loads",
        "parse",
        "read_events",
        "to_dict",
        "upgrade",
        "usage_context",
    ]
    __all__ += models.__all__
