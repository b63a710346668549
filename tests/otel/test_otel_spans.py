"""The spans and metrics of `OtelSpanSink` tell the truth, live and in a replay."""

import asyncio
from contextlib import suppress
from types import SimpleNamespace

import openai
import pytest
from langchain_core.tools import tool
from opentelemetry import trace
from opentelemetry.sdk.metrics import MeterProvider
from opentelemetry.sdk.metrics.export import InMemoryMetricReader
from opentelemetry.sdk.trace import TracerProvider
from opentelemetry.sdk.trace.export import SimpleSpanProcessor
from opentelemetry.sdk.trace.export.in_memory_span_exporter import InMemorySpanExporter

from agent_events import AgentRecorder, dumps, loads
from agent_events.clients import instrument
from agent_events.langchain import UsageCallbackHandler
from agent_events.otel import OtelSpanSink
from tests import wire
from tests.clients.test_instrument import CHAT, STREAM
from tests.samples import make_model, make_recorder


@pytest.fixture
def otel(server):
    tracers, exporter, reader = TracerProvider(), InMemorySpanExporter(), InMemoryMetricReader()
    tracers.add_span_processor(SimpleSpanProcessor(exporter))
    sink = OtelSpanSink(tracers, MeterProvider([reader]))

    def input_tokens():
        [scope] = reader.get_metrics_data().resource_metrics[0].scope_metrics
        points = [point for metric in scope.metrics for point in metric.data.data_points]
        measured = sum(p.sum for p in points if p.attributes.get("gen_ai.token.type") == "input")
        spans = exporter.get_finished_spans()
        return measured, sum(span.attributes.get("gen_ai.usage.input_tokens", 0) for span in spans)

    def parents():
        names = {span.context.span_id: span.name for span in exporter.get_finished_spans()}
        return [
            (s.name, s.parent and names[s.parent.span_id]) for s in exporter.get_finished_spans()
        ]

    return SimpleNamespace(
        sink=sink,
        spans=exporter.get_finished_spans,
        foreign_span=tracers.get_tracer("database").start_as_current_span,
        agent=AgentRecorder(agent_id="app", sink=sink),
        client=instrument(openai.OpenAI(**server.options), make_recorder(sink), model_alias="best"),
        input_tokens=input_tokens,
        parents=parents,
    )


@pytest.mark.parametrize("has_recorder", [False, True])
def test_tokens_count_once_when_a_span_surrounds_the_call(otel, has_recorder):
    with otel.agent.llm(make_model(otel.sink) if has_recorder else "large") as llm:
        llm.observe(otel.client.chat.completions.create(**CHAT))
    assert otel.input_tokens() == (700, 700)


def test_also_when_the_stream_is_closed_after_that_span(otel):
    with otel.agent.llm("large") as llm:
        stream = otel.client.chat.completions.create(**STREAM)
        for _ in range(4):
            llm.observe(next(stream))
    stream.close()
    assert otel.input_tokens() == (700, 700)


def test_a_span_names_both_models_the_workspace_and_the_operation(otel):
    otel.client.chat.completions.create(**CHAT)
    otel.client.embeddings.create(model="small", input="a")
    make_model(otel.sink).record(wire.embeddings({}))
    names = ("gen_ai.request.model", "gen_ai.response.model", "agent_events.workspace_id")
    assert [otel.spans()[0].attributes[name] for name in names] == [
        "large",
        wire.MODEL_ID,
        "library",
    ]
    assert [span.name for span in otel.spans()] == [
        "chat large",
        "embeddings small",
        "embeddings acme-large-2026-01",
    ]


def test_only_a_failed_call_is_an_error(otel):
    for model in ("fails", "no-usage"):
        with suppress(openai.InternalServerError):
            otel.client.chat.completions.create(**CHAT | {"model": model})
    found = [(span.status.is_ok, span.attributes.get("error.type")) for span in otel.spans()]
    assert found == [(False, "500"), (True, None)]


def test_another_librarys_span_nests_in_a_tool_and_only_there(otel):
    @tool
    async def shelf() -> None:
        """Looks on the shelf."""
        with otel.foreign_span("SELECT"):
            pass

    async def run():
        handler = UsageCallbackHandler(make_recorder(), agent=otel.agent)
        await shelf.ainvoke({}, {"callbacks": [handler]})
        return trace.get_current_span()

    with otel.foreign_span("GET") as request, otel.agent.task("Find"):
        assert asyncio.run(run()) is trace.get_current_span() is not request
    assert otel.parents() == [
        ("SELECT", "execute_tool shelf"),
        ("execute_tool shelf", "invoke_agent app"),
        ("invoke_agent app", "GET"),
        ("GET", None),
    ]


def test_a_log_that_is_replayed_twice_gives_one_true_trace(server, otel, events):
    client = instrument(openai.OpenAI(**server.options), make_recorder(events.append))
    with AgentRecorder(agent_id="app", sink=events.append).task("Find"):
        client.embeddings.create(model="small", input="a")
        with suppress(openai.InternalServerError):
            client.chat.completions.create(**CHAT | {"model": "fails"})
    for event in events * 2:
        otel.sink(loads(dumps(event)))
    task = "invoke_agent app"
    assert otel.parents() == [
        (f"embeddings {wire.MODEL_ID}", task),
        ("chat fails", task),
        (task, None),
    ]
    assert (otel.spans()[1].attributes["error.type"], otel.input_tokens()) == (
        "refused",
        (700, 700),
    )
