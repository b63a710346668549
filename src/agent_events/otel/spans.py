"""Turns events into the spans and metrics of the GenAI conventions."""

from collections import OrderedDict
from dataclasses import dataclass
from datetime import datetime

from opentelemetry import context, metrics, trace

from agent_events.exact import Model
from agent_events.otel import attributes as names
from agent_events.otel.attributes import Attributes, given, nanoseconds
from agent_events.runtime.locks import ForkSafe
from agent_events.runtime.recording.context import innermost_span_id
from agent_events.runtime.request_ids import call_key
from agent_events.runtime.shapes import AgentShape, UsageShape, is_agent, is_usage

_MOST_OPEN = 10_000
_MOST_REMEMBERED = 100_000
_OPERATIONS = {
    "TASK_STARTED": "invoke_agent",
    "TOOL_STARTED": "execute_tool",
    "LLM_REQUEST": "chat",
}
_CLOSES = {
    "TASK_COMPLETED": "TASK_STARTED",
    "TOOL_COMPLETED": "TOOL_STARTED",
    "TOOL_ERROR": "TOOL_STARTED",
    "LLM_RESPONSE": "LLM_REQUEST",
}
_NAMED_BY = {"invoke_agent": "gen_ai.agent.name", "execute_tool": "gen_ai.tool.name"}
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
    opened_by: str = ""
    """The type of its opening event."""
    surrounds_calls: bool = False
    """Whether it is an `llm` span whose calls have spans of their own, which hold the tokens."""
    displaced: trace.Span | None = None
    """The span that was current before this one was made so."""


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
        self._seen: OrderedDict[str, trace.SpanContext | None] = OrderedDict()
        """The ids of recent events, to drop repeats by, with the span that each became."""
        self._ended_with_tokens: set[str] = set()

    def __call__(self, event: Model) -> None:
        if not (is_usage(event) or is_agent(event)):
            return
        with self._guard.lock:
            if event.event_id in self._open or self._is_repeat(event.event_id):
                return
            if is_usage(event):
                self._take_usage(event)
            elif event.event_type in _OPERATIONS:
                self._open_step(event)
            elif step := self._open.get(event.parent_event_id or ""):
                self._continue_step(step, event)

    def _is_repeat(self, key: str) -> bool:
        if key in self._seen:
            return True
        self._seen[key] = None
        if len(self._seen) > _MOST_REMEMBERED:
            self._ended_with_tokens.discard(self._seen.popitem(last=False)[0])
        return False

    def _take_usage(self, event: UsageShape) -> None:
        attributes = names.of_call(event)
        if (key := call_key(event)) != event.event_id and self._is_repeat(key):
            attributes = _without_tokens(attributes)  # the call was recorded by two routes
        if step := self._open.get(event.model_call_id):
            asked_for = step.attributes.get("gen_ai.request.model")
            step.attributes |= attributes | given({"gen_ai.request.model": asked_for})
            return
        known = (each for each in (event.parent_run_id, innermost_span_id()) if each)
        parent = next((each for each in known if each in self._open or self._seen.get(each)), None)
        if (above := self._open.get(parent or "")) and above.opened_by == "LLM_REQUEST":
            above.surrounds_calls = True
        elif parent in self._ended_with_tokens:  # a stream can end after the span around it
            attributes = _without_tokens(attributes)
        span = self._start(attributes, event.started_at or event.completed_at, parent)
        self._end(_Step(span, event.started_at, attributes), event.completed_at)

    def _open_step(self, event: AgentShape) -> None:
        operation = _OPERATIONS[event.event_type]
        subject = {_NAMED_BY.get(operation, "gen_ai.request.model"): _subject(event)}
        attributes = {"gen_ai.operation.name": operation} | names.of_agent(event) | given(subject)
        span = self._start(attributes, event.timestamp, event.parent_event_id)
        step = self._open[event.event_id] = _Step(
            span, event.timestamp, attributes, event.event_type
        )
        self._seen[event.event_id] = span.get_span_context()
        if innermost_span_id() == event.event_id:  # it is live, so other libraries' spans go inside
            step.displaced = trace.get_current_span()
            context.attach(trace.set_span_in_context(span))
        if len(self._open) > _MOST_OPEN:
            _, abandoned = self._open.popitem(last=False)
            abandoned.started, abandoned.attributes["error.type"] = None, "abandoned"
            self._end(abandoned, event.timestamp)

    def _continue_step(self, step: _Step, event: AgentShape) -> None:
        opening_id = event.parent_event_id or ""
        closes = _CLOSES.get(event.event_type) == step.opened_by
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
        if step.surrounds_calls:
            step.attributes, step.started = _without_tokens(step.attributes), None
        elif "gen_ai.usage.input_tokens" in step.attributes:
            self._ended_with_tokens.add(opening_id)
        self._end(self._open.pop(opening_id), event.timestamp)

    def _start(self, attributes: Attributes, when: datetime, parent_id: str | None) -> trace.Span:
        is_model_call = attributes["gen_ai.operation.name"] not in _NAMED_BY
        return self._tracer.start_span(
            _span_name(attributes),
            context=self._context_under(parent_id or ""),
            kind=trace.SpanKind.CLIENT if is_model_call else trace.SpanKind.INTERNAL,
            attributes=attributes,
            start_time=nanoseconds(when),
        )

    def _context_under(self, event_id: str) -> context.Context | None:
        if step := self._open.get(event_id):
            return trace.set_span_in_context(step.span)
        ended = self._seen.get(event_id)
        return trace.set_span_in_context(trace.NonRecordingSpan(ended)) if ended else None

    def _end(self, step: _Step, when: datetime) -> None:
        if step.displaced and trace.get_current_span() is step.span:
            context.attach(trace.set_span_in_context(step.displaced))
        step.span.update_name(_span_name(step.attributes))
        step.span.set_attributes(step.attributes)
        if "error.type" in step.attributes:
            step.span.set_status(trace.StatusCode.ERROR)
        step.span.end(nanoseconds(when))

        labels = given({name: step.attributes.get(name) for name in _IN_METRICS})
        for side in ("input", "output"):
            if isinstance(tokens := step.attributes.get(f"gen_ai.usage.{side}_tokens"), int):
                self._tokens.record(tokens, labels | {"gen_ai.token.type": side})
        if step.started:
            labels |= given({"error.type": step.attributes.get("error.type")})
            self._duration.record(max((when - step.started).total_seconds(), 0), labels)


def _without_tokens(attributes: Attributes) -> Attributes:
    return {name: value for name, value in attributes.items() if "gen_ai.usage." not in name}


def _span_name(attributes: Attributes) -> str:
    operation = str(attributes["gen_ai.operation.name"])
    subject = attributes.get(_NAMED_BY.get(operation, "gen_ai.request.model"), "")
    return f"{operation} {subject}".strip()


def _subject(event: AgentShape) -> str | None:
    task, tool, llm = event.data.task_info, event.data.tool_info, event.data.llm_info
    if event.event_type == "TASK_STARTED":
        # A description can be long and private, and a span's name must be neither.
        is_named = task and task.task_type == "agent"
        return task.task_description if task and is_named else event.agent_id
    if event.event_type == "TOOL_STARTED":
        return tool.tool_name if tool else None
    return llm.model_id if llm else None


def _error_type(event: AgentShape) -> str | None:
    task, tool = event.data.task_info, event.data.tool_info
    if tool and tool.error:
        return str(tool.error.get("name") or "_OTHER")
    has_failed = event.event_type in ("ERROR", "TOOL_ERROR") or (task and task.status == "failed")
    return "_OTHER" if has_failed else None
