"""Turns events into the spans and metrics of the GenAI conventions."""

from collections import OrderedDict
from dataclasses import dataclass
from datetime import datetime

from opentelemetry import metrics, trace
from opentelemetry.context import Context

from agent_events.locks import ForkSafe
from agent_events.models.events import AnyAgentEvent, AnyUsageEvent, Event
from agent_events.otel.attributes import Attributes, given, nanoseconds, of_agent, of_usage
from agent_events.recording.spans import parent_id

_MOST_REMEMBERED = 10_000
_OPERATIONS = {
    "TASK_STARTED": "invoke_agent",
    "TOOL_STARTED": "execute_tool",
    "LLM_REQUEST": "chat",
}
_CLOSES = {
    "TASK_COMPLETED": "invoke_agent",
    "TOOL_COMPLETED": "execute_tool",
    "TOOL_ERROR": "execute_tool",
    "LLM_RESPONSE": "chat",
}
_NAMED_BY = {
    "invoke_agent": "gen_ai.agent.name",
    "execute_tool": "gen_ai.tool.name",
    "chat": "gen_ai.request.model",
}
_IN_METRICS = (
    "gen_ai.operation.name",
    "gen_ai.provider.name",
    "gen_ai.request.model",
    "gen_ai.response.model",
)


@dataclass
class _Step:
    span: trace.Span
    started: datetime | None
    attributes: Attributes


class OtelSpanSink:
    """A sink that makes one trace of an agent's run, under the span that is current when it starts."""

    def __init__(
        self,
        tracer_provider: trace.TracerProvider | None = None,
        meter_provider: metrics.MeterProvider | None = None,
    ) -> None:
        """The providers default to the global ones."""
        self._tracer = trace.get_tracer("agent_events", tracer_provider=tracer_provider)
        meter = metrics.get_meter("agent_events", meter_provider=meter_provider)
        self._tokens = meter.create_histogram(
            "gen_ai.client.token.usage",
            unit="{token}",
            explicit_bucket_boundaries_advisory=[4**power for power in range(14)],
        )
        self._duration = meter.create_histogram(
            "gen_ai.client.operation.duration",
            unit="s",
            explicit_bucket_boundaries_advisory=[2**power / 100 for power in range(14)],
        )
        self._guard = ForkSafe()
        self._open: OrderedDict[str, _Step] = OrderedDict()
        self._ended: OrderedDict[str, trace.SpanContext] = OrderedDict()

    def __call__(self, event: Event) -> None:
        with self._guard.lock:
            if isinstance(event, AnyUsageEvent):
                self._take_usage(event)
            elif isinstance(event, AnyAgentEvent):
                self._take_step(event)

    def _take_usage(self, event: AnyUsageEvent) -> None:
        attributes = of_usage(event) | {"agent_events.usage_status": event.usage_status}
        if step := self._open.get(event.model_call_id):
            asked_for = step.attributes.get("gen_ai.request.model")
            step.attributes |= attributes | given({"gen_ai.request.model": asked_for})
        elif event.event_id not in self._ended:  # else it is a repeat
            step = self._start(
                "chat", attributes, event.started_at or event.completed_at, parent_id(None)
            )
            step.started = event.started_at
            self._end(event.event_id, step, event.completed_at)

    def _take_step(self, event: AnyAgentEvent) -> None:
        if operation := _OPERATIONS.get(event.event_type):
            if event.event_id not in self._open:
                attributes = of_agent(event) | given(
                    {_NAMED_BY[operation]: _subject(event, operation)}
                )
                self._open[event.event_id] = self._start(
                    operation, attributes, event.timestamp, event.parent_event_id
                )
            if len(self._open) > _MOST_REMEMBERED:
                oldest, abandoned = self._open.popitem(last=False)
                abandoned.started, abandoned.attributes["error.type"] = None, "abandoned"
                self._end(oldest, abandoned, event.timestamp)
            return

        opening_id = event.parent_event_id or ""
        if (step := self._open.get(opening_id)) is None:
            return
        closes = _CLOSES.get(event.event_type) == step.attributes["gen_ai.operation.name"]
        if (closes or event.event_type == "ERROR") and (error := _error_type(event)):
            step.attributes.setdefault("error.type", error)
        if not closes:
            step.span.add_event(event.event_type, timestamp=nanoseconds(event.timestamp))
            return
        if llm := event.data.llm_info:
            reported = {
                "gen_ai.response.model": llm.model_id,
                "gen_ai.usage.input_tokens": llm.request_tokens,
                "gen_ai.usage.output_tokens": llm.response_tokens,
            }
            step.attributes = given(reported) | step.attributes
        self._end(opening_id, self._open.pop(opening_id), event.timestamp)

    def _start(
        self, operation: str, attributes: Attributes, when: datetime, parent: str | None
    ) -> _Step:
        attributes = {"gen_ai.operation.name": operation, **attributes}
        span = self._tracer.start_span(
            f"{operation} {attributes.get(_NAMED_BY[operation], '')}".strip(),
            context=self._context_of(parent or ""),
            kind=trace.SpanKind.CLIENT if operation == "chat" else trace.SpanKind.INTERNAL,
            attributes=attributes,
            start_time=nanoseconds(when),
        )
        return _Step(span, when, attributes)

    def _context_of(self, event_id: str) -> Context | None:
        if step := self._open.get(event_id):
            return trace.set_span_in_context(step.span)
        ended = self._ended.get(event_id)
        return trace.set_span_in_context(trace.NonRecordingSpan(ended)) if ended else None

    def _end(self, event_id: str, step: _Step, when: datetime) -> None:
        step.span.set_attributes(step.attributes)
        if "error.type" in step.attributes:
            step.span.set_status(trace.StatusCode.ERROR)
        step.span.end(nanoseconds(when))
        self._ended[event_id] = step.span.get_span_context()
        if len(self._ended) > _MOST_REMEMBERED:
            self._ended.popitem(last=False)

        labels = given({name: step.attributes.get(name) for name in _IN_METRICS})
        for side in ("input", "output"):
            if isinstance(tokens := step.attributes.get(f"gen_ai.usage.{side}_tokens"), int):
                self._tokens.record(tokens, labels | {"gen_ai.token.type": side})
        if step.started:
            labels |= given({"error.type": step.attributes.get("error.type")})
            self._duration.record(max((when - step.started).total_seconds(), 0), labels)


def _subject(event: AnyAgentEvent, operation: str) -> str | None:
    task, tool, llm = event.data.task_info, event.data.tool_info, event.data.llm_info
    if operation == "invoke_agent":
        # A description can be long and private, and a span's name must be neither.
        is_named = task and task.task_type == "agent"
        return task.task_description if task and is_named else event.agent_id
    if operation == "execute_tool":
        return tool.tool_name if tool else None
    return llm.model_id if llm else None


def _error_type(event: AnyAgentEvent) -> str | None:
    task, tool = event.data.task_info, event.data.tool_info
    if tool and tool.error:
        return str(tool.error.get("name") or "_OTHER")
    has_failed = event.event_type in ("ERROR", "TOOL_ERROR") or (task and task.status == "failed")
    return "_OTHER" if has_failed else None
