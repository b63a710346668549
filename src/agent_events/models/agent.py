"""The models of `AgentEvent`.

Generated from schemas/agent-event.schema.json by `agent-events generate`. Do not edit.
"""

from typing import Annotated, Literal, TypeAlias

from agent_events.exact import (
    DateTime,
    FiniteNumber,
    Integer,
    JsonObject,
    Number,
    Omittable,
    OpenModel,
    WholeNumber,
)
from pydantic.alias_generators import to_camel

EventType: TypeAlias = Literal[
    "GENERAL",
    "TASK_STARTED",
    "TASK_COMPLETED",
    "PROMPT_GENERATED",
    "STRATEGY_SELECTION",
    "STRATEGY_SWITCH",
    "LLM_REQUEST",
    "LLM_RESPONSE",
    "TOOL_STARTED",
    "TOOL_COMPLETED",
    "TOOL_ERROR",
    "CONTEXT_SWITCH",
    "MEMORY_ACCESS",
    "MEMORY_UPDATE",
    "REASONING_STEP",
    "SELF_REFLECTION",
    "ERROR",
    "WARNING",
    "METRIC_REPORT",
]


Priority: TypeAlias = Annotated[int, WholeNumber(minimum=1, maximum=5)]


Progress: TypeAlias = Annotated[float, FiniteNumber(minimum=0, maximum=100)]


StrategyType: TypeAlias = Literal[
    "straight", "reasoning_and_act", "chain_of_thought", "plan_and_act", "custom"
]


Severity: TypeAlias = Literal["DEBUG", "INFO", "WARNING", "ERROR", "CRITICAL"]


class TaskInfo(OpenModel, keys=to_camel, read_only=True):
    task_id: Omittable[str] = None
    task_type: Omittable[str] = None
    task_description: Omittable[str] = None
    priority: Omittable[Priority] = None
    status: Omittable[str] = None
    progress: Omittable[Progress] = None
    requires_tools: Omittable[bool] = None


class ContextFactor(OpenModel, read_only=True):
    factor: Omittable[str] = None
    weight: Omittable[Number] = None
    info: Omittable[JsonObject] = None


class MatchedPattern(OpenModel, read_only=True):
    pattern: Omittable[str] = None
    weight: Omittable[Number] = None
    matches: Omittable[list[str]] = None


class ContextHistoryEntry(OpenModel, read_only=True):
    timestamp: Omittable[str] = None
    length: Omittable[Number] = None
    threshold: Omittable[Number] = None


class UserPreference(OpenModel, read_only=True):
    value: Omittable[str] = None
    source: Omittable[str] = None
    timestamp: Omittable[str] = None


class DecisionMetrics(OpenModel, keys=to_camel, read_only=True):
    matched_patterns: Omittable[list[MatchedPattern]] = None
    context_history: Omittable[list[ContextHistoryEntry]] = None
    user_preference: Omittable[UserPreference] = None


class StrategyInfo(OpenModel, keys=to_camel, read_only=True):
    current_strategy: StrategyType
    previous_strategy: Omittable[str] = None
    selection_reason: Omittable[str] = None
    confidence_score: Omittable[Number] = None
    context_factors: Omittable[list[ContextFactor]] = None
    decision_metrics: Omittable[DecisionMetrics] = None


class PromptInfo(OpenModel, keys=to_camel, read_only=True):
    prompt_id: Omittable[str] = None
    prompt_template: Omittable[str] = None
    prompt_tokens: Omittable[Integer] = None
    variables: Omittable[JsonObject] = None
    strategy: Omittable[str] = None
    temperature: Omittable[Number] = None
    max_tokens: Omittable[Integer] = None
    system_prompt: Omittable[str] = None
    user_prompt: Omittable[str] = None
    prompt_constraints: Omittable[list[str]] = None


class ReasoningInfo(OpenModel, read_only=True):
    analysis: Omittable[str] = None
    plan: Omittable[list[str]] = None
    thoughts: Omittable[str] = None
    next_steps: Omittable[list[str]] = None
    expectation: Omittable[str] = None
    review: Omittable[str] = None
    suggestions: Omittable[list[str]] = None


class AlternativeTool(OpenModel, keys=to_camel, read_only=True):
    tool_name: Omittable[str] = None
    relevance_score: Omittable[Number] = None


