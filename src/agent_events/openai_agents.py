"""Records the runs of openai-agents. Needs the extra `openai-agents`."""

import json
import sys
from contextlib import suppress
from typing import Any, NamedTuple

try:
    from agents import tracing
except ImportError as error:
    message = (
        "agent_events.openai_agents needs the extra `openai-agents`: agent-events[openai-agents]"
    )
    raise ImportError(message) from error

from agent_events.recording.adapters import (
    AgentRecorder,
    OpenCall,
    Span,
    ToolSpan,
    UsageAdapter,
    UsageRecorder,
    open_spans,
)

__all__ = ["UsageProcessor"]


class StepError(Exception):
    """A failure that the framework noted on its span, and did not raise."""


class _Step(NamedTuple):
    """What is recorded for one of the framework's spans."""

    work: OpenCall | Span | None
    nearest_span: Span | None
    earlier_exception: BaseException | None
    """The one that was being handled when it began, which is no failure of its own."""


class UsageProcessor(tracing.TracingProcessor):
    """Emits one usage event for each model call. With `agent`, it records the steps too."""

    def __init__(self, recorder: UsageRecorder, *, agent: AgentRecorder | None = None) -> None:
        self._adapter, self._agent = UsageAdapter(recorder, steps=agent), agent
        self._adapter.check_fields()
        self._steps: dict[str, _Step] = {}

    def on_span_start(self, span: tracing.Span[Any]) -> None:
        above = self._steps.get(span.parent_id or "")
        nearest = above.nearest_span if above else None
        # A span that the program opened inside a tool is nearer than the tool.
        parent = None if nearest and nearest.event_id in open_spans.values() else nearest
        work = self._start(span.span_data, parent)
        own_span = work if isinstance(work, Span) else None
        self._steps[span.span_id] = _Step(work, own_span or nearest, sys.exception())

    def on_span_end(self, span: tracing.Span[Any]) -> None:
        if (step := self._steps.pop(span.span_id, None)) is None:
            return
        data, error = span.span_data, sys.exception()
        if error is None or error is step.earlier_exception:
            error = span.error and StepError(_described(span.error))
        if isinstance(step.work, OpenCall):
            _read_answer(step.work, data)
        elif isinstance(step.work, ToolSpan):  # the framework fills these in only by now
            step.work.set_arguments(_decoded(data.input))
            step.work.set_result(data.output)
        elif self._agent and data.type == "handoff":
            names = {"from": data.from_agent, "to": data.to_agent}
            name = f"handoff to {data.to_agent}"
            self._agent.tool(name, arguments=names, parent=step.nearest_span).begin().end(error)
        if step.work:
            step.work.end(error)

    def _start(self, data: Any, parent: Span | None) -> OpenCall | Span | None:
        if data.type in ("generation", "response"):
            settings = getattr(data, "model_config", None) or {}
            call = OpenCall(
                self._adapter,
                vendor="litellm" if settings.get("model_impl") == "litellm" else "openai",
                model=getattr(data, "model", None),
                url=settings.get("base_url"),
            )
            call.draw(self._agent, parent)
            call.await_request()
            return call
        if self._agent and data.type in ("task", "agent"):
            is_agent = (
                data.type == "agent"
            )  # a streamed run's root may begin in its reader's context
            task = self._agent.task(data.name, task_type="agent", parent=parent)
            return task.begin(is_ambient=is_agent)
        if self._agent and data.type == "function":
            return self._agent.tool(data.name, parent=parent).begin()
        return None

    def on_trace_start(self, trace: tracing.Trace) -> None: ...

    def on_trace_end(self, trace: tracing.Trace) -> None: ...

    def force_flush(self) -> None:
        """Each event is delivered at once, so none is waiting."""

    def shutdown(self) -> None:
        """The calls that are still open are ended at exit, like any others."""


def _read_answer(call: OpenCall, data: Any) -> None:
    """A `response` span has the whole response, unless sensitive data is kept out of traces."""
    if response := getattr(data, "response", None):
        call.name_model(response.model)
        call.reading.observe(response, is_whole=True)
    elif data.usage:
        call.reading.observe({"object": "response", "usage": data.usage}, is_whole=True)


def _described(error: tracing.SpanError) -> str:
    cause = (error["data"] or {}).get("error")
    return f"{error['message']}: {cause}" if cause else error["message"]


def _decoded(arguments: str | None) -> object:
    with suppress(TypeError, ValueError, RecursionError):
        return json.loads(arguments)  # type: ignore[arg-type]
    return arguments
