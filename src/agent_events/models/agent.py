"""The models of `AgentEvent`.

Generated from schemas/agent-event.schema.json by `make generate`. Do not edit.
"""

from typing import Annotated, Literal, TypeAlias

from agent_events.models.base import OpenModel
from agent_events.models.containers import JsonObject
from agent_events.models.keys import Key, OptionalKey
from agent_events.models.rules import Rule
from agent_events.models.scalars import DateTime, Integer, Number, WholeNumber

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

Progress: TypeAlias = Annotated[
    Number, Rule("must be at least 0 and at most 100", {"minimum": 0, "maximum": 100})
]

StrategyType: TypeAlias = Literal[
    "straight", "reasoning_and_act", "chain_of_thought", "plan_and_act", "custom"
]

Severity: TypeAlias = Literal["DEBUG", "INFO", "WARNING", "ERROR", "CRITICAL"]


class TaskInfo(OpenModel):
    task_id: Annotated[str | None, OptionalKey("taskId")] = None
    task_type: Annotated[str | None, OptionalKey("taskType")] = None
    task_description: Annotated[str | None, OptionalKey("taskDescription")] = None
    priority: Annotated[Priority | None, OptionalKey("priority")] = None
    status: Annotated[str | None, OptionalKey("status")] = None
    progress: Annotated[Progress | None, OptionalKey("progress")] = None
    requires_tools: Annotated[bool | None, OptionalKey("requiresTools")] = None


class ContextFactor(OpenModel):
    factor: Annotated[str | None, OptionalKey("factor")] = None
    weight: Annotated[Number | None, OptionalKey("weight")] = None
    info: Annotated[JsonObject | None, OptionalKey("info")] = None


class MatchedPattern(OpenModel):
    pattern: Annotated[str | None, OptionalKey("pattern")] = None
    weight: Annotated[Number | None, OptionalKey("weight")] = None
    matches: Annotated[list[str] | None, OptionalKey("matches")] = None


class ContextHistoryEntry(OpenModel):
    timestamp: Annotated[str | None, OptionalKey("timestamp")] = None
    length: Annotated[Number | None, OptionalKey("length")] = None
    threshold: Annotated[Number | None, OptionalKey("threshold")] = None


class UserPreference(OpenModel):
    value: Annotated[str | None, OptionalKey("value")] = None
    source: Annotated[str | None, OptionalKey("source")] = None
    timestamp: Annotated[str | None, OptionalKey("timestamp")] = None


class DecisionMetrics(OpenModel):
    matched_patterns: Annotated[list[MatchedPattern] | None, OptionalKey("matchedPatterns")] = None
    context_history: Annotated[list[ContextHistoryEntry] | None, OptionalKey("contextHistory")] = (
        None
    )
    user_preference: Annotated[UserPreference | None, OptionalKey("userPreference")] = None


class StrategyInfo(OpenModel):
    current_strategy: Annotated[StrategyType, Key("currentStrategy")]
    previous_strategy: Annotated[str | None, OptionalKey("previousStrategy")] = None
    selection_reason: Annotated[str | None, OptionalKey("selectionReason")] = None
    confidence_score: Annotated[Number | None, OptionalKey("confidenceScore")] = None
    context_factors: Annotated[list[ContextFactor] | None, OptionalKey("contextFactors")] = None
    decision_metrics: Annotated[DecisionMetrics | None, OptionalKey("decisionMetrics")] = None


class PromptInfo(OpenModel):
    prompt_id: Annotated[str | None, OptionalKey("promptId")] = None
    prompt_template: Annotated[str | None, OptionalKey("promptTemplate")] = None
    prompt_tokens: Annotated[Integer | None, OptionalKey("promptTokens")] = None
    variables: Annotated[JsonObject | None, OptionalKey("variables")] = None
    strategy: Annotated[str | None, OptionalKey("strategy")] = None
    temperature: Annotated[Number | None, OptionalKey("temperature")] = None
    max_tokens: Annotated[Integer | None, OptionalKey("maxTokens")] = None
    system_prompt: Annotated[str | None, OptionalKey("systemPrompt")] = None
    user_prompt: Annotated[str | None, OptionalKey("userPrompt")] = None
    prompt_constraints: Annotated[list[str] | None, OptionalKey("promptConstraints")] = None


