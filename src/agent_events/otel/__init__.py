"""Sinks that send events through OpenTelemetry. They need the extra `otel`."""

try:
    import opentelemetry.trace  # noqa: F401
except ImportError as error:
    raise ImportError("agent_events.otel needs the extra `otel`: agent-events[otel]") from error

from agent_events.otel.logs import OtelSink
from agent_events.otel.spans import OtelSpanSink

__all__ = ["OtelSink", "OtelSpanSink"]
