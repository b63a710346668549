"""All that an adapter needs of the core.

An adapter hears of a call's start and of its end in separate hooks of a client or a framework. It
starts an `OpenCall` in the first, shows the answer to its `reading`, and ends it in the second.
"""

from collections.abc import Mapping
from functools import lru_cache
from urllib.parse import urlsplit

from agent_events.models import UsageEvent
from agent_events.models.usage_keywords import ModelKeywords, UsageFields
from agent_events.runtime import marks
from agent_events.runtime.recording.agent import AgentRecorder, sink_of
from agent_events.runtime.recording.checks import check_keywords, is_acceptable
from agent_events.runtime.recording.context import (
    context_fields,
    innermost_span_id,
    open_spans,
    push_span,
    surroundings,
    usage_contexts,
)
from agent_events.runtime.recording.delivery import logger
from agent_events.runtime.recording.flushing import AbandonedError, unfinished
from agent_events.runtime.recording.nesting import (
    Inheritance,
    OuterCall,
    have_one_answer,
    outer_call_of,
)
from agent_events.runtime.recording.spans import LlmSpan, Parent, Span, ToolSpan
from agent_events.runtime.recording.stack import Layer
from agent_events.runtime.recording.usage import UsageRecorder, binding_of
from agent_events.runtime.recording.usage_builder import PendingUsage, UsageBuilder, details_of

__all__ = [
    "AbandonedError",
    "AgentRecorder",
    "Layer",
    "OpenCall",
    "Span",
    "ToolSpan",
    "UsageAdapter",
    "UsageRecorder",
    "context_fields",
    "details_of",
    "innermost_span_id",
    "is_acceptable",
    "logger",
    "open_spans",
    "push_span",
    "surroundings",
    "usage_contexts",
]

_UNNAMED = dict.fromkeys(ModelKeywords.__required_keys__, "unknown")
_HUGGING_FACE = "router.huggingface.co"  # the first step of its paths names the vendor
_LONGEST_HOST = 100  # so that its mark fits in a key


class UsageAdapter:
    """One recorder, with the fields that were given for one client."""

    def __init__(
        self,
        recorder: UsageRecorder,
        fields: Mapping[str, object] | None = None,
        *,
        steps: AgentRecorder | None = None,
    ) -> None:
        recorders, self.delivery = binding_of(recorder)
        if self.delivery.sink is None and (steps is None or sink_of(steps) is None):
            raise ValueError("the recorder has no sink, so every event would be lost; give it one")
        self.fields = {**recorders, **check_keywords(UsageFields, fields or {})}
        self.warn_once = self.delivery.warnings.warn
        self.builder = lru_cache(maxsize=256)(self._builder)

    def check_fields(self) -> None:
        """Raise now, and not at each call, if the schema requires a field that nobody gave."""
        PendingUsage(self.builder(()), {}).check_fields()

    def _builder(self, inferred: tuple[tuple[str, str], ...]) -> UsageBuilder:
        usable = {name: text for name, text in inferred if is_acceptable(UsageFields, name, text)}
        return UsageBuilder({**_UNNAMED, **usable, **self.fields}, self.delivery.warnings)


