"""Makes usage events from bound fields, a call's own fields, and what a response says."""

from collections.abc import Mapping
from contextvars import ContextVar
from copy import copy
from typing import Any, NamedTuple

from pydantic import ValidationError

from agent_events.exact.base import Model
from agent_events.runtime import request_ids
from agent_events.runtime.marks import UNATTRIBUTED
from agent_events.runtime.providers import Reading
from agent_events.runtime.providers.base import Counts
from agent_events.runtime.providers.bedrock import with_bedrock_prefix
from agent_events.runtime.recording import clock, generators
from agent_events.runtime.recording.context import (
    ContextFields,
    innermost_span_id,
    open_spans,
    usage_contexts,
)
from agent_events.runtime.recording.delivery import Delivery, OneTimeWarnings
from agent_events.runtime.recording.ids import as_text, event_id_prefix
from agent_events.runtime.recording.renames import with_first_names
from agent_events.runtime.recording.schemas import UsageSchema
from agent_events.runtime.recording.template import EventTemplate
from agent_events.runtime.shapes import UsageShape

_Fields = dict[str, object]
_ONLY_ONCE = "Later calls like it are not reported."


class UsageBuilder:
    def __init__(
        self, schema: UsageSchema, bound: Mapping[str, object], warnings: OneTimeWarnings
    ) -> None:
        self.schema, self.warn_once = schema, warnings.warn
        self.shared = {"scope": UNATTRIBUTED, "workspace_id": UNATTRIBUTED, **bound}
        self.templates: dict[type[Model], EventTemplate[Any]] = {}
        self.confirmed = self.template_of(schema.confirmed)
        self.unknown = self.template_of(schema.unknown)
        self.has_renames = bool(schema.confirmed.__layout__.renamed)
        self._id_prefix = event_id_prefix(bound["deployment_id"])
        self._has_parent = bound.get("parent_run_id") is not None

    def template_of(self, model: type[Model]) -> EventTemplate[Any]:
        return self.templates.setdefault(model, EventTemplate(model, self.shared))

    def context(self) -> _Fields:
        """The fields that the blocks around a call give it, in a new dict."""
        if not (
            usage_contexts.variable.get() or open_spans.variable.get() or generators.ties_exist
        ):
            return {}
        fields: _Fields = {}
        for layer in usage_contexts.layers():
            given = layer.value
            fields |= given if given.schema is self.schema else self._of_other_package(given)
        if (span_id := innermost_span_id()) and not self._has_parent:
            fields.setdefault("parent_run_id", span_id)
        return fields

    def _of_other_package(self, given: ContextFields) -> _Fields:
        fields, refused = given.adapted_to(self.schema)
        for name in refused:
            self.warn_once(
                f"The {name} of a usage_context is not valid by this recorder's schema, and is left out"
            )
        return fields

    def model_in(self, context: _Fields) -> str:
        """The model that a call is to, before its answer names one."""
        return as_text(context.get("upstream_model_id", self.shared["upstream_model_id"]))

    def build(self, template: EventTemplate[Any], fields: _Fields) -> UsageShape:
        """Fill in the ids and times that `fields` lacks, and build. `fields` is changed."""
        if self.has_renames:
            fields = with_first_names(self.schema.confirmed, fields)
        now = clock.now()
        made: _Fields = {"observed_at": now, "completed_at": now}
        if "model_call_id" in fields or "event_id" in fields or "deployment_id" in fields:
            self._complete_ids(fields)
        else:
            made["model_call_id"] = call_id = clock.new_id()
            made["event_id"] = self._id_prefix + call_id
        # The system's own times and ids need no validation. A test's clock may give anything.
        if not clock.is_real or "observed_at" in fields or "completed_at" in fields:
            fields, made = made | fields, {}
        event: UsageShape = template.build(fields, made)
        return event

    def _complete_ids(self, fields: _Fields) -> None:
        if "model_call_id" not in fields:
            fields["model_call_id"] = clock.new_id()
        if "event_id" not in fields:
            call_id, has_own = fields["model_call_id"], "deployment_id" in fields
            prefix = event_id_prefix(fields["deployment_id"]) if has_own else self._id_prefix
            fields["event_id"] = prefix + (call_id if type(call_id) is str else as_text(call_id))

    def from_reading(
        self, reading: Reading, context: _Fields, own: Mapping[str, object], *, warns: bool = True
    ) -> UsageShape:
        """Only a fault in the caller's fields raises; one in the response costs as little as it can."""
        counts = reading.counts
        event = self._from_reading(reading, counts, context, own)
        for kind, doubt in reading.doubts(has_counts=counts is not None).items() if warns else ():
            self.warn_once(f"Usage of {event.event_id!r}{doubt}. {_ONLY_ONCE}", kind)
        return event

    def of_other_models(
        self, reading: Reading, main: UsageShape, fields: Mapping[str, object]
    ) -> list[UsageShape]:
        """An event for each further model in an answer. Its ids come from those of the main one."""
        events: list[UsageShape] = []
        for number, (name, counts) in enumerate(reading.other_models, 1):
            if not self.schema.accepts("upstream_model_id", name):
                name = "unknown"
            model = with_bedrock_prefix(str(name), main.upstream_model_id)
            ids = {
                field: self.with_suffix(field, getattr(main, field), f"+{number}")
                for field in ("event_id", "model_call_id", "provider_request_id")
                if getattr(main, field)
            }
            # With the main model's alias, it would take the user's rate for that model.
            own = {**fields, **ids, "model_alias": name, "upstream_model_id": model}
            try:
                events.append(self.build(self.confirmed, {**own, **counts}))
            except ValidationError:
                events.append(self.build(self.unknown, own))
        return events

    def with_suffix(self, field: str, identifier: str, suffix: str) -> str:
        """A new id if the schema has no room for the suffix."""
        longer = identifier + suffix
        return longer if self.schema.accepts(field, longer) else clock.new_id()

    def _from_reading(
        self, reading: Reading, counts: Counts | None, context: _Fields, own: Mapping[str, object]
    ) -> UsageShape:
        ids = reading.ids()
        if request_id := request_ids.of_answer(reading.response_id, ids.get("provider_request_id")):
            ids["provider_request_id"] = request_id
        if isinstance(answered := ids.get("upstream_model_id"), str):
            ids["upstream_model_id"] = with_bedrock_prefix(answered, self.model_in(context))
        if counts:
            try:
                return self.build(self.confirmed, {**context, **ids, **counts, **own})
            except ValidationError:
                pass
        ids = {name: value for name, value in ids.items() if self.schema.accepts(name, value)}
        details = reading.details_if_unknown().items()
        usable = {name: d for name, d in details if self.schema.accepts(name, d)}
        unknown = self.build(self.unknown, {**context, **ids, **usable, **own})
        if counts:
            try:
                return self.build(self.confirmed, {**context, **ids, **counts, **own})
            except ValidationError as error:
                refusal = f"The schema refuses the counts of {unknown.event_id!r}: {error}"
                self.warn_once(f"{refusal}\n{_ONLY_ONCE}", "refused counts")
        return unknown


