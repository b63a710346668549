"""Builders that fill in events and hand them to a sink."""

from agent_events.models.usage_keywords import UsageFields
from agent_events.runtime.recording.agent import AgentRecorder
from agent_events.runtime.recording.context import usage_context
from agent_events.runtime.recording.delivery import Sink
from agent_events.runtime.recording.flushing import flush
from agent_events.runtime.recording.keeping import keep_context
from agent_events.runtime.recording.spans import LlmSpan, TaskSpan, ToolSpan
from agent_events.runtime.recording.usage import Call, ModelRecorder, UsageRecorder

__all__ = [
    "AgentRecorder",
    "Call",
    "LlmSpan",
    "ModelRecorder",
    "Sink",
    "TaskSpan",
    "ToolSpan",
    "UsageFields",
    "UsageRecorder",
    "flush",
    "keep_context",
    "usage_context",
]
