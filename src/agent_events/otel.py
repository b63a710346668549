"""Sends events through OpenTelemetry's logs API. Needs the extra `otel`."""

from datetime import UTC, datetime, timedelta

try:
    from opentelemetry.logs import LoggerProvider, SeverityNumber, get_logger
except ImportError as error:
    raise ImportError("agent_events.otel needs the extra `otel`: agent-events[otel]") from error

from agent_events.codec import dumps, to_dict
from agent_events.kinds import kind_of
from agent_events.models.events import AnyAgentEvent, AnyUsageEvent, Event

__all__ = ["OtelSink"]

_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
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

    def __call__(self, event: Event) -> None:
        severity = SeverityNumber.INFO
        if isinstance(event, AnyAgentEvent):
            moment, attributes = event.timestamp, _agent_attributes(event)
            severity = _SEVERITIES.get(event.event_type, severity)
        elif isinstance(event, AnyUsageEvent):
            moment, attributes = event.observed_at, _usage_attributes(event)
        else:  # a kind that was added to schemas/
            moment, attributes = datetime.now(UTC), {}
        nanoseconds = (moment - _EPOCH) // timedelta(microseconds=1) * 1000
        body = to_dict(event)
        self._logger.emit(
            event_name=f"agent_events.{kind_of(event)}",
            timestamp=nanoseconds if 0 <= nanoseconds < 2**64 else None,
            severity_number=severity,
            severity_text=severity.name,
            # A body that OTLP cannot encode would cost the exporter its whole batch.
            body=body if _fits_otlp(body, _MAX_BODY_DEPTH) else dumps(event).decode(),
            attributes={name: value for name, value in attributes.items() if value is not None},
        )


def _usage_attributes(event: AnyUsageEvent) -> dict[str, str | int | None]:
    identity: dict[str, str | int | None] = {
        "gen_ai.provider.name": event.provider_adapter,
        "gen_ai.request.model": event.model_alias,
        "gen_ai.response.model": event.upstream_model_id,
        "gen_ai.conversation.id": event.thread_id,
    }
    if event.usage_status == "unknown":
        return identity
    return identity | {
        "gen_ai.usage.input_tokens": event.input_tokens,
        "gen_ai.usage.output_tokens": event.output_tokens,
        "gen_ai.usage.cache_read.input_tokens": event.input_token_details.get("cache_read"),
        "gen_ai.usage.cache_write.input_tokens": event.input_token_details.get("cache_creation"),
        "gen_ai.usage.reasoning.output_tokens": event.output_token_details.get("reasoning"),
    }


def _agent_attributes(event: AnyAgentEvent) -> dict[str, str | int | None]:
    return {"gen_ai.agent.id": event.agent_id, "gen_ai.conversation.id": event.session_id}


def _fits_otlp(value: object, levels_left: int) -> bool:
    if isinstance(value, (dict, list)):
        members = value.values() if isinstance(value, dict) else value
        return levels_left > 0 and all(_fits_otlp(member, levels_left - 1) for member in members)
    return not isinstance(value, int) or -(2**63) <= value < 2**63