class PendingUsage:
    """A call that has started."""

    def __init__(
        self,
        builder: UsageBuilder,
        own: Mapping[str, object],
        operation: str = "chat",
        of_model: Mapping[str, object] | None = None,
    ) -> None:
        """`of_model` are fields that win over the builder's, and lose to the context's."""
        self.reading, self._operation = Reading(), operation
        self.builder, self._context = builder, builder.context()
        if of_model:
            self._context = {**of_model, **self._context}
        if builder.has_renames:
            own = with_first_names(builder.schema.confirmed, own)
        self.own = {"started_at": clock.now(), **own}
        if "model_call_id" not in own:
            self.own["model_call_id"] = clock.new_id()
        self.model_asked_for = as_text(self.field("upstream_model_id"))

    def field(self, name: str) -> object:
        """The value of a field, as far as it is known before the answer."""
        return self.own.get(name) or self._context.get(name) or self.builder.shared.get(name)

    def shareable_fields(self) -> _Fields:
        """Those that were given for this call, and would hold for its requests too."""
        return self.builder.schema.shareable(self.own)

    def check_fields(self) -> UsageShape:
        """Raise for a bad field before any tokens are spent. Returns the event as it stands."""
        return self.builder.build(self.builder.unknown, self._context | self.own)

    def finish(self, error: BaseException | None, *, warns: bool = True) -> UsageShape:
        if error is not None:
            self.reading.observe_error(error)
        return self.builder.from_reading(self.reading, self._context, self.own, warns=warns)

    def deliver(self, event: UsageShape, delivery: Delivery) -> None:
        reading = self.reading
        operation = reading.operation if self._operation == "chat" else self._operation
        details = CallDetails(event, operation, self.model_asked_for, reading.error_type)
        deliver_with_details(details, delivery)
        if reading.other_models:
            for other in self.builder.of_other_models(reading, event, self._context | self.own):
                delivery.deliver(other)

    def for_next_response(self, number: int) -> "PendingUsage":
        """The same call, for its response of this number. Ids that were given get a suffix."""
        following = copy(self)
        following.reading, following.own = Reading(), self.own | {"started_at": clock.now()}
        following.own.pop("provider_request_id", None)
        for field in self.own.keys() & {"event_id", "model_call_id"}:
            following.own[field] = self.builder.with_suffix(
                field, as_text(self.own[field]), f"#{number}"
            )
        return following


class CallDetails(NamedTuple):
    """What a sink can learn of a call while its event is delivered, though the event lacks it."""

    event: UsageShape
    operation: str
    model_asked_for: str
    error_type: str | None
    """An HTTP status, or the name of an exception."""


_being_delivered: ContextVar[CallDetails | None] = ContextVar("agent_events.call", default=None)


def deliver_with_details(details: CallDetails, delivery: Delivery) -> None:
    token = _being_delivered.set(details)
    try:
        delivery.deliver(details.event)
    finally:
        _being_delivered.reset(token)


def details_of(event: object) -> CallDetails | None:
    """None for an event that is not being delivered by its recorder, as in a replayed log."""
    details = _being_delivered.get()
    return details if details and details.event is event else None
