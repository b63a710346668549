"""Sinks that send events through OpenTelemetry. They need the extra `otel`."""

from agent_events.runtime.extras import needs_extra

with needs_extra("otel"):
    import opentelemetry.trace  # noqa: F401

from agent_events.otel.logs import OtelSink
from agent_events.otel.spans import OtelSpanSink

__all__ = ["OtelSink", "OtelSpanSink"]
