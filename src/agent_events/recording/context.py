"""What holds for the calls within a block: the fields of `usage_context`, and the open span."""

from typing import Unpack

from agent_events.models.usage_keywords import UsageFields
from agent_events.recording.block import Block
from agent_events.recording.checks import check_keywords
from agent_events.recording.stack import ContextStack

usage_contexts: ContextStack[dict[str, object]] = ContextStack("agent_events.usage_context")
open_spans: ContextStack[str] = ContextStack("agent_events.spans")
"""The ids of the spans that are open in each task and thread."""


class UsageContext(Block):
    def __init__(self, fields: dict[str, object]) -> None:
        self._fields = fields

    def _open(self) -> None:
        self._layer = usage_contexts.push(self._fields)

    def _close(self, error: BaseException | None) -> None:
        self._layer.leave(error)


def usage_context(**fields: Unpack[UsageFields]) -> UsageContext:
    """Set fields for the calls that start within a `with` block, in this task or thread."""
    return UsageContext(check_keywords(UsageFields, fields))


def context_fields() -> dict[str, object]:
    """The fields in force here, in a new dict."""
    merged: dict[str, object] = {}
    for layer in usage_contexts.layers():
        if not layer.is_withdrawn:
            merged |= layer.value
    return merged


def innermost_span_id() -> str | None:
    for layer in reversed(open_spans.layers()):
        if not layer.is_withdrawn:
            return layer.value
    return None
