"""The builder of agent events."""

from collections.abc import Callable
from typing import Unpack

from agent_events.models import AgentEvent, EventType, PromptInfo
from agent_events.models.agent_keywords import (
    AgentKeywords,
    EmitKeywords,
    TaskKeywords,
    ToolKeywords,
)
from agent_events.models.usage_keywords import CallKeywords
from agent_events.runtime.recording.agent_builder import AgentBuilder
from agent_events.runtime.recording.checks import check_keywords
from agent_events.runtime.recording.delivery import Delivery
from agent_events.runtime.recording.masking import Masking
from agent_events.runtime.recording.spans import LlmSpan, Parent, TaskSpan, ToolSpan, parent_id
from agent_events.runtime.recording.usage import ModelRecorder


class AgentRecorder:
    """Records the steps of one agent.

    With `capture_tool_data=False`, tool arguments and results are left out of every event.
    `redact` replaces each text in an event's payload. Credentials that it leaves are masked,
    unless `mask_secrets` is False.
    `parent` is a span, an event or an event id; it defaults to the innermost open span.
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
        if redact is not None and not callable(redact):
            raise TypeError(f"redact must be callable, not {type(redact).__name__}")
        bound = check_keywords(AgentKeywords, fields, AgentEvent)
        delivery = Delivery(sink, on_error)
        masking = Masking(redact, mask_secrets, delivery.warnings.warn)
        self._builder = AgentBuilder(bound, delivery, capture_tool_data, masking)

    def emit(
        self, event_type: EventType, *, parent: Parent = None, **fields: Unpack[EmitKeywords]
    ) -> AgentEvent:
        """Emit one event with the given payload blocks."""
        return self._builder.emit(event_type, **{"parent_event_id": parent_id(parent), **fields})

    def task(
        self, description: str, *, parent: Parent = None, **fields: Unpack[TaskKeywords]
    ) -> TaskSpan:
        """A span for one task."""
        return TaskSpan(self._builder, parent, {**fields, "task_description": description})

    def tool(
        self,
        name: str,
        *,
        arguments: object = None,
        parent: Parent = None,
        **fields: Unpack[ToolKeywords],
    ) -> ToolSpan:
        """A span for one run of a tool. `arguments` may be any value."""
        return ToolSpan(self._builder, parent, {**fields, "tool_name": name}, arguments)

    def llm(
        self,
        model: ModelRecorder | str | None = None,
        *,
        prompt_info: PromptInfo | None = None,
        parent: Parent = None,
        **fields: Unpack[CallKeywords],
    ) -> LlmSpan:
        """A span for one model call. A `ModelRecorder` also emits its usage event, with `fields`."""
        if fields and not isinstance(model, ModelRecorder):
            raise TypeError(f"{', '.join(fields)}: usage fields need a model from a UsageRecorder")
        return LlmSpan(self._builder, parent, model, prompt_info, fields)


def sink_of(recorder: AgentRecorder) -> object:
    return recorder._builder.delivery.sink
