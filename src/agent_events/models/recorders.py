"""The builders of these events.

Generated from schemas/ by `agent-events generate`. Do not edit.
"""

from collections.abc import Callable
from typing import Unpack

from agent_events.runtime import (
    AgentSchema,
    BaseAgentRecorder,
    BaseCall,
    BaseLlmSpan,
    BaseModelRecorder,
    BaseUsageRecorder,
    Parent,
    TaskSpan,
    ToolSpan,
    UsageContext,
    UsageSchema,
)

from .agent import AgentEvent, AgentEventData, EventType, PromptInfo
from .agent_keywords import AgentKeywords, EmitKeywords, TaskKeywords, ToolKeywords
from .usage import ConfirmedUsageEvent, UnknownUsageEvent, UsageEvent
from .usage_keywords import (
    CallKeywords,
    ConfirmedKeywords,
    ModelKeywords,
    RecorderKeywords,
    UnknownKeywords,
    UsageFields,
)

USAGE_SCHEMA = UsageSchema(
    confirmed=ConfirmedUsageEvent,
    unknown=UnknownUsageEvent,
    recorder_keywords=RecorderKeywords,
    model_keywords=ModelKeywords,
    context_keywords=UsageFields,
    unknown_keywords=UnknownKeywords,
)
AGENT_SCHEMA = AgentSchema(AgentEvent, AgentEventData, AgentKeywords)


def usage_context(**fields: Unpack[UsageFields]) -> UsageContext:
    """Set fields for the calls within a `with` block, or in work that it hands over."""
    return UsageContext(USAGE_SCHEMA, fields)


class Call(BaseCall[UsageEvent]):
    """One request to a model. Get one from `ModelRecorder.call`."""


class ModelRecorder(BaseModelRecorder[UsageEvent]):
    """Records the calls to one model. Get one from `UsageRecorder.model`."""

    def confirmed(self, **fields: Unpack[ConfirmedKeywords]) -> ConfirmedUsageEvent:
        """Emit an event with counts that you already have."""
        return self._emit(ConfirmedUsageEvent, fields)

    def unknown(self, **fields: Unpack[UnknownKeywords]) -> UnknownUsageEvent:
        """Emit an event for a call whose counts are not known."""
        return self._emit(UnknownUsageEvent, fields)

    def record(self, response: object, **fields: Unpack[CallKeywords]) -> UsageEvent:
        """Emit the event for a whole response: a dict, or the provider's own object."""
        return self._record(response, fields)

    def call(self, **fields: Unpack[CallKeywords]) -> Call:
        """Time one request in a `with` block, which emits an event however it ends."""
        return Call(self, fields)


class UsageRecorder(BaseUsageRecorder):
    """Holds the sink, and the fields that all usage events of an application share."""

    def __init__(
        self,
        *,
        sink: Callable[[UsageEvent], object] | None = None,
        on_error: Callable[[Exception, UsageEvent], object] | None = None,
        **fields: Unpack[RecorderKeywords],
    ) -> None:
        super().__init__(USAGE_SCHEMA, sink, on_error, fields)

    def model(self, **fields: Unpack[ModelKeywords]) -> ModelRecorder:
        """Bind the fields of one model, for recording its calls."""
        return ModelRecorder(self, fields)

    def _take_fields(self, **fields: Unpack[UsageFields]) -> None:
        """Shows type checkers which keywords `instrument` takes with this recorder."""


class LlmSpan(BaseLlmSpan[UsageEvent]):
    """One model call. Get one from `AgentRecorder.llm`.

    The id of its LLM_REQUEST event is the `model_call_id` of its usage event.
    """


class AgentRecorder(BaseAgentRecorder):
    """Records the steps of one agent.

    With `capture_tool_data=False`, tool arguments and results are left out of every
    event. `redact` replaces each text in an event's payload. Credentials that it leaves
    are masked, unless `mask_secrets` is False. `parent` is a span, an event or an
    event's id, and defaults to the innermost open span.
    """

    def __init__(
        self,
        *,
        sink: Callable[[AgentEvent], object] | None = None,
        on_error: Callable[[Exception, AgentEvent], object] | None = None,
        capture_tool_data: bool = True,
        redact: Callable[[str], str] | None = None,
        mask_secrets: bool = True,
        **fields: Unpack[AgentKeywords],
    ) -> None:
        super().__init__(
            AGENT_SCHEMA,
            sink,
            on_error,
            fields,
            capture_tool_data=capture_tool_data,
            redact=redact,
            mask_secrets=mask_secrets,
        )

    def emit(
        self,
        event_type: EventType,
        *,
        parent: Parent = None,
        **fields: Unpack[EmitKeywords],
    ) -> AgentEvent:
        """Emit one event with the given payload blocks."""
        return self._emit(AgentEvent, event_type, parent, fields)

    def task(
        self, description: str, *, parent: Parent = None, **fields: Unpack[TaskKeywords]
    ) -> TaskSpan:
        """A span for one task."""
        return self._task(description, parent, fields)

    def tool(
        self,
        name: str,
        *,
        arguments: object = None,
        parent: Parent = None,
        **fields: Unpack[ToolKeywords],
    ) -> ToolSpan:
        """A span for one run of a tool. `arguments` may be any value."""
        return self._tool(name, arguments, parent, fields)

    def llm(
        self,
        model: ModelRecorder | str | None = None,
        *,
        prompt_info: PromptInfo | None = None,
        parent: Parent = None,
        **fields: Unpack[CallKeywords],
    ) -> LlmSpan:
        """A span for one model call. A `ModelRecorder` also emits its usage event."""
        return self._llm(LlmSpan, model, prompt_info, parent, fields)
