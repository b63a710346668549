"""Blocks that emit an opening and a closing event, and parent whatever happens between."""

from collections.abc import Mapping
from datetime import datetime
from types import FrameType
from typing import Any, Generic, Self, TypeAlias, TypeVar

from agent_events.exact import JsonObject, Model
from agent_events.runtime.providers import Reading
from agent_events.runtime.recording import clock
from agent_events.runtime.recording.agent_builder import AgentBuilder
from agent_events.runtime.recording.block import Block
from agent_events.runtime.recording.context import innermost_span_id, push_span
from agent_events.runtime.recording.flushing import unfinished
from agent_events.runtime.recording.renames import with_first_names
from agent_events.runtime.recording.stack import Layer
from agent_events.runtime.recording.usage import BaseCall, BaseModelRecorder
from agent_events.runtime.shapes import AgentShape, is_agent

_Value = TypeVar("_Value")
_Event = TypeVar("_Event")
_Fields = dict[str, object]


class Span(Block):
    event_id: str
    """The id of the opening event."""
    is_ambient = True
    """Whether it becomes the parent of what happens in its context."""
    _layer: Layer[str] | None = None

    def __init__(self, builder: AgentBuilder, parent: "Parent") -> None:
        self.event_id = clock.new_id()
        self._builder, self._parent = builder, parent

    def begin(self, *, is_ambient: bool = True) -> Self:
        """Open the span without a `with` block, as an adapter must."""
        self.is_ambient = is_ambient
        return self._enter(None)

    def end(self, error: BaseException | None = None) -> None:
        """Close a span that `begin` opened. This may be done in any context, and more than once."""
        layer, self._layer = self._layer, None
        if layer:
            layer.leave(error)
        self._close(error)

    def _emit_opening(
        self, event_type: str, now: datetime, blocks: _Fields, generator: FrameType | None
    ) -> None:
        parent = parent_id(self._parent)
        if self.is_ambient:  # already, so that a sink can tell a live span from a replayed one
            self._layer = push_span(self.event_id, generator)
        try:
            self._builder.emit_step(event_type, self.event_id, parent, now, blocks, "forbid")
        except BaseException:
            self.end()
            raise
        self._started = clock.seconds()
        unfinished[self] = self._abandon

    def _abandon(self, error: BaseException) -> None:
        if self._layer:
            self._layer.withdraw()
        self.end(error)

    def _close(self, error: BaseException | None) -> None:
        if self._layer:
            self._layer.leave(error)
        if unfinished.pop(self, None):
            self._emit_closing(error, round((clock.seconds() - self._started) * 1_000_000) / 1000)

    def _emit_closing(self, error: BaseException | None, milliseconds: float) -> None:
        raise NotImplementedError

    def _emit(self, event_type: str, blocks: _Fields) -> None:
        self._builder.emit_step(
            event_type, clock.new_id(), self.event_id, clock.now(), blocks, "ignore"
        )

    def _emit_error(self, error: BaseException, blocks: _Fields) -> None:
        # `toolInfo.error` is the schema's only place for an error.
        self._emit("ERROR", {"tool_info": {"error": self._builder.error_data(error)}, **blocks})


Parent: TypeAlias = Span | AgentShape | str | None


def parent_id(parent: Parent) -> str | None:
    if parent is None:
        return innermost_span_id()
    return parent.event_id if isinstance(parent, Span) or is_agent(parent) else parent


class TaskSpan(Span):
    """One task. Get one from `AgentRecorder.task`."""

    def __init__(self, builder: AgentBuilder, parent: Parent, info: Mapping[str, object]) -> None:
        super().__init__(builder, parent)
        self._info = builder.masked(info)

    def _open(self, generator: FrameType | None) -> None:
        info = self._info | {"status": "running"}
        self._emit_opening("TASK_STARTED", clock.now(), {"task_info": info}, generator)

    def _emit_closing(self, error: BaseException | None, milliseconds: float) -> None:
        metrics = {"response_time": milliseconds}
        info = self._info | {"status": _status(error)}
        if error is not None and info["status"] == "failed":
            self._emit_error(error, {"task_info": info})
        self._emit("TASK_COMPLETED", {"task_info": info, "metrics": metrics})


