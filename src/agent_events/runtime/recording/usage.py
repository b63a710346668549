"""The builders of usage events."""

from collections.abc import Callable, Mapping
from types import FrameType
from typing import Any, Generic, NamedTuple, TypeVar, cast

from agent_events.exact import Model
from agent_events.runtime.providers import Reading
from agent_events.runtime.recording.block import Block
from agent_events.runtime.recording.delivery import Delivery, DeliveryWithoutWorkspace
from agent_events.runtime.recording.flushing import unfinished
from agent_events.runtime.recording.nesting import (
    Bill,
    Inheritance,
    OuterCall,
    Request,
    have_one_answer,
    may_have_one_answer,
)
from agent_events.runtime.recording.renames import with_first_names
from agent_events.runtime.recording.schemas import UsageSchema
from agent_events.runtime.recording.usage_builder import (
    CallDetails,
    PendingUsage,
    UsageBuilder,
    deliver_with_details,
)

_Response = TypeVar("_Response")


_Event = TypeVar("_Event")
_Variant = TypeVar("_Variant", bound=Model)


class BaseUsageRecorder:
    """The `UsageRecorder` of any package. Each package gives its subclass typed keywords."""

    def __init__(
        self,
        schema: UsageSchema,
        sink: Callable[[Any], object] | None,
        on_error: Callable[[Exception, Any], object] | None,
        fields: Mapping[str, object],
    ) -> None:
        checked = schema.checked(schema.recorder_keywords, fields)
        delivery = Delivery if "workspace_id" in checked else DeliveryWithoutWorkspace
        self._binding = Binding(schema, checked, delivery(sink, on_error))


class Binding(NamedTuple):
    """What a recorder holds."""

    schema: UsageSchema
    fields: Mapping[str, object]
    delivery: Delivery


class BaseModelRecorder(Generic[_Event]):
    """The `ModelRecorder` of a package whose usage events are `_Event`."""

    def __init__(self, recorder: BaseUsageRecorder, fields: Mapping[str, object]) -> None:
        """`fields` are given for this model, and not for its whole recorder."""
        schema, of_recorder, self._delivery = recorder._binding
        bound = schema.checked(schema.model_keywords, {**of_recorder, **fields})
        self._builder = UsageBuilder(schema, bound, self._delivery.warnings)
        self._fields = with_first_names(schema.confirmed, fields)

    def _emit(self, variant: type[_Variant], fields: Any) -> _Variant:
        builder = self._builder
        template = builder.templates.get(variant) or builder.template_of(variant)
        event: Any = builder.build(
            template, context | fields if (context := builder.context()) else fields
        )
        self._delivery.deliver(event)
        return event  # type: ignore[no-any-return]

    def _record(self, response: object, fields: Mapping[str, object]) -> _Event:
        reading = Reading()
        reading.observe(response, is_whole=True)
        context = self._builder.context()
        event = self._builder.from_reading(reading, context, fields)
        details = CallDetails(event, reading.operation, self._builder.model_in(context), None)
        deliver_with_details(details, self._delivery)
        for other in self._builder.of_other_models(reading, event, {**context, **fields}):
            self._delivery.deliver(other)
        return cast("_Event", event)


class BaseCall(Block, Generic[_Event]):
    """The `Call` of a package whose usage events are `_Event`."""

    event: _Event | None = None
    """The event of the block's last response, once the block has ended."""
    _pending: PendingUsage | None = None
    _responses = 1
    _needs_context = False

    def __init__(self, model: BaseModelRecorder[_Event], fields: Mapping[str, object]) -> None:
        self._builder, self._delivery = model._builder, model._delivery
        self._of_model, self._fields = model._fields, fields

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
        inheritance = Inheritance(pending.shareable_fields(), self._of_model, {})
        models = (pending.model_asked_for, pending.field("model_alias"))
        bill = Bill(self._delivery.sink, self._builder.schema)
        self._outer = OuterCall(None, bill, models, inheritance, generator)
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
        event = pending.finish(error, warns=request is None)
        self.event = cast("_Event", (request and request.event) or event)
        if request is None:
            pending.deliver(event, self._delivery)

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


def binding_of(recorder: BaseUsageRecorder) -> Binding:
    if not isinstance(recorder, BaseUsageRecorder):
        raise TypeError(f"expected a UsageRecorder, not {type(recorder).__name__}")
    return recorder._binding
