"""Makes agent events from flat keywords, and delivers them."""

from datetime import datetime
from typing import Any

from agent_events.models import AgentEvent, AgentEventData, EventType
from agent_events.recording import clock
from agent_events.recording.delivery import Deliver

_PAYLOAD_BLOCKS = frozenset(AgentEventData.model_fields)
_DATA_DEFAULTS = AgentEventData.__layout__.defaults
_NO_TOOL_DATA = {"arguments": None, "result": None}


class AgentBuilder:
    def __init__(
        self, bound: dict[str, object], deliver: Deliver, captures_tool_data: bool
    ) -> None:
        self._bound, self._deliver = bound, deliver
        self._shared = AgentEvent.__layout__.with_defaults(bound)
        self.captures_tool_data = captures_tool_data

    def emit(self, event_type: EventType, /, **fields: Any) -> AgentEvent:
        blocks = {name: fields.pop(name) for name in _PAYLOAD_BLOCKS.intersection(fields)}
        data = AgentEventData(**blocks)
        tool = data.tool_info
        if not self.captures_tool_data and tool and (tool.arguments or tool.result):
            data = data.model_copy(update={"tool_info": tool.model_copy(update=_NO_TOOL_DATA)})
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
        validate = AgentEvent.__pydantic_validator__.validate_python
        self._deliver(validate(fields, by_name=True, by_alias=False, extra="forbid"))
