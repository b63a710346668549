"""Typed, schema-exact events for LLM token usage and agent steps.

Generated from schemas/ by `agent-events generate`. Do not edit.
"""

from importlib import import_module
from typing import TYPE_CHECKING

from agent_events.exact import JsonValue
from agent_events.runtime import InvalidEventError, JsonlSink, dumps, to_dict

from .agent import (
    AgentEvent,
    AgentEventData,
    AlternativeTool,
    ContextFactor,
    ContextHistoryEntry,
    ContextInfo,
    DecisionMetrics,
    EventType,
    LlmInfo,
    MatchedPattern,
    MemoryInfo,
    Metadata,
    Metrics,
    PromptInfo,
    ReasoningInfo,
    ReflectionInfo,
    Severity,
    StrategyInfo,
    StrategyType,
    TaskInfo,
    ToolHistoryEntry,
    ToolInfo,
    UserPreference,
)
from .codec import loads, parse, read_events, upgrade
from .events import AnyAgentEvent, AnyUsageEvent, Event, Sink
from .usage import ConfirmedUsageEvent, Scope, UnknownUsageEvent, UsageEvent

if TYPE_CHECKING:
    from agent_events.runtime import TaskSpan, ToolSpan, flush, keep_context

    from .recorders import (
        AgentRecorder,
        Call,
        LlmSpan,
        ModelRecorder,
        UsageRecorder,
        usage_context,
    )
    from .usage_keywords import UsageFields
else:

    def __getattr__(name: str) -> object:
        # The recorders load on first use, so a program that only reads starts sooner.
        if name not in __all__:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        is_shared = name in ("flush", "keep_context")
        module = "agent_events.runtime" if is_shared else f"{__name__}.recorders"
        globals()[name] = getattr(import_module(module), name)
        return globals()[name]

    def __dir__() -> list[str]:
        return sorted({*globals(), *__all__})


__all__ = [
    "AgentEvent",
    "AgentEventData",
    "AgentRecorder",
    "AlternativeTool",
    "AnyAgentEvent",
    "AnyUsageEvent",
    "Call",
    "ConfirmedUsageEvent",
    "ContextFactor",
    "ContextHistoryEntry",
    "ContextInfo",
    "DecisionMetrics",
    "Event",
    "EventType",
    "InvalidEventError",
    "JsonValue",
    "JsonlSink",
    "LlmInfo",
    "LlmSpan",
    "MatchedPattern",
    "MemoryInfo",
    "Metadata",
    "Metrics",
    "ModelRecorder",
    "PromptInfo",
    "ReasoningInfo",
    "ReflectionInfo",
    "Scope",
    "Severity",
    "Sink",
    "StrategyInfo",
    "StrategyType",
    "TaskInfo",
    "TaskSpan",
    "ToolHistoryEntry",
    "ToolInfo",
    "ToolSpan",
    "UnknownUsageEvent",
    "UsageEvent",
    "UsageFields",
    "UsageRecorder",
    "UserPreference",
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
