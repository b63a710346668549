"""What holds for the calls within a block: the fields of `usage_context`, and the open span."""

from collections.abc import Callable
from types import FrameType
from typing import Unpack

from agent_events.models.usage_keywords import UsageFields
from agent_events.runtime.recording.block import Block
from agent_events.runtime.recording.checks import check_keywords
from agent_events.runtime.recording.stack import ContextStack, Layer
from agent_events.runtime.recording.thread_pools import carry_into_pools

usage_contexts: "ContextStack[ContextFields]" = ContextStack("agent_events.usage_context")
open_spans: ContextStack[str] = ContextStack("agent_events.spans")
"""The ids of the spans that are open in each task and thread."""


surroundings: list[Callable[[], object]] = []
"""An adapter adds a function here to learn what it returned where each `usage_context` began."""


class ContextFields(dict[str, object]):
    """The fields of one `usage_context`."""

    began_in: dict[Callable[[], object], object]
    """What each of the `surroundings` returned."""


class UsageContext(Block):
    def __init__(self, fields: dict[str, object]) -> None:
        self._fields = ContextFields(fields)

    def _open(self, generator: FrameType | None) -> None:
        carry_into_pools(usage_contexts, open_spans)
        self._fields.began_in = {look: look() for look in surroundings}
        self._layer = usage_contexts.push(self._fields, generator)

    def _close(self, error: BaseException | None) -> None:
        if not self._layer.leave(error) and error is None:
            raise RuntimeError(
                "this usage_context was entered in another task or thread, so it did not apply to"
                " the calls here. Enter and leave it in the same one."
            )


def usage_context(**fields: Unpack[UsageFields]) -> UsageContext:
    """Set fields for the calls that start within a `with` block, or in work that it hands over."""
    return UsageContext(check_keywords(UsageFields, fields))


def push_span(event_id: str, generator: FrameType | None = None) -> Layer[str]:
    carry_into_pools(usage_contexts, open_spans)
    return open_spans.push(event_id, generator)


def context_fields() -> dict[str, object]:
    """The fields in force here, in a new dict."""
    merged: dict[str, object] = {}
    for layer in usage_contexts.layers():
        merged |= layer.value
    return merged


def innermost_span_id() -> str | None:
    layers = open_spans.layers()
    return layers[-1].value if layers else None
