"""The keywords of the builders of `AgentEvent`.

Generated from schemas/agent-event.schema.json by `agent-events generate`. Do not edit.
"""

from typing import Required

from agent_events.exact import DateTime, Integer
from typing_extensions import TypedDict

from .agent import (
    AlternativeTool,
    ContextInfo,
    LlmInfo,
    MemoryInfo,
    Metadata,
    Metrics,
    Priority,
    Progress,
    PromptInfo,
    ReasoningInfo,
    ReflectionInfo,
    StrategyInfo,
    TaskInfo,
    ToolInfo,
)


class AgentKeywords(TypedDict, total=False, closed=True):
    """Fields that `AgentRecorder` takes."""

    agent_id: Required[str]
    session_id: str | None
    metadata: Metadata | None


class EmitKeywords(TypedDict, total=False, closed=True):
    """Fields and payload blocks that `AgentRecorder.emit` takes."""

    event_id: str
    timestamp: DateTime
    agent_id: str
    session_id: str | None
    parent_event_id: str | None
    metadata: Metadata | None
    task_info: TaskInfo | None
    strategy_info: StrategyInfo | None
    prompt_info: PromptInfo | None
    reasoning_info: ReasoningInfo | None
    tool_info: ToolInfo | None
    llm_info: LlmInfo | None
    context_info: ContextInfo | None
    memory_info: MemoryInfo | None
    reflection_info: ReflectionInfo | None
    metrics: Metrics | None


class TaskKeywords(TypedDict, total=False, closed=True):
    """Fields of `TaskInfo` that `AgentRecorder.task` takes."""

    task_id: str | None
    task_type: str | None
    priority: Priority | None
    progress: Progress | None
    requires_tools: bool | None


class ToolKeywords(TypedDict, total=False, closed=True):
    """Fields of `ToolInfo` that `AgentRecorder.tool` takes."""

    tool_id: str | None
    tool_description: str | None
    retry_count: Integer | None
    selection_reason: str | None
    alternative_tools: list[AlternativeTool] | None