class OpenCall:
    """One attempt at a model call. It emits one event, at `end` or else at `flush`.

    `vendor`, `model`, `url` and `inferred` are what the adapter found out, so any field that the
    user gave wins over them. `own` are fields that the user gave for this call.

    With `is_request`, this is the request itself. If a framework is waiting for it, this call is
    billed in place of the framework's, and takes over its fields.
    """

    span: LlmSpan | None = None
    event: UsageEvent | None = None
    as_outer: OuterCall | None = None
    is_inside_client = False
    """Whether it ends inside a vendor's retry loop, where an exception buys another request."""

    def __init__(
        self,
        adapter: UsageAdapter,
        *,
        vendor: object,
        model: object,
        url: str | None = None,
        operation: str = "chat",
        inferred: Mapping[str, object] | None = None,
        own: Mapping[str, object] | None = None,
        is_request: bool = False,
    ) -> None:
        self.adapter, self.model = adapter, model
        self._inferred, own = inferred or {}, own or {}
        host, address = _host_and_address(url or "")
        found = {"provider_profile_id": host or vendor, "provider_adapter": vendor}
        found |= {"model_alias": model, "upstream_model_id": model}
        of_model = None
        if is_request and (outer := outer_call_of(self, adapter, adapter.delivery.sink)):
            theirs, of_model, inferred_by_outer = outer.inheritance
            found, own = {**inferred_by_outer, **found}, {**theirs, **own}
        texts = {k: v for k, v in {**found, **self._inferred}.items() if isinstance(v, str)}

        self.usage = usage = PendingUsage(
            adapter.builder(tuple(texts.items())), own, operation, of_model
        )
        self.reading = usage.reading
        if isinstance(model, str):
            usage.model_asked_for = model
        if address and address != usage.field("provider_profile_id"):
            self.reading.add_mark(marks.HOST + address)
        if operation != "chat":
            self.reading.add_mark(marks.OPERATION + operation)
        unfinished[self] = self.end

    @property
    def is_open(self) -> bool:
        return self in unfinished

    def draw(self, agent: AgentRecorder | None, parent: Parent = None) -> None:
        """Record the call as a step of `agent` too, if there is one."""
        if agent:
            known = self.usage.check_fields()
            self.span = agent.llm(known.upstream_model_id if self.model else None, parent=parent)
            self.span.event_id = known.model_call_id
            self.span.begin(is_ambient=False)
            unfinished[self] = unfinished.pop(self)  # `flush` must end the call before its span

    def await_request(self, model: object = None) -> None:
        """Say that this context is about to send the request, perhaps by an instrumented client.

        `model` is the name that the request will have, if the framework reports another.
        """
        own = {k: v for k, v in self.usage.own.items() if k in UsageFields.__annotations__}
        if self.span:
            own["parent_run_id"] = self.span.event_id
        models = () if self.model is None else (self.model, model or self.model)
        inheritance = Inheritance(own, {}, self._inferred)
        self.as_outer = OuterCall(self.adapter, self.adapter.delivery.sink, models, inheritance)

    def stop_awaiting_request(self) -> None:
        """The answer has begun, so a later request in this context is another call."""
        if self.as_outer:
            self.as_outer.stop_waiting()

    def end(self, error: BaseException | None = None, *, is_billed: bool = True) -> None:
        """Emit the event, unless it has been. Without `is_billed`, no request was made."""
        if unfinished.pop(self, None) is None:
            return
        self.stop_awaiting_request()
        try:
            if is_billed:
                self._emit(error)
        finally:
            if self.span:
                self.span.end(error)

    def _emit(self, error: BaseException | None) -> None:
        outer = self.as_outer
        is_billed_by_client = bool(outer and outer.requests)
        self.event = event = self.usage.finish(error, warns=not is_billed_by_client)
        if self.span:
            self.span.take_usage(event)
        if is_billed_by_client:
            return
        for request in outer.other_requests if outer else ():
            if have_one_answer(self.reading, request.reading):
                self.adapter.warn_once(
                    f"A framework called {self.model!r}, but the request named {request.model!r}."
                    " Such a call is billed by its client, without the fields that only the"
                    " framework has."
                )
                return
        self._deliver(event)

    def _deliver(self, event: UsageEvent) -> None:
        try:
            self.usage.deliver(event, self.adapter.delivery)
        except Exception:
            if not self.is_inside_client:
                raise
            message = "on_error raised inside an instrumented client, for this event: %s"
            logger.exception(message, event.model_dump_json())


@lru_cache(maxsize=256)
def _host_and_address(url: str) -> tuple[str, str]:
    """The address is as much of a URL as it takes to tell who is paid."""
    try:
        parts = urlsplit(url)
    except ValueError:
        return "", ""
    host = parts.hostname or ""
    address = "/".join([host, *parts.path.split("/")[1:2]]) if host == _HUGGING_FACE else host
    return host, address if len(address) <= _LONGEST_HOST and address.isprintable() else ""
