"""Sends events as OpenTelemetry's log records."""

from datetime import UTC, datetime

try:
    from opentelemetry.logs import LoggerProvider, SeverityNumber, get_logger
except ImportError:  # before 1.46, which warns at this older name
    from opentelemetry._logs import LoggerProvider, SeverityNumber, get_logger  # type: ignore[assignment]

from agent_events.exact import Model
from agent_events.otel.attributes import nanoseconds, of_agent, of_usage
from agent_events.runtime.codec import dumps, to_dict
from agent_events.runtime.sdk import kind_of
from agent_events.runtime.shapes import is_agent, is_usage

_SEVERITIES = {
    "ERROR": SeverityNumber.ERROR,
    "TOOL_ERROR": SeverityNumber.ERROR,
    "WARNING": SeverityNumber.WARN,
}
# Protobuf parsers stop at 100 nested messages, and each level of a map takes three.
_MAX_BODY_DEPTH = 30


class OtelSink:
    """A sink that emits each event as a log record, under the current trace context."""

    def __init__(self, logger_provider: LoggerProvider | None = None) -> None:
        """`logger_provider` defaults to the global one."""
        self._logger = get_logger("agent_events", logger_provider=logger_provider)

    def __call__(self, event: Model) -> None:
        if (kind := kind_of(event)) is None:
            raise TypeError(f"expected an event, not {type(event).__name__}")
        severity = SeverityNumber.INFO
        if is_agent(event):
            moment, attributes = event.timestamp, of_agent(event)
            severity = _SEVERITIES.get(event.event_type, severity)
        elif is_usage(event):
            moment, attributes = event.observed_at, of_usage(event)
        else:  # a kind that was added to schemas/
            moment, attributes = datetime.now(UTC), {}
        body = to_dict(event)
        self._logger.emit(
            event_name=f"agent_events.{kind}",
            timestamp=nanoseconds(moment),
            severity_number=severity,
            severity_text=severity.name,
            # A body that OTLP cannot encode would cost the exporter its whole batch.
            body=body if _fits_otlp(body, _MAX_BODY_DEPTH) else dumps(event).decode(),
            attributes=attributes,
        )


def _fits_otlp(value: object, levels_left: int) -> bool:
    if isinstance(value, (dict, list)):
        members = value.values() if isinstance(value, dict) else value
        return levels_left > 0 and all(_fits_otlp(member, levels_left - 1) for member in members)
    return not isinstance(value, int) or -(2**63) <= value < 2**63
