"""What the generator needs to know beyond the schemas: modules, names, the tag, and the builders."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Self

from ..config import Options
from .upgrades import KeyPath, Step

BINDINGS = {
    "__init__": "Typed, schema-exact events for LLM token usage and agent steps.",
    "__main__": "The commands `validate`, `summary`, `export` and `trace`, for these events.",
    "events": "The kinds of event, taken together.",
    "codec": "Reads these events from JSON and from logs.",
    "recorders": "The builders of these events.",
    "totals": "Totals usage over several logs, counting each call once.",
    "tables": "The calls of a log as an Arrow table. Needs the extra `tables`.",
    "testing": "Valid events from a few keywords, and a fixed clock, for your tests.",
}
"""The modules that bind the runtime to the models, with their summaries. Each has a template."""

BOUND_NAMES = (
    *("AnyAgentEvent", "AnyUsageEvent", "Event", "InvalidEventError", "JsonValue", "Sink"),
    *("dumps", "loads", "parse", "to_dict", "upgrade", "JsonlSink", "read_events"),
    *("UsageRecorder", "ModelRecorder", "Call", "UsageFields", "usage_context"),
    *("AgentRecorder", "LlmSpan", "TaskSpan", "ToolSpan", "flush", "keep_context"),
)
"""What an SDK exports beside its models."""


@dataclass(frozen=True)
class KeywordSet:
    """The keyword arguments of a builder: the fields of `models`, less constants and `omit`."""

    name: str
    description: str
    models: tuple[str, ...]
    require: tuple[str, ...] = ()
    omit: tuple[str, ...] = ()
    """Fields that the builder sets itself, and the names of its other parameters."""
    is_base: bool = False
    """Only these can be extended. The others are closed, or ty would allow any further keyword."""


@dataclass(frozen=True)
class KindSettings:
    """What holds for every version of one kind of event."""

    signature_key: str | None = None
    """The key by which an invalid event is known to be meant as this kind."""
    names: Mapping[str, str] = field(default_factory=dict)
    """Released names by their place in a document (`*` is any item), so no edit moves one."""
    keyword_sets: tuple[KeywordSet, ...] = ()
    tag: str | None = None
    """The key whose `if`/`then` rules split the root into one class for each value."""
    frozen_throughout: bool = False

    def options(self, root: str, earlier_keys: Mapping[KeyPath, tuple[str, ...]]) -> Options:
        names = {tuple(path.split("/")): name for path, name in self.names.items()}
        return Options(
            root,
            tag=self.tag,
            names={(): root, **names},
            is_released=True,
            frozen_throughout=self.frozen_throughout,
            keeps_datetimes=self.signature_key is not None,
            earlier_keys=earlier_keys,
        )

    def after(self, step: Step) -> Self:
        """These settings are in the first version's keys. This follows one version's renames."""
        return replace(
            self,
            signature_key=self.signature_key and step.after((self.signature_key,))[0],
            tag=self.tag and step.after((self.tag,))[0],
            names={"/".join(step.after(tuple(p.split("/")))): n for p, n in self.names.items()},
        )


_DEPLOYMENT = ("deployment_id", "workspace_id")
_MODEL = ("provider_profile_id", "provider_adapter", "model_alias", "upstream_model_id")
TOKENS = ("input_tokens", "output_tokens")
_COUNTS = (*TOKENS, "provider_total_tokens", "input_token_details", "output_token_details")
_CALL_IDS = ("event_id", "model_call_id", "provider_request_id")
_PER_CALL = (*_CALL_IDS, *_COUNTS, "started_at", "observed_at", "completed_at")
_NOT_OF_A_CALL = (*_COUNTS, "response", "model", "parent", "prompt_info")
_DELIVERY = ("sink", "on_error")

USAGE = KindSettings(
    signature_key="usage_status",
    tag="usage_status",
    frozen_throughout=True,
    names={"scope": "Scope"},
    keyword_sets=(
        KeywordSet(
            "AttributionKeywords",
            "Fields that every usage builder takes.",
            ("UsageEvent",),
            omit=(*_PER_CALL, *_DEPLOYMENT, *_MODEL, *_DELIVERY),
            is_base=True,
        ),
        KeywordSet(
            "RecorderKeywords",
            "Fields that `UsageRecorder` takes.",
            ("UsageEvent",),
            require=("deployment_id",),
            omit=(*_PER_CALL, *_DELIVERY),
        ),
        KeywordSet(
            "ModelKeywords",
            "Fields that `UsageRecorder.model` takes.",
            ("UsageEvent",),
            require=_MODEL,
            omit=_PER_CALL,
        ),
        KeywordSet(
            "SharedKeywords",
            "Fields that do not belong to one call.",
            ("UsageEvent",),
            omit=_PER_CALL,
            is_base=True,
        ),
        KeywordSet(
            "UsageFields",
            "Fields that can hold for many calls, as `usage_context` takes them.",
            ("UsageEvent",),
            omit=_PER_CALL,
        ),
        KeywordSet(
            "CallBaseKeywords",
            "Fields that every builder of one call's event takes.",
            ("UsageEvent",),
            omit=_NOT_OF_A_CALL,
            is_base=True,
        ),
        KeywordSet(
            "CallKeywords",
            "Fields of one call whose counts are read from its response.",
            ("UsageEvent",),
            omit=_NOT_OF_A_CALL,
        ),
        KeywordSet(
            "SampleKeywords", "Fields that `testing.usage_event` takes.", ("ConfirmedUsageEvent",)
        ),
    ),
)

_PER_STEP = ("event_id", "timestamp", "event_type", "parent_event_id", "data")
_TOOL_OUTCOME = ("status", "result", "error", "execution_start", "execution_end")
_DECISION = "data/strategyInfo/decisionMetrics"

AGENT = KindSettings(
    signature_key="eventType",
    names={
        "$defs/severity": "Severity",
        "eventType": "EventType",
        "metadata": "Metadata",
        "data": "AgentEventData",
        "data/contextInfo": "ContextInfo",
        "data/llmInfo": "LlmInfo",
        "data/memoryInfo": "MemoryInfo",
        "data/memoryInfo/toolHistory/*": "ToolHistoryEntry",
        "data/metrics": "Metrics",
        "data/promptInfo": "PromptInfo",
        "data/reasoningInfo": "ReasoningInfo",
        "data/reflectionInfo": "ReflectionInfo",
        "data/strategyInfo": "StrategyInfo",
        "data/strategyInfo/contextFactors/*": "ContextFactor",
        "data/strategyInfo/currentStrategy": "StrategyType",
        _DECISION: "DecisionMetrics",
        f"{_DECISION}/contextHistory/*": "ContextHistoryEntry",
        f"{_DECISION}/matchedPatterns/*": "MatchedPattern",
        f"{_DECISION}/userPreference": "UserPreference",
        "data/taskInfo": "TaskInfo",
        "data/toolInfo": "ToolInfo",
        "data/toolInfo/alternativeTools/*": "AlternativeTool",
    },
    keyword_sets=(
        KeywordSet(
            "AgentKeywords",
            "Fields that `AgentRecorder` takes.",
            ("AgentEvent",),
            require=("agent_id",),
            omit=(*_PER_STEP, *_DELIVERY, "capture_tool_data", "redact", "mask_secrets"),
        ),
        KeywordSet(
            "EmitKeywords",
            "Fields and payload blocks that `AgentRecorder.emit` takes.",
            ("AgentEvent", "AgentEventData"),
            omit=("event_type", "data", "parent"),
        ),
        KeywordSet(
            "TaskKeywords",
            "Fields of `TaskInfo` that `AgentRecorder.task` takes.",
            ("TaskInfo",),
            omit=("task_description", "status", "description", "parent"),
        ),
        KeywordSet(
            "ToolKeywords",
            "Fields of `ToolInfo` that `AgentRecorder.tool` takes.",
            ("ToolInfo",),
            omit=("tool_name", "arguments", *_TOOL_OUTCOME, "name", "parent"),
        ),
    ),
)

SETTINGS = {"usage": USAGE, "agent": AGENT}
