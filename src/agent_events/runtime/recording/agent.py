"""The builder of agent events."""

from collections.abc import Callable, Mapping
from typing import Any, TypeVar, cast

from agent_events.exact import Model
from agent_events.runtime.recording.agent_builder import AgentBuilder
from agent_events.runtime.recording.delivery import Delivery
from agent_events.runtime.recording.masking import Masking
from agent_events.runtime.recording.schemas import AgentSchema
from agent_events.runtime.recording.spans import BaseLlmSpan, Parent, TaskSpan, ToolSpan, parent_id
from agent_events.runtime.recording.usage import BaseModelRecorder

_Event = TypeVar("_Event", bound=Model)
_Span = TypeVar("_Span", bound=BaseLlmSpan[Any])


class BaseAgentRecorder:
    """The `AgentRecorder` of any package. Each package gives its subclass typed keywords."""

    def __init__(
        self,
        schema: AgentSchema,
        sink: Callable[[Any], object] | None,
        on_error: Callable[[Exception, Any], object] | None,
        fields: Mapping[str, object],
        *,
        capture_tool_data: bool = True,
        redact: Callable[[str], str] | None = None,
        mask_secrets: bool = True,
    ) -> None:
        if redact is not None and not callable(redact):
            raise TypeError(f"redact must be callable, not {type(redact).__name__}")
        bound, delivery = schema.checked(fields), Delivery(sink, on_error)
        masking = Masking(redact, mask_secrets, delivery.warnings.warn)
        self._builder = AgentBuilder(schema, bound, delivery, capture_tool_data, masking)

    def _emit(
        self, model: type[_Event], event_type: str, parent: Parent, fields: Mapping[str, object]
    ) -> _Event:
        """`model` is the class of this recorder's events, for type checkers."""
        event = self._builder.emit(event_type, {"parent_event_id": parent_id(parent), **fields})
        return cast("_Event", event)

    def _task(self, description: str, parent: Parent, fields: Mapping[str, object]) -> TaskSpan:
        return TaskSpan(self._builder, parent, {**fields, "task_description": description})

    def _tool(
        self, name: str, arguments: object, parent: Parent, fields: Mapping[str, object]
    ) -> ToolSpan:
        return ToolSpan(self._builder, parent, {**fields, "tool_name": name}, arguments)

    def _llm(
        self,
        span_class: type[_Span],
        model: BaseModelRecorder[Any] | str | None,
        prompt_info: Model | None,
        parent: Parent,
        fields: Mapping[str, object],
    ) -> _Span:
        if fields and not isinstance(model, BaseModelRecorder):
            raise TypeError(f"{', '.join(fields)}: usage fields need a model from a UsageRecorder")
        return span_class(self._builder, parent, model, prompt_info, fields)


class AgentSteps:
    """The spans that an adapter makes, with a recorder of any package."""

    def __init__(self, recorder: BaseAgentRecorder) -> None:
        if not isinstance(recorder, BaseAgentRecorder):
            raise TypeError(f"expected an AgentRecorder, not {type(recorder).__name__}")
        self._recorder, self.sink = recorder, recorder._builder.delivery.sink

    def agent(self, name: str, parent: Parent = None) -> TaskSpan:
        return self._recorder._task(name, parent, {"task_type": "agent"})

    def tool(
        self, name: str, arguments: object = None, parent: Parent = None, tool_id: str | None = None
    ) -> ToolSpan:
        return self._recorder._tool(name, arguments, parent, {"tool_id": tool_id})

    def llm(self, model_id: str | None, parent: Parent) -> BaseLlmSpan[Any]:
        return self._recorder._llm(BaseLlmSpan, model_id, None, parent, {})
