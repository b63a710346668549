"""Makes agent events from flat keywords, and delivers them."""

from collections.abc import Mapping
from datetime import datetime
from typing import Any, Literal

from agent_events.exact import JsonObject, Model
from agent_events.runtime.recording import clock
from agent_events.runtime.recording.capture import capture, capture_error
from agent_events.runtime.recording.delivery import Delivery
from agent_events.runtime.recording.masking import Masking
from agent_events.runtime.recording.payloads import masked_fields, masked_model
from agent_events.runtime.recording.renames import with_first_names, with_present_names_throughout
from agent_events.runtime.recording.schemas import AgentSchema
from agent_events.runtime.sdk import homes


class AgentBuilder:
    def __init__(
        self,
        schema: AgentSchema,
        bound: dict[str, object],
        delivery: Delivery,
        captures_tool_data: bool,
        masking: Masking,
    ) -> None:
        self.delivery, self._deliver = delivery, delivery.deliver
        self._captures_tool_data, self._masking = captures_tool_data, masking
        self._bound = self._with_masked_envelope(bound)
        self._event, self._data = schema.event, schema.data
        self._shared = schema.event.__layout__.with_defaults(self._bound)
        self._block_names = {*schema.data.__pydantic_fields__, *schema.data.__layout__.renamed}
        self._data_defaults = schema.data.__layout__.defaults
        self._has_renames = any(v.renames for v in homes[schema.event].sdk.versions_of("agent"))

    def tool_data(self, value: object) -> JsonObject | None:
        """What is recorded of a tool's arguments or result."""
        return capture(value, self._masking) if self._captures_tool_data else None

    def error_data(self, error: BaseException) -> JsonObject:
        return capture_error(error, self._masking)

    def masked(self, fields: Mapping[str, object]) -> dict[str, object]:
        return masked_fields(fields, self._masking)

    def _with_masked_envelope(self, fields: dict[str, Any]) -> dict[str, Any]:
        """Ids stay as they are, since events are joined by them."""
        others = {name: value for name, value in fields.items() if not name.endswith("_id")}
        return fields | masked_fields(others, self._masking.of_labels)

    def emit(self, event_type: str, given: Mapping[str, object]) -> Model:
        fields = with_first_names(self._event, given)
        blocks: Any = {name: fields.pop(name) for name in self._block_names.intersection(fields)}
        data: Any = self._data(**blocks)
        if (tool := data.tool_info) and not self._captures_tool_data:
            tool = tool.model_copy(update={"arguments": None, "result": None})
            data = data.model_copy(update={"tool_info": tool})
        data, fields = masked_model(data, self._masking), self._with_masked_envelope(fields)
        if "event_id" not in fields:
            fields["event_id"] = clock.new_id()
        fields = {"timestamp": clock.now(), **self._bound, **fields}
        event = self._event(**fields, event_type=event_type, data=data)
        self._deliver(event)
        return event

    def emit_step(
        self,
        event_type: str,
        event_id: str,
        parent: str | None,
        now: datetime,
        blocks: dict[str, object],
        unknown_keys: Literal["forbid", "ignore"],
    ) -> None:
        """For a span, whose blocks are plain dicts, so that one validation does for them all.

        Looking for unknown keys is slow. A span's opening event shows any that was misspelt.
        """
        fields = self._shared.copy()
        fields["event_id"], fields["event_type"], fields["timestamp"] = event_id, event_type, now
        fields["data"] = self._data_defaults | blocks if self._data_defaults else blocks
        if parent is not None:
            fields["parent_event_id"] = parent
        if self._has_renames:
            fields = with_present_names_throughout(self._event, fields)
        validate = self._event.__pydantic_validator__.validate_python
        self._deliver(validate(fields, by_name=True, by_alias=False, extra=unknown_keys))