class ReasoningInfo(OpenModel):
    analysis: Annotated[str | None, OptionalKey("analysis")] = None
    plan: Annotated[list[str] | None, OptionalKey("plan")] = None
    thoughts: Annotated[str | None, OptionalKey("thoughts")] = None
    next_steps: Annotated[list[str] | None, OptionalKey("next_steps")] = None
    expectation: Annotated[str | None, OptionalKey("expectation")] = None
    review: Annotated[str | None, OptionalKey("review")] = None
    suggestions: Annotated[list[str] | None, OptionalKey("suggestions")] = None


class AlternativeTool(OpenModel):
    tool_name: Annotated[str | None, OptionalKey("toolName")] = None
    relevance_score: Annotated[Number | None, OptionalKey("relevanceScore")] = None


class ToolInfo(OpenModel):
    tool_id: Annotated[str | None, OptionalKey("toolId")] = None
    tool_name: Annotated[str | None, OptionalKey("toolName")] = None
    tool_description: Annotated[str | None, OptionalKey("toolDescription")] = None
    arguments: Annotated[JsonObject | None, OptionalKey("arguments")] = None
    execution_start: Annotated[DateTime | None, OptionalKey("executionStart")] = None
    execution_end: Annotated[DateTime | None, OptionalKey("executionEnd")] = None
    status: Annotated[str | None, OptionalKey("status")] = None
    result: Annotated[JsonObject | None, OptionalKey("result")] = None
    error: Annotated[JsonObject | None, OptionalKey("error")] = None
    retry_count: Annotated[Integer | None, OptionalKey("retryCount")] = None
    selection_reason: Annotated[str | None, OptionalKey("selectionReason")] = None
    alternative_tools: Annotated[list[AlternativeTool] | None, OptionalKey("alternativeTools")] = (
        None
    )


class LlmInfo(OpenModel):
    model_id: Annotated[str | None, OptionalKey("modelId")] = None
    request_tokens: Annotated[Integer | None, OptionalKey("requestTokens")] = None
    response_tokens: Annotated[Integer | None, OptionalKey("responseTokens")] = None
    latency: Annotated[Number | None, OptionalKey("latency")] = None
    cost: Annotated[Number | None, OptionalKey("cost")] = None
    cached: Annotated[bool | None, OptionalKey("cached")] = None
    output_format: Annotated[str | None, OptionalKey("outputFormat")] = None
    parse_success: Annotated[bool | None, OptionalKey("parseSuccess")] = None
    reasoning: Annotated[str | None, OptionalKey("reasoning")] = None
    confidence: Annotated[Number | None, OptionalKey("confidence")] = None


class ContextInfo(OpenModel):
    previous_context: Annotated[str | None, OptionalKey("previousContext")] = None
    new_context: Annotated[str | None, OptionalKey("newContext")] = None
    switch_reason: Annotated[str | None, OptionalKey("switchReason")] = None
    context_size: Annotated[Integer | None, OptionalKey("contextSize")] = None
    relevant_tools: Annotated[list[str] | None, OptionalKey("relevantTools")] = None


class ToolHistoryEntry(OpenModel):
    tool_name: Annotated[str | None, OptionalKey("toolName")] = None
    usage: Annotated[Integer | None, OptionalKey("usage")] = None
    success_rate: Annotated[Number | None, OptionalKey("successRate")] = None


