"""The start and finish of a call, for adapters that hear of the two in separate hooks."""

from collections.abc import Mapping
from functools import lru_cache

from agent_events.models import UsageEvent
from agent_events.models.usage_keywords import ModelKeywords, UsageFields
from agent_events.recording.checks import is_acceptable
from agent_events.recording.usage import UsageRecorder, binding_of
from agent_events.recording.usage_builder import PendingUsage, UsageBuilder, warn_if_no_counts

_UNNAMED = dict.fromkeys(ModelKeywords.__required_keys__, "unknown")


class UsageAdapter:
    def __init__(self, recorder: UsageRecorder, bound: Mapping[str, object] | None = None) -> None:
        """`bound` stands where the fields of `recorder.model` would."""
        recorders, self._deliver = binding_of(recorder)
        self._bound = {**recorders, **(bound or {})}
        self._builder = lru_cache(maxsize=256)(self._make_builder)

    def start(self, inferred: Mapping[str, object], own: Mapping[str, object]) -> PendingUsage:
        """Whatever was given wins over `inferred`, of which only usable text is kept."""
        texts = tuple([item for item in inferred.items() if isinstance(item[1], str)])
        return PendingUsage(self._builder(texts), own)

    def finish(
        self, pending: PendingUsage, error: BaseException | None, *, should_have_counts: bool
    ) -> UsageEvent:
        event = pending.finish(error)
        if should_have_counts:
            warn_if_no_counts(pending.reading, event)
        self._deliver(event)
        return event

    def _make_builder(self, inferred: tuple[tuple[str, object], ...]) -> UsageBuilder:
        usable = {
            name: value for name, value in inferred if is_acceptable(UsageFields, name, value)
        }
        return UsageBuilder({**_UNNAMED, **usable, **self._bound})
