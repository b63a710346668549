"""All that an adapter needs of the core.

An adapter hears of a call's start and of its end in separate hooks of a client or a framework. It
starts an `OpenCall` in the first, shows the answer to its `reading`, and ends it in the second.
"""

from collections.abc import Mapping
from functools import lru_cache
from urllib.parse import urlsplit

from agent_events import marks
from agent_events.models import UsageEvent
from agent_events.models.usage_keywords import ModelKeywords, UsageFields
from agent_events.recording.agent import AgentRecorder
from agent_events.recording.checks import check_keywords, is_acceptable
from agent_events.recording.context import context_fields, innermost_span_id, open_spans, push_span
from agent_events.recording.delivery import logger
from agent_events.recording.flushing import AbandonedError, unfinished
from agent_events.recording.spans import LlmSpan, Parent, Span, ToolSpan
from agent_events.recording.stack import ContextStack, Layer
from agent_events.recording.usage import UsageRecorder, binding_of
from agent_events.recording.usage_builder import PendingUsage, UsageBuilder, details_of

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
]

_UNNAMED = dict.fromkeys(ModelKeywords.__required_keys__, "unknown")
_HUGGING_FACE = "router.huggingface.co"  # the first step of its paths names the vendor
_LONGEST_HOST = 100  # so that its mark fits in a key

_awaiting_request: "ContextStack[OpenCall]" = ContextStack("agent_events.framework_calls")


class UsageAdapter:
    """One recorder, with the fields that were given for one client."""

    def __init__(self, recorder: UsageRecorder, fields: Mapping[str, object] | None = None) -> None:
        recorders, self.delivery = binding_of(recorder)
        self.fields = {**recorders, **check_keywords(UsageFields, fields or {})}
        self.warn_once = self.delivery.warnings.warn
        self.builder = lru_cache(maxsize=256)(self._builder)

    def check_fields(self) -> None:
        """Raise now, and not at each call, if the schema requires a field that nobody gave."""
        PendingUsage(self.builder(()), {}).check_fields()

    def _builder(self, inferred: tuple[tuple[str, str], ...]) -> UsageBuilder:
        usable = {name: text for name, text in inferred if is_acceptable(UsageFields, name, text)}
        return UsageBuilder({**_UNNAMED, **usable, **self.fields})


class OpenCall:
    """One attempt at a model call. It emits one event, at `end` or else at `flush`.

    `vendor`, `model`, `url` and `inferred` are what the adapter found out, so any field that the
    user gave wins over them. `own` are fields that the user gave for this call.

    With `is_request`, this is the request itself. If a framework is waiting for it, this call is
    billed in place of the framework's, and takes over its fields.
    """

    span: LlmSpan | None = None
    _waiting: "Layer[OpenCall] | None" = None
    _model_in_request: object = None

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
        self.adapter, self._model = adapter, model
        self.requests: list[OpenCall] = []
        """The calls that are billed in place of this one."""
        self._other_requests: list[OpenCall] = []  # sent while it waited, but naming another model
        self._inferred, own = inferred or {}, own or {}
        host, address = _host_and_address(url or "")
        found = {"provider_profile_id": host or vendor, "provider_adapter": vendor}
        found |= {"model_alias": model, "upstream_model_id": model}
        if is_request and (outer := self._framework_call()):
            outer.requests.append(self)
            found, own = {**outer._inferred, **found}, {**outer._passed_on(), **own}
        self._texts = {k: v for k, v in {**found, **self._inferred}.items() if isinstance(v, str)}

        self.usage = usage = PendingUsage(
            adapter.builder(tuple(self._texts.items())), own, operation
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

    def name_model(self, model: str) -> None:
        """For a framework that says only at the end which model was called."""
        texts = self._texts | {"model_alias": model, "upstream_model_id": model}
        self.usage.builder = self.adapter.builder(tuple(texts.items()))
        self.usage.model_asked_for = model

    def draw(self, agent: AgentRecorder | None, parent: Parent = None) -> None:
        """Record the call as a step of `agent` too, if there is one."""
        if agent:
            known = self.usage.check_fields()
            self.span = agent.llm(known.upstream_model_id if self._model else None, parent=parent)
            self.span.event_id = known.model_call_id
            self.span.begin(is_ambient=False)
            unfinished[self] = unfinished.pop(self)  # `flush` must end the call before its span

    def await_request(self, model: object = None) -> None:
        """Say that this context is about to send the request, perhaps by an instrumented client.

        `model` is the name that the request will have, if the framework reports another.
        """
        self._waiting, self._model_in_request = _awaiting_request.push(self), model

    def stop_awaiting_request(self) -> None:
        """The answer has begun, so a later request in this context is another call."""
        if self._waiting:
            self._waiting.withdraw()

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
        event = self.usage.finish(error, warns=not self.requests)
        if self.span:
            self.span.take_usage(event)
        if self.requests:
            return
        if request := next(filter(self._has_answer_of, self._other_requests), None):
            self.adapter.warn_once(
                f"A framework called {self._model!r}, but the request named {request._model!r}. Such"
                " a call is billed by its client, without the fields that only the framework has."
            )
        else:
            self._deliver(event)

    def _has_answer_of(self, request: "OpenCall") -> bool:
        ours, theirs = self.reading, request.reading
        if not (ours.counts and theirs.counts):
            return False
        if ours.response_id and theirs.response_id and ours.response_id != theirs.response_id:
            return False
        return all(ours.counts[n] == theirs.counts[n] for n in ("input_tokens", "output_tokens"))

    def _deliver(self, event: UsageEvent) -> None:
        self.usage.deliver(event, self.adapter.delivery)

    def _framework_call(self) -> "OpenCall | None":
        """A batch waits for several requests in one context, so one that has none yet is first."""
        waiting = [call for call in _awaiting_request.values() if self._shares_a_bill_with(call)]
        matching = [call for call in waiting if self._has_model_of(call)]
        for call in () if matching else waiting:
            call._other_requests.append(self)  # the answer will show whether it was that call's
        return min(reversed(matching), key=lambda call: bool(call.requests), default=None)

    def _shares_a_bill_with(self, call: "OpenCall") -> bool:
        """Calls that go to different sinks are in different bills, so each is kept."""
        theirs = call.adapter
        return theirs is not self.adapter and theirs.delivery.sink == self.adapter.delivery.sink

    def _has_model_of(self, call: "OpenCall") -> bool:
        names = (self._model, call._model, call._model_in_request or call._model)
        ours, *theirs = (str(name).rpartition("/")[2] for name in names)
        return call._model is None or ours in theirs

    def _passed_on(self) -> dict[str, object]:
        fields = {k: v for k, v in self.usage.own.items() if k in UsageFields.__annotations__}
        return fields | {"parent_run_id": self.span.event_id} if self.span else fields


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
