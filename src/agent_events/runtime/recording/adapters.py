"""Records a call whose start and end an adapter hears of in separate hooks.

The adapter starts an `OpenCall` in the first, shows the answer to its `reading`, and ends it in the
second.
"""

from collections.abc import Mapping
from functools import lru_cache
from urllib.parse import urlsplit

from agent_events.runtime import marks
from agent_events.runtime.recording.agent import AgentSteps, BaseAgentRecorder
from agent_events.runtime.recording.delivery import as_json, logger
from agent_events.runtime.recording.flushing import unfinished
from agent_events.runtime.recording.nesting import (
    Bill,
    Inheritance,
    OuterCall,
    have_one_answer,
    outer_call_of,
)
from agent_events.runtime.recording.spans import BaseLlmSpan, Parent
from agent_events.runtime.recording.usage import BaseUsageRecorder, binding_of
from agent_events.runtime.recording.usage_builder import PendingUsage, UsageBuilder
from agent_events.runtime.shapes import UsageShape

_UNNAMED = dict.fromkeys(
    ("provider_profile_id", "provider_adapter", "model_alias", "upstream_model_id"), "unknown"
)
_HUGGING_FACE = "router.huggingface.co"  # the first step of its paths names the vendor


class UsageAdapter:
    """One recorder, with the fields that were given for one client.

    It raises now, and not at each call, if no event could be made or delivered.
    """

    def __init__(
        self,
        recorder: BaseUsageRecorder,
        fields: Mapping[str, object] | None = None,
        *,
        steps: BaseAgentRecorder | None = None,
    ) -> None:
        schema, of_recorder, self.delivery = binding_of(recorder)
        self.steps = None if steps is None else AgentSteps(steps)
        if self.delivery.sink is None and (self.steps is None or self.steps.sink is None):
            raise ValueError("the recorder has no sink, so every event would be lost; give it one")
        self.schema, self.bill = schema, Bill(self.delivery.sink, schema)
        self.fields = {**of_recorder, **schema.checked(schema.context_keywords, fields or {})}
        self.warn_once = self.delivery.warnings.warn
        filled = {*_UNNAMED, *self.fields, "scope", "workspace_id"}
        self.stand_ins = {
            name: marks.UNATTRIBUTED
            for name in schema.required_fields()
            if name not in filled and schema.accepts(name, marks.UNATTRIBUTED)
        }
        """For the required fields that are left to each call, since a paid call must be recorded."""
        self.builder = lru_cache(maxsize=256)(self._builder)
        self.fits_in_mark = lru_cache(maxsize=256)(self._fits_in_mark)
        builder = self.builder(())
        builder.build(builder.unknown, {})

    def _builder(self, inferred: tuple[tuple[str, str], ...]) -> UsageBuilder:
        usable = {name: text for name, text in inferred if self.schema.accepts(name, text)}
        bound = {**_UNNAMED, **self.stand_ins, **usable, **self.fields}
        return UsageBuilder(self.schema, bound, self.delivery.warnings)

    def _fits_in_mark(self, address: str) -> bool:
        return self.schema.accepts("input_token_details", {marks.HOST + address: 1})


class OpenCall:
    """One attempt at a model call. It emits one event, at `end` or else at `flush`.

    `vendor`, `model`, `url` and `inferred` are what the adapter found out, so any field that the
    user gave wins over them. `own` are fields that the user gave for this call.

    With `is_request`, this is the request itself. If a framework is waiting for it, this call is
    billed in place of the framework's, and takes over its fields.
    """

    span: BaseLlmSpan[UsageShape] | None = None
    event: UsageShape | None = None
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
        if is_request and (outer := outer_call_of(self, adapter, adapter.bill)):
            theirs, of_model, inferred_by_outer = outer.inheritance
            found, own = {**inferred_by_outer, **found}, {**theirs, **own}
        texts = {k: v for k, v in {**found, **self._inferred}.items() if isinstance(v, str)}

        self.usage = usage = PendingUsage(
            adapter.builder(tuple(texts.items())), own, operation, of_model
        )
        self.reading = usage.reading
        if isinstance(model, str):
            usage.model_asked_for = model
        if (
            address
            and address != usage.field("provider_profile_id")
            and adapter.fits_in_mark(address)
        ):
            self.reading.add_mark(marks.HOST + address)
        if operation != "chat":
            self.reading.add_mark(marks.OPERATION + operation)
        unfinished[self] = self.end

    @property
    def is_open(self) -> bool:
        return self in unfinished

    def draw(self, parent: Parent = None) -> None:
        """Record the call as a step too, if the adapter records steps."""
        if steps := self.adapter.steps:
            known = self.usage.check_fields()
            self.span = steps.llm(known.upstream_model_id if self.model else None, parent)
            self.span.event_id = known.model_call_id
            self.span.begin(is_ambient=False)
            unfinished[self] = unfinished.pop(self)  # `flush` must end the call before its span

    def await_request(self, model: object = None) -> None:
        """Say that this context is about to send the request, perhaps by an instrumented client.

        `model` is the name that the request will have, if the framework reports another.
        """
        own = self.usage.shareable_fields()
        if self.span:
            own["parent_run_id"] = self.span.event_id
        models = () if self.model is None else (self.model, model or self.model)
        inheritance = Inheritance(own, {}, self._inferred)
        self.as_outer = OuterCall(self.adapter, self.adapter.bill, models, inheritance)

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

    def _deliver(self, event: UsageShape) -> None:
        for name, stand_in in self.adapter.stand_ins.items():
            if getattr(event, name) == stand_in:
                self.adapter.warn_once(
                    f"A call had no {name}, so it is recorded under {stand_in!r}. Set one with"
                    " usage_context(), or give it to the recorder."
                )
        try:
            self.usage.deliver(event, self.adapter.delivery)
        except Exception:
            if not self.is_inside_client:
                raise
            message = "on_error raised inside an instrumented client, for this event: %s"
            logger.exception(message, as_json(event))


@lru_cache(maxsize=256)
def _host_and_address(url: str) -> tuple[str, str]:
    """The address is as much of a URL as it takes to tell who is paid."""
    try:
        parts = urlsplit(url)
    except ValueError:
        return "", ""
    host = parts.hostname or ""
    address = "/".join([host, *parts.path.split("/")[1:2]]) if host == _HUGGING_FACE else host
    return host, address
