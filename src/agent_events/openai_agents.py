"""Records the runs of openai-agents. Needs the extra `openai-agents`."""

import json
import sys
from contextlib import suppress
from types import FrameType
from typing import Any, NamedTuple
from weakref import WeakSet

from agent_events.runtime.extras import needs_extra

with needs_extra("openai-agents"):
    from agents import Model, tracing
    from agents.tracing.spans import NoOpSpan
    from openai import AsyncOpenAI
    from openai.resources.responses import AsyncResponses

from agent_events.clients.vendors import lend
from agent_events.runtime.recording.adapters import OpenCall, UsageAdapter
from agent_events.runtime.recording.agent import BaseAgentRecorder
from agent_events.runtime.recording.context import open_spans
from agent_events.runtime.recording.spans import Span, ToolSpan
from agent_events.runtime.recording.stack import Layer
from agent_events.runtime.recording.usage import BaseUsageRecorder
from agent_events.runtime.recording.wrapping import Function, wrap

__all__ = ["UsageProcessor"]


class StepError(Exception):
    """A failure that the framework noted on its span, and did not raise."""


class _Step(NamedTuple):
    """What is recorded for one of the framework's spans."""

    work: OpenCall | Span | None
    nearest_span: Span | None
    earlier_exception: BaseException | None
    """The one that was being handled when it began, which is no failure of its own."""
    loan: Layer[Any] | None
    """While this lasts, the model's client is watched as if it were instrumented."""


class UsageProcessor(tracing.TracingProcessor):
    """Emits one usage event for each model call. With `agent`, it records the steps too."""

    def __init__(
        self, recorder: BaseUsageRecorder, *, agent: BaseAgentRecorder | None = None
    ) -> None:
        self._adapter = UsageAdapter(recorder, steps=agent)
        self._agent = self._adapter.steps
        self._client_adapter = UsageAdapter(recorder, steps=agent)
        self._steps: dict[object, _Step] = {}
        wrap(NoOpSpan, "start", _reporting_start)
        wrap(NoOpSpan, "finish", _reporting_end)
        wrap(AsyncResponses, "compact", _recording_compaction)
        _made.add(self)

    def on_span_start(self, span: tracing.Span[Any]) -> None:
        is_traced = not isinstance(span, NoOpSpan)
        above = self._steps.get(span.parent_id if is_traced else _key(tracing.get_current_span()))
        nearest = above.nearest_span if above else None
        # A span that the program opened inside a tool is nearer than the tool.
        parent = None if nearest and nearest.event_id in open_spans.values() else nearest
        work: OpenCall | Span | None
        if span.span_data.type in ("generation", "response"):
            work, loan = self._start_call(span.span_data, parent)
        else:
            work, loan = self._start_step(span.span_data, parent), None
        own_span = work if isinstance(work, Span) else None
        self._steps[_key(span)] = _Step(work, own_span or nearest, sys.exception(), loan)

    def on_span_end(self, span: tracing.Span[Any]) -> None:
        if (step := self._steps.pop(_key(span), None)) is None:
            return
        if step.loan:
            step.loan.withdraw()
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

    def _start_call(self, data: Any, parent: Span | None) -> tuple[OpenCall, Layer[Any] | None]:
        """A span lacks the tier, the fees and often the model, so the client is watched too."""
        model, settings = _calling_model(), getattr(data, "model_config", None) or {}
        client = getattr(model, "_client", None)
        is_openai = isinstance(client, AsyncOpenAI)
        call = OpenCall(
            self._adapter,
            vendor="litellm" if settings.get("model_impl") == "litellm" else "openai",
            model=getattr(data, "model", None) or getattr(model, "model", None),
            url=str(getattr(client, "base_url", None) or settings.get("base_url") or ""),
        )
        call.draw(parent)
        call.await_request()
        return call, lend(client, self._client_adapter) if is_openai else None

    def _start_compaction(self, client: AsyncOpenAI, model: object) -> OpenCall:
        call = OpenCall(self._adapter, vendor="openai", model=model, url=str(client.base_url))
        call.draw()
        call.await_request()
        return call

    def _start_step(self, data: Any, parent: Span | None) -> Span | None:
        if self._agent and data.type in ("task", "agent"):
            task = self._agent.agent(data.name, parent)
            # A streamed run's root may begin in its reader's context.
            return task.begin(is_ambient=data.type == "agent")
        if self._agent and data.type == "function":
            return self._agent.tool(data.name, parent=parent).begin()
        return None

    def on_trace_start(self, trace: tracing.Trace) -> None: ...

    def on_trace_end(self, trace: tracing.Trace) -> None: ...

    def force_flush(self) -> None:
        """Each event is delivered at once, so none is waiting."""

    def shutdown(self) -> None:
        """The calls that are still open are ended at exit, like any others."""


_made: WeakSet[UsageProcessor] = WeakSet()


def _key(span: tracing.Span[Any] | None) -> object:
    """With tracing off, all spans have the same id."""
    return span and (id(span) if isinstance(span, NoOpSpan) else span.span_id)


def _calling_model() -> Model | None:
    """A model opens its span in its own method, and does not pass itself to it."""
    frame: FrameType | None = sys._getframe(1)
    for _ in range(10):
        if frame is None:
            break
        if isinstance(caller := frame.f_locals.get("self"), Model):
            return caller
        frame = frame.f_back
    return None


def _processors() -> list[UsageProcessor]:
    try:
        registered = tracing.get_trace_provider().get_processors()
    except NotImplementedError:  # a program's own provider need not list them
        return list(_made)
    return [each for each in registered if isinstance(each, UsageProcessor)]


def _reporting_start(start: Function) -> Function:
    """With tracing off, the framework still makes its spans, but tells no processor of them."""

    def wrapper(span: NoOpSpan[Any], *arguments: object, **keywords: object) -> None:
        for processor in _processors():
            processor.on_span_start(span)
        start(span, *arguments, **keywords)

    return wrapper


def _reporting_end(finish: Function) -> Function:
    def wrapper(span: NoOpSpan[Any], *arguments: object, **keywords: object) -> None:
        try:
            for processor in _processors():
                processor.on_span_end(span)
        finally:
            finish(span, *arguments, **keywords)

    return wrapper


def _recording_compaction(compact: Function) -> Function:
    """A session's compaction has no span."""

    async def wrapper(responses: AsyncResponses, /, **keywords: object) -> object:
        is_the_frameworks = sys._getframe(1).f_globals.get("__name__", "").startswith("agents.")
        calls = [
            processor._start_compaction(responses._client, keywords.get("model"))
            for processor in (_processors() if is_the_frameworks else ())
        ]
        failure = None
        try:
            answer = await compact(responses, **keywords)
            for call in calls:
                call.reading.observe(answer, is_whole=True)
            return answer
        except BaseException as error:
            failure = error
            raise
        finally:
            for call in calls:
                call.end(failure)

    return wrapper


def _read_answer(call: OpenCall, data: Any) -> None:
    """A `response` span has the whole response, unless sensitive data is kept out of traces."""
    if response := getattr(data, "response", None):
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