class ToolSpan(Span):
    """One run of a tool. Get one from `AgentRecorder.tool`."""

    _arguments: JsonObject | None = None
    _late_arguments: JsonObject | None = None
    _result: JsonObject | None = None

    def __init__(
        self, builder: AgentBuilder, parent: Parent, info: Mapping[str, object], arguments: object
    ) -> None:
        super().__init__(builder, parent)
        self._info = builder.masked(info)
        if arguments is not None:
            self._arguments = builder.tool_data(arguments)

    def set_arguments(self, value: object) -> None:
        """For an adapter that learns the arguments late. They go in the closing event."""
        self._late_arguments = None if value is None else self._builder.tool_data(value)

    def set_result(self, value: object) -> None:
        """Take a snapshot of the tool's result, which may be any value."""
        self._result = self._builder.tool_data(value)

    def _open(self, generator: FrameType | None) -> None:
        self._info["execution_start"] = now = clock.now()
        info = self._info.copy()
        info["status"] = "running"
        if self._arguments is not None:
            info["arguments"] = self._arguments
        self._emit_opening("TOOL_STARTED", now, {"tool_info": info}, generator)

    def _emit_closing(self, error: BaseException | None, milliseconds: float) -> None:
        metrics = {"tool_execution_time": milliseconds}
        info = self._info
        info["execution_end"] = now = clock.now()
        info["status"] = status = _status(error)
        if self._late_arguments is not None:
            info["arguments"] = self._late_arguments
        event_type = "TOOL_COMPLETED"
        if error is not None and status == "failed":
            event_type, info["error"] = "TOOL_ERROR", self._builder.error_data(error)
        elif self._result is not None:
            info["result"] = self._result
        blocks: _Fields = {"tool_info": info, "metrics": metrics}
        self._builder.emit_step(event_type, clock.new_id(), self.event_id, now, blocks, "ignore")


class BaseLlmSpan(Span, Generic[_Event]):
    """The `LlmSpan` of a package whose usage events are `_Event`."""

    def __init__(
        self,
        builder: AgentBuilder,
        parent: Parent,
        model: BaseModelRecorder[_Event] | str | None,
        prompt_info: Model | None,
        usage_fields: Mapping[str, Any],
    ) -> None:
        super().__init__(builder, parent)
        self.event_id = usage_fields.get("model_call_id", self.event_id)
        self._prompt_info, self._reading = prompt_info, Reading()
        self._call: BaseCall[_Event] | None = None
        self._model_id: str | None = None
        self._taken_usage: _Event | None = None
        if isinstance(model, BaseModelRecorder):
            self._call = BaseCall(model, {**usage_fields, "model_call_id": self.event_id})
        else:
            self._model_id = model

    def take_usage(self, event: _Event) -> None:
        """For an adapter, which emits the usage event itself."""
        self._taken_usage = event

    @property
    def usage_event(self) -> _Event | None:
        """The emitted usage event, once the block has ended."""
        return self._call.event if self._call else self._taken_usage

    def observe(self, response: _Value) -> _Value:
        """Take the response, or each chunk of a stream. Returns it unchanged."""
        (self._call or self._reading).observe(response)
        return response

    def _open(self, generator: FrameType | None) -> None:
        if self._call:
            self._model_id = self._call.begin(generator)
        info = _given({"model_id": self._model_id})
        blocks = {"llm_info": info} | self._builder.masked({"prompt_info": self._prompt_info})
        self._emit_opening("LLM_REQUEST", clock.now(), blocks, generator)

    def _emit_closing(self, error: BaseException | None, milliseconds: float) -> None:
        try:
            if self._call:
                self._call.__exit__(None, error, None)
        finally:
            info = _given({**self._outcome(), "latency": milliseconds})
            if error is not None and _status(error) == "failed":
                self._emit_error(error, {"llm_info": _given({"model_id": self._model_id})})
            self._emit("LLM_RESPONSE", {"llm_info": info})

    def _outcome(self) -> dict[str, object]:
        source: Mapping[str, object]
        if isinstance(event := self.usage_event, Model):
            source = with_first_names(type(event), vars(event))
        else:
            source = {**self._reading.ids(), **(self._reading.counts or {})}
        model_id = source.get("upstream_model_id")
        is_text = isinstance(model_id, str) and model_id.isprintable()
        return {
            "model_id": model_id if is_text else self._model_id,
            "request_tokens": source.get("input_tokens"),
            "response_tokens": source.get("output_tokens"),
        }


def _status(error: BaseException | None) -> str:
    if error is None:
        return "completed"
    # LangGraph pauses a run, as for `interrupt()`, by raising.
    is_pause = any(cls.__name__ == "GraphBubbleUp" for cls in type(error).__mro__)
    return "interrupted" if is_pause else "failed"


def _given(fields: Mapping[str, object]) -> dict[str, object]:
    return {name: value for name, value in fields.items() if value is not None}