class MemoryInfo(OpenModel):
    operation: Annotated[str | None, OptionalKey("operation")] = None
    memory_type: Annotated[str | None, OptionalKey("memoryType")] = None
    key_terms: Annotated[list[str] | None, OptionalKey("keyTerms")] = None
    relevance_score: Annotated[Number | None, OptionalKey("relevanceScore")] = None
    memory_size: Annotated[Integer | None, OptionalKey("memorySize")] = None
    tool_history: Annotated[list[ToolHistoryEntry] | None, OptionalKey("toolHistory")] = None


class ReflectionInfo(OpenModel):
    reflection_type: Annotated[str | None, OptionalKey("reflectionType")] = None
    assessment: Annotated[str | None, OptionalKey("assessment")] = None
    confidence: Annotated[Number | None, OptionalKey("confidence")] = None
    improvements: Annotated[list[str] | None, OptionalKey("improvements")] = None
    reasoning: Annotated[str | None, OptionalKey("reasoning")] = None
    strategy_effectiveness: Annotated[Number | None, OptionalKey("strategyEffectiveness")] = None
    tool_effectiveness: Annotated[Number | None, OptionalKey("toolEffectiveness")] = None


class Metrics(OpenModel):
    response_time: Annotated[Number | None, OptionalKey("responseTime")] = None
    token_usage: Annotated[Integer | None, OptionalKey("tokenUsage")] = None
    memory_usage: Annotated[Integer | None, OptionalKey("memoryUsage")] = None
    cost_per_token: Annotated[Number | None, OptionalKey("costPerToken")] = None
    confidence_score: Annotated[Number | None, OptionalKey("confidenceScore")] = None
    accuracy_score: Annotated[Number | None, OptionalKey("accuracyScore")] = None
    tool_execution_time: Annotated[Number | None, OptionalKey("toolExecutionTime")] = None
    strategy_success_rate: Annotated[Number | None, OptionalKey("strategySuccessRate")] = None


class AgentEventData(OpenModel):
    task_info: Annotated[TaskInfo | None, OptionalKey("taskInfo")] = None
    strategy_info: Annotated[StrategyInfo | None, OptionalKey("strategyInfo")] = None
    prompt_info: Annotated[PromptInfo | None, OptionalKey("promptInfo")] = None
    reasoning_info: Annotated[ReasoningInfo | None, OptionalKey("reasoningInfo")] = None
    tool_info: Annotated[ToolInfo | None, OptionalKey("toolInfo")] = None
    llm_info: Annotated[LlmInfo | None, OptionalKey("llmInfo")] = None
    context_info: Annotated[ContextInfo | None, OptionalKey("contextInfo")] = None
    memory_info: Annotated[MemoryInfo | None, OptionalKey("memoryInfo")] = None
    reflection_info: Annotated[ReflectionInfo | None, OptionalKey("reflectionInfo")] = None
    metrics: Annotated[Metrics | None, OptionalKey("metrics")] = None


class Metadata(OpenModel):
    version: Annotated[str | None, OptionalKey("version")] = None
    environment: Annotated[str | None, OptionalKey("environment")] = None
    tags: Annotated[list[str] | None, OptionalKey("tags")] = None
    source: Annotated[str | None, OptionalKey("source")] = None


class AgentEvent(OpenModel):
    """Schema for monitoring and observing LLM agent behavior and performance"""

    event_id: Annotated[str, Key("eventId")]
    """Unique identifier for the event"""
    timestamp: DateTime
    """When the event occurred"""
    event_type: Annotated[EventType, Key("eventType")]
    """Type of agent event"""
    agent_id: Annotated[str, Key("agentId")]
    """Unique identifier for the agent instance"""
    session_id: Annotated[str | None, OptionalKey("sessionId")] = None
    """Identifier for the current interaction session"""
    parent_event_id: Annotated[str | None, OptionalKey("parentEventId")] = None
    """ID of the parent event if this is part of a sequence"""
    data: AgentEventData
    metadata: Annotated[Metadata | None, OptionalKey("metadata")] = None
