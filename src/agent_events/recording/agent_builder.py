"""Makes agent events from flat keywords, and delivers them."""

from datetime import datetime
from functools import partial
from typing import Any

from agent_events.exact import JsonObject
from agent_events.models import AgentEvent, AgentEventData, EventType
from agent_events.models.events import VERSIONS
from agent_events.recording import clock
from agent_events.recording.capture import Redact, capture, capture_error
from agent_events.recording.delivery import Delivery, OneTimeWarnings
from agent_events.recording.renames import with_first_names, with_present_names_throughout

_PAYLOAD_BLOCKS = frozenset([*AgentEventData.model_fields, *AgentEventData.__layout__.renamed])
_HAS_RENAMES = any(version.renames for version in VERSIONS if version.kind == "agent")
_DATA_DEFAULTS = AgentEventData.__layout__.defaults
_NOT_REDACTED = "<redaction failed>"


class AgentBuilder:
    def __init__(
        self,
        bound: dict[str, object],
        delivery: Delivery,
        captures_tool_data: bool,
        redact: Redact | None,
    ) -> None:
        self._bound, self._deliver = bound, delivery.deliver
        self._shared = AgentEvent.__layout__.with_defaults(bound)
        self._captures_tool_data = captures_tool_data
        self._redact = redact and partial(_redact_or_drop, redact, delivery.warnings)

    def tool_data(self, value: object) -> JsonObject | None:
        """What is recorded of a tool's arguments or result."""
        return capture(value, self._redact) if self._captures_tool_data else None

    def error_data(self, error: BaseException) -> JsonObject:
        return capture_error(error, self._redact)

    def emit(self, event_type: EventType, /, **fields: Any) -> AgentEvent:
        fields = with_first_names(AgentEvent, fields)
        blocks: Any = {name: fields.pop(name) for name in _PAYLOAD_BLOCKS.intersection(fields)}
        data = AgentEventData(**blocks)
        if (tool := data.tool_info) and (self._redact or not self._captures_tool_data):
            kept = {
                "arguments": tool.arguments and self.tool_data(tool.arguments),
                "result": tool.result and self.tool_data(tool.result),
                "error": capture(tool.error, self._redact)
                if tool.error and self._redact
                else tool.error,
            }
            data = data.model_copy(update={"tool_info": tool.model_copy(update=kept)})
        if "event_id" not in fields:
            fields["event_id"] = clock.new_id()
        fields = {"timestamp": clock.now(), **self._bound, **fields}
        event = AgentEvent(event_type=event_type, data=data, **fields)
        self._deliver(event)
        return event

    def emit_step(
        self,
        event_type: EventType,
        event_id: str,
        parent: str | None,
        now: datetime,
        blocks: dict[str, object],
    ) -> None:
        """For a span, whose blocks are plain dicts, so that one validation does for them all."""
        fields = self._shared.copy()
        fields["event_id"], fields["event_type"], fields["timestamp"] = event_id, event_type, now
        fields["data"] = _DATA_DEFAULTS | blocks if _DATA_DEFAULTS else blocks
        if parent is not None:
            fields["parent_event_id"] = parent
        if _HAS_RENAMES:
            fields = with_present_names_throughout(AgentEvent, fields)
        validate = AgentEvent.__pydantic_validator__.validate_python
        self._deliver(validate(fields, by_name=True, by_alias=False, extra="forbid"))


def _redact_or_drop(redact: Redact, warnings: OneTimeWarnings, text: str) -> str:
    try:
        redacted: object = redact(text)
    except Exception as error:
        fault = f"raised {type(error).__name__}"  # its message could hold the secret
    else:
        if isinstance(redacted, str):
            return redacted
        fault = f"returned {type(redacted).__name__}"
    warnings.warn(f"redact {fault}, so that text is recorded as {_NOT_REDACTED}")
    return _NOT_REDACTED
