"""Makes usage events from bound fields, a call's own fields, and what a response says."""

from collections.abc import Mapping
from typing import TypeVar

from pydantic import ValidationError

from agent_events.exact.base import Model
from agent_events.models import ConfirmedUsageEvent, UnknownUsageEvent, UsageEvent
from agent_events.models.usage_keywords import CallKeywords
from agent_events.providers import Reading
from agent_events.recording import clock
from agent_events.recording.checks import is_acceptable
from agent_events.recording.context import context_fields
from agent_events.recording.delivery import logger
from agent_events.recording.ids import as_text, event_id_prefix
from agent_events.recording.template import EventTemplate

_Event = TypeVar("_Event", bound=Model)
_Fields = dict[str, object]


class UsageBuilder:
    def __init__(self, bound: Mapping[str, object]) -> None:
        shared = {"scope": "unattributed", **bound}
        self.confirmed = EventTemplate(ConfirmedUsageEvent, shared)
        self.unknown = EventTemplate(UnknownUsageEvent, shared)
        self._id_prefix = event_id_prefix(bound["deployment_id"])

    def build(self, template: EventTemplate[_Event], fields: _Fields) -> _Event:
        """Fill in the ids and times that `fields` lacks, and build. `fields` is changed."""
        if "model_call_id" not in fields:
            fields["model_call_id"] = clock.new_id()
        if "event_id" not in fields:
            call_id, has_own = fields["model_call_id"], "deployment_id" in fields
            prefix = event_id_prefix(fields["deployment_id"]) if has_own else self._id_prefix
            fields["event_id"] = prefix + (call_id if type(call_id) is str else as_text(call_id))
        now = clock.now()
        if "observed_at" not in fields:
            fields["observed_at"] = now
        if "completed_at" not in fields:
            fields["completed_at"] = now
        return template.build(fields)

    def from_reading(
        self, reading: Reading, context: _Fields, own: Mapping[str, object]
    ) -> UsageEvent:
        """Only a fault in the caller's fields raises; one in the response costs as little as it can."""
        event = self._from_reading(reading, context, own)
        for doubt in reading.doubts():
            logger.warning("Usage of %r: %s", event.event_id, doubt)
        return event

    def _from_reading(
        self, reading: Reading, context: _Fields, own: Mapping[str, object]
    ) -> UsageEvent:
        counts, ids = reading.counts, reading.ids()
        if counts:
            try:
                return self.build(self.confirmed, {**context, **ids, **counts, **own})
            except ValidationError:
                pass
        ids = {
            name: value for name, value in ids.items() if is_acceptable(CallKeywords, name, value)
        }
        unknown = self.build(self.unknown, {**context, **ids, **own})
        if counts:
            try:
                return self.build(self.confirmed, {**context, **ids, **counts, **own})
            except ValidationError as error:
                logger.warning("The schema refuses the counts of %r: %s", unknown.event_id, error)
        return unknown


class PendingUsage:
    """A call that has started. Its fields are checked now, before any tokens are spent."""

    def __init__(self, builder: UsageBuilder, own: Mapping[str, object]) -> None:
        self.reading = Reading()
        self._builder, self._context = builder, context_fields()
        self.own = {"started_at": clock.now(), **own}
        if "model_call_id" not in own:
            self.own["model_call_id"] = clock.new_id()
        self.if_unknown = builder.build(builder.unknown, self._context | self.own)

    def finish(self, error: BaseException | None) -> UsageEvent:
        if error is not None:
            self.reading.observe_error(error)
        event = self._builder.from_reading(self.reading, self._context, self.own)
        if replaced := self.reading.replaced:
            message = "%r observed several responses, and counts only the last; left out: %s"
            logger.warning(message, event.event_id, replaced)
        return event


def warn_if_no_counts(reading: Reading, event: UsageEvent) -> None:
    if reading.counts is None:
        logger.warning("Usage of %r is unknown: %s", event.event_id, reading.why_no_counts)
