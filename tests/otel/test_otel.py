"""The real OTLP exporter, against the loopback server."""

from datetime import datetime

import pytest
from opentelemetry.exporter.otlp.proto.http.log_exporter import OTLPLogExporter
from opentelemetry.exporter.otlp.proto.http.trace_exporter import OTLPSpanExporter
from opentelemetry.proto.collector.logs.v1.logs_service_pb2 import ExportLogsServiceRequest
from opentelemetry.proto.collector.trace.v1.trace_service_pb2 import ExportTraceServiceRequest
from opentelemetry.sdk.logs import LoggerProvider
from opentelemetry.sdk.logs.export import BatchLogRecordProcessor
from opentelemetry.sdk.trace import TracerProvider
from opentelemetry.sdk.trace.export import BatchSpanProcessor

from agent_events import AgentRecorder, loads, parse
from agent_events.otel import OtelSink, OtelSpanSink
from tests.samples import AGENT, NOON, UNKNOWN_USAGE, USAGE
from tests.strategies import changed


@pytest.fixture
def export(server):
    def export(*events):
        provider = LoggerProvider()
        exporter = OTLPLogExporter(endpoint=f"{server.url}/v1/logs")
        provider.add_log_record_processor(BatchLogRecordProcessor(exporter))
        sink = OtelSink(provider)
        for event in events:
            sink(event)
        provider.shutdown()
        return [
            record
            for body in server.requests
            for resource in ExportLogsServiceRequest.FromString(body).resource_logs
            for scope in resource.scope_logs
            for record in scope.log_records
        ]

    return export


def decoded(value):
    match value.WhichOneof("value"):
        case None:
            return None
        case "kvlist_value":
            return pairs(value.kvlist_value.values)
        case "array_value":
            return [decoded(item) for item in value.array_value.values]
        case kind:
            return getattr(value, kind)


def pairs(members):
    return {member.key: decoded(member.value) for member in members}


def with_result(value):
    return parse(changed(AGENT, ["data", "toolInfo", "result"], {"value": value}))


def nested(depth):
    return {"deeper": nested(depth - 1)} if depth else 1


def test_bodies_load_back_equal(export):
    awkward = [None, {}, [], [1, "a", None, [True], {"": 0.5}], {"": None}, "", "\0", nested(26)]
    events = [*map(parse, (USAGE, UNKNOWN_USAGE, AGENT)), *map(with_result, awkward)]
    assert [parse(decoded(record.body)) for record in export(*events)] == events


def test_what_otlp_cannot_hold_travels_as_json_text(export):
    events = [with_result(2**63), with_result(nested(27)), with_result(nested(150))]
    assert [loads(decoded(record.body)) for record in export(*events)] == events


def test_usage_carries_the_genai_attributes_and_unknown_usage_no_counts(export):
    confirmed, unknown = export(parse(USAGE), parse(UNKNOWN_USAGE))
    identity = {
        "gen_ai.provider.name": "anthropic",
        "gen_ai.request.model": "acme-large-2026-01",
        "agent_events.model_alias": "writer",
        "gen_ai.response.model": "acme-large-2026-01",
        "gen_ai.conversation.id": "thread-42",
        "agent_events.workspace_id": "library",
    }
    assert pairs(unknown.attributes) == identity
    assert pairs(confirmed.attributes) == identity | {
        "gen_ai.usage.input_tokens": 4100,
        "gen_ai.usage.output_tokens": 275,
        "gen_ai.usage.cache_read.input_tokens": 3000,
        "gen_ai.usage.cache_write.input_tokens": 64,
        "gen_ai.usage.reasoning.output_tokens": 90,
    }
    assert confirmed.event_name == "agent_events.usage"
    assert confirmed.time_unix_nano == int(datetime.fromisoformat(NOON).timestamp() * 1000) * 10**6


def test_a_record_joins_the_current_trace(export):
    with TracerProvider().get_tracer("test").start_as_current_span("request") as span:
        [record] = export(parse(AGENT | {"eventType": "TOOL_ERROR"}))
    assert int.from_bytes(record.trace_id) == span.get_span_context().trace_id
    assert int.from_bytes(record.span_id) == span.get_span_context().span_id
    assert (record.event_name, record.severity_text) == ("agent_events.agent", "ERROR")


def test_a_run_arrives_as_one_trace(server):
    provider = TracerProvider()
    provider.add_span_processor(BatchSpanProcessor(OTLPSpanExporter(f"{server.url}/v1/traces")))
    sink = OtelSpanSink(provider)
    agent = AgentRecorder(agent_id="app", sink=sink)
    with agent.task("Find a book"), agent.tool("shelf"):
        sink(parse(USAGE))
    provider.shutdown()

    chat, shelf, task = (
        span
        for body in server.requests
        for resource in ExportTraceServiceRequest.FromString(body).resource_spans
        for scope in resource.scope_spans
        for span in scope.spans
    )
    assert (task.name, shelf.name) == ("invoke_agent app", "execute_tool shelf")
    assert (chat.parent_span_id, shelf.parent_span_id) == (shelf.span_id, task.span_id)
    assert chat.trace_id == shelf.trace_id == task.trace_id
    assert pairs(chat.attributes)["gen_ai.usage.input_tokens"] == 4100
