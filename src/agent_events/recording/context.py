"""Fields that hold for every usage event within a block."""

from typing import Unpack

from agent_events.models.usage_keywords import UsageFields
from agent_events.recording.block import Block
from agent_events.recording.checks import check_keywords
from agent_events.recording.stack import ContextStack

_contexts: ContextStack[dict[str, object]] = ContextStack("agent_events.usage_context")


class UsageContext(Block):
    def __init__(self, fields: dict[str, object]) -> None:
        self._fields = fields

    def _open(self) -> None:
        self._layer = _contexts.push(self._fields)

    def _close(self, error: BaseException | None) -> None:
        self._layer.leave(error)


def usage_context(**fields: Unpack[UsageFields]) -> UsageContext:
    """Set fields for the calls that start within a `with` block, in this task or thread."""
    return UsageContext(check_keywords(UsageFields, fields))


def context_fields() -> dict[str, object]:
    """The fields in force here, in a new dict."""
    merged: dict[str, object] = {}
    for layer in _contexts.layers():
        if not layer.is_withdrawn:
            merged |= layer.value
    return merged
