"""The builders of usage events."""

from collections.abc import Callable, Mapping
from types import FrameType
from typing import TypeVar, Unpack

from agent_events.models import ConfirmedUsageEvent, UnknownUsageEvent, UsageEvent
from agent_events.models.usage_keywords import (
    CallKeywords,
    ConfirmedKeywords,
    ModelKeywords,
    RecorderKeywords,
    UnknownKeywords,
    UsageFields,
)
from agent_events.runtime.providers import Reading
from agent_events.runtime.recording.block import Block
from agent_events.runtime.recording.checks import check_keywords
from agent_events.runtime.recording.delivery import Delivery, DeliveryWithoutWorkspace
from agent_events.runtime.recording.flushing import unfinished
from agent_events.runtime.recording.nesting import (
    Inheritance,
    OuterCall,
    Request,
    have_one_answer,
    may_have_one_answer,
)
from agent_events.runtime.recording.renames import with_first_names
from agent_events.runtime.recording.usage_builder import (
    CallDetails,
    PendingUsage,
    UsageBuilder,
    deliver_with_details,
)

_Response = TypeVar("_Response")


class UsageRecorder:
    """Holds the sink, and the fields that all usage events of an application share."""

    def __init__(
        self,
        *,
        sink: Callable[[UsageEvent], object] | None = None,
        on_error: Callable[[Exception, UsageEvent], object] | None = None,
        **fields: Unpack[RecorderKeywords],
    ) -> None:
        self._fields = check_keywords(RecorderKeywords, fields)
        has_workspace = "workspace_id" in self._fields
        self._delivery = (Delivery if has_workspace else DeliveryWithoutWorkspace)(sink, on_error)

    def model(self, **fields: Unpack[ModelKeywords]) -> "ModelRecorder":
        """Bind the fields of one model, for recording its calls."""
        bound = check_keywords(ModelKeywords, {**self._fields, **fields})
        builder = UsageBuilder(bound, self._delivery.warnings)
        of_model = with_first_names(ConfirmedUsageEvent, fields)
        return ModelRecorder(builder, self._delivery, of_model)


class ModelRecorder:
    """Records the calls to one model. Get one from `UsageRecorder.model`."""

    def __init__(
        self, builder: UsageBuilder, delivery: Delivery, fields: Mapping[str, object]
    ) -> None:
        """`fields` were given for this model, and not for its whole recorder."""
        self._builder, self._delivery, self._fields = builder, delivery, fields

    def confirmed(self, **fields: Unpack[ConfirmedKeywords]) -> ConfirmedUsageEvent:
        """Emit an event with counts that you already have."""
        event = self._builder.build(self._builder.confirmed, self._builder.context() | fields)
        self._delivery.deliver(event)
        return event

    def unknown(self, **fields: Unpack[UnknownKeywords]) -> UnknownUsageEvent:
        """Emit an event for a call whose counts are not known."""
        event = self._builder.build(self._builder.unknown, self._builder.context() | fields)
        self._delivery.deliver(event)
        return event

    def record(self, response: object, **fields: Unpack[CallKeywords]) -> UsageEvent:
        """Emit the event for a whole response: a dict, or the provider SDK's own object."""
        reading = Reading()
        reading.observe(response, is_whole=True)
        context = self._builder.context()
        event = self._builder.from_reading(reading, context, fields)
        details = CallDetails(event, reading.operation, self._builder.model_in(context), None)
        deliver_with_details(details, self._delivery)
        for other in self._builder.of_other_models(reading, event, context | fields):
            self._delivery.deliver(other)
        return event

    def call(self, **fields: Unpack[CallKeywords]) -> "Call":
        """Time one request in a `with` block, which emits an event however it ends."""
        return Call(self._builder, self._delivery, self._fields, fields)


class Call(Block):
    """One request to a model. Get one from `ModelRecorder.call`."""

    event: UsageEvent | None = None
    """The event of the block's last response, once the block has ended."""

    _pending: PendingUsage | None = None
    _responses = 1
    _needs_context = False

    def __init__(
        self,
        builder: UsageBuilder,
        delivery: Delivery,
        of_model: Mapping[str, object],
        fields: Mapping[str, object],
    ) -> None:
        self._builder, self._delivery = builder, delivery
        self._of_model, self._fields = of_model, fields

    def observe(self, response: _Response) -> _Response:
        """Take the response, or each chunk of a stream. Returns it unchanged."""
        if pending := self._pending:
            if pending.reading.is_followed_by(response) and self in unfinished:
                finished, self._responses = pending, self._responses + 1
                pending = self._pending = self._first.for_next_response(self._responses)
                self._emit(finished, None)
            pending.reading.observe(response)
        else:
            self._builder.warn_once(
                "observe() was called outside its `with` block or after flush(), and counts for nothing"
            )
        return response

    def begin(self, generator: FrameType | None) -> str | None:
        """For a span, which opens the call itself. Returns the model that the call is to."""
        self._enter(generator)
        return self._pending.model_asked_for if self._pending else None

    def _open(self, generator: FrameType | None) -> None:
        pending = PendingUsage(self._builder, self._fields)
        pending.check_fields()
        self._first = self._pending = pending
        own = {k: v for k, v in pending.own.items() if k in UsageFields.__annotations__}
        inheritance = Inheritance(own, self._of_model, {})
        models = (pending.model_asked_for, pending.field("model_alias"))
        self._outer = OuterCall(None, self._delivery.sink, models, inheritance, generator)
        unfinished[self] = self._end

    def _close(self, error: BaseException | None) -> None:
        try:
            self._end(error)
        finally:
            self._pending = None

    def _end(self, error: BaseException | None) -> None:
        if (pending := self._pending) and unfinished.pop(self, None):
            self._outer.stop_waiting()
            self._emit(pending, error)

    def _emit(self, pending: PendingUsage, error: BaseException | None) -> None:
        request = self._request_of(pending.reading)
        self.event = pending.finish(error, warns=request is None)
        if request is None:
            pending.deliver(self.event, self._delivery)
        elif request.event:
            self.event = request.event

    def _request_of(self, reading: Reading) -> Request | None:
        """The instrumented request within the block that is billed in its place, if there is one."""
        to_this_model = self._outer.requests[::-1]
        for request in (*to_this_model, *self._outer.other_requests):
            if have_one_answer(reading, request.reading):
                return request
        for request in to_this_model:  # it has failed, or its stream is not yet closed
            if (request.is_open or not reading.counts) and may_have_one_answer(
                reading, request.reading
            ):
                return request
        return None


def binding_of(recorder: UsageRecorder) -> tuple[Mapping[str, object], Delivery]:
    if not isinstance(recorder, UsageRecorder):
        raise TypeError(f"expected a UsageRecorder, not {type(recorder).__name__}")
    return recorder._fields, recorder._delivery