class ToolInfo(OpenModel, keys=to_camel, read_only=True):
    tool_id: Omittable[str] = None
    tool_name: Omittable[str] = None
    tool_description: Omittable[str] = None
    arguments: Omittable[JsonObject] = None
    execution_start: Omittable[DateTime] = None
    execution_end: Omittable[DateTime] = None
    status: Omittable[str] = None
    result: Omittable[JsonObject] = None
    error: Omittable[JsonObject] = None
    retry_count: Omittable[Integer] = None
    selection_reason: Omittable[str] = None
    alternative_tools: Omittable[list[AlternativeTool]] = None


class LlmInfo(OpenModel, keys=to_camel, read_only=True):
    model_id: Omittable[str] = None
    request_tokens: Omittable[Integer] = None
    response_tokens: Omittable[Integer] = None
    latency: Omittable[Number] = None
    cost: Omittable[Number] = None
    cached: Omittable[bool] = None
    output_format: Omittable[str] = None
    parse_success: Omittable[bool] = None
    reasoning: Omittable[str] = None
    confidence: Omittable[Number] = None


class ContextInfo(OpenModel, keys=to_camel, read_only=True):
    previous_context: Omittable[str] = None
    new_context: Omittable[str] = None
    switch_reason: Omittable[str] = None
    context_size: Omittable[Integer] = None
    relevant_tools: Omittable[list[str]] = None


class ToolHistoryEntry(OpenModel, keys=to_camel, read_only=True):
    tool_name: Omittable[str] = None
    usage: Omittable[Integer] = None
    success_rate: Omittable[Number] = None


class MemoryInfo(OpenModel, keys=to_camel, read_only=True):
    operation: Omittable[str] = None
    memory_type: Omittable[str] = None
    key_terms: Omittable[list[str]] = None
    relevance_score: Omittable[Number] = None
    memory_size: Omittable[Integer] = None
    tool_history: Omittable[list[ToolHistoryEntry]] = None


class ReflectionInfo(OpenModel, keys=to_camel, read_only=True):
    reflection_type: Omittable[str] = None
    assessment: Omittable[str] = None
    confidence: Omittable[Number] = None
    improvements: Omittable[list[str]] = None
    reasoning: Omittable[str] = None
    strategy_effectiveness: Omittable[Number] = None
    tool_effectiveness: Omittable[Number] = None


class Metrics(OpenModel, keys=to_camel, read_only=True):
    response_time: Omittable[Number] = None
    token_usage: Omittable[Integer] = None
    memory_usage: Omittable[Integer] = None
    cost_per_token: Omittable[Number] = None
    confidence_score: Omittable[Number] = None
    accuracy_score: Omittable[Number] = None
    tool_execution_time: Omittable[Number] = None
    strategy_success_rate: Omittable[Number] = None


class AgentEventData(OpenModel, keys=to_camel, read_only=True):
    task_info: Omittable[TaskInfo] = None
    strategy_info: Omittable[StrategyInfo] = None
    prompt_info: Omittable[PromptInfo] = None
    reasoning_info: Omittable[ReasoningInfo] = None
    tool_info: Omittable[ToolInfo] = None
    llm_info: Omittable[LlmInfo] = None
    context_info: Omittable[ContextInfo] = None
    memory_info: Omittable[MemoryInfo] = None
    reflection_info: Omittable[ReflectionInfo] = None
    metrics: Omittable[Metrics] = None


class Metadata(OpenModel, read_only=True):
    version: Omittable[str] = None
    environment: Omittable[str] = None
    tags: Omittable[list[str]] = None
    source: Omittable[str] = None


class AgentEvent(OpenModel, keys=to_camel, read_only=True):
    """Schema for monitoring and observing LLM agent behavior and performance"""

    event_id: str
    """Unique identifier for the event"""
    timestamp: DateTime
    """When the event occurred"""
    event_type: EventType
    """Type of agent event"""
    agent_id: str
    """Unique identifier for the agent instance"""
    session_id: Omittable[str] = None
    """Identifier for the current interaction session"""
    parent_event_id: Omittable[str] = None
    """ID of the parent event if this is part of a sequence"""
    data: AgentEventData
    metadata: Omittable[Metadata] = None
