"""Whole runs of real `create_agent` and deepagents graphs, as events, a trace and spans."""

import asyncio
from contextlib import suppress

import pytest
from deepagents import create_deep_agent
from langchain.agents import create_agent
from langchain.agents.middleware import LLMToolSelectorMiddleware, SummarizationMiddleware
from langchain_core.language_models import BaseChatModel
from langchain_core.messages import AIMessage
from langchain_core.outputs import ChatGeneration, ChatResult
from langchain_core.tools import ToolException, tool
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.types import interrupt
from opentelemetry.sdk.metrics import MeterProvider
from opentelemetry.sdk.metrics.export import InMemoryMetricReader
from opentelemetry.sdk.trace import TracerProvider
from opentelemetry.sdk.trace.export import SimpleSpanProcessor
from opentelemetry.sdk.trace.export.in_memory_span_exporter import InMemorySpanExporter

from agent_events import AgentRecorder, UsageEvent, testing, usage_context
from agent_events.billing.calls import Callbacks, Query
from agent_events.billing.chunks import chunks_of
from agent_events.billing.selection import Selection
from agent_events.cli.trace import Trace
from agent_events.langchain import UsageCallbackHandler
from agent_events.models.events import SDK
from agent_events.otel import OtelSpanSink, spans
from tests.samples import make_model, make_recorder

QUESTION = {"messages": [("user", "Which book?")]}


class Scripted(BaseChatModel):
    """Calls one tool, if it is given one, and then answers."""

    call: tuple | None = None

    @property
    def _llm_type(self):
        return "scripted"

    def bind_tools(self, tools, **options):
        return self

    def _generate(self, messages, stop=None, run_manager=None, **options):
        calls = []
        if self.call and messages[-1].type != "tool":
            calls = [{"id": "c1", "name": self.call[0], "args": self.call[1]}]
        usage = {"input_tokens": 10, "output_tokens": 2, "total_tokens": 12}
        message = AIMessage("Tehanu", tool_calls=calls, usage_metadata=usage)
        return ChatResult(generations=[ChatGeneration(message=message)])


@pytest.fixture
def agent(events):
    return AgentRecorder(agent_id="app", sink=events.append)


@pytest.fixture
def config(events, agent):
    handler = UsageCallbackHandler(make_recorder(events.append), agent=agent, infer_scope=True)
    return {"callbacks": [handler], "configurable": {"thread_id": "t"}}


def librarian(function, **options):
    shelf = tool("shelf", description="Looks.")(function)
    shelf.handle_tool_error = True
    return create_agent(Scripted(call=("shelf", {})), [shelf], name="librarian", **options)


def trace_of(events):
    query = Query(Selection(SDK, None, None, {}))
    return Trace(chunks_of(SDK, events), Callbacks(None, None), session=None, query=query)


def outline(events):
    """Each root as nested names. A span that never closed gets a `?`, and a failed one a `!`."""

    def of(node):
        name = "llm" if node.step.event_type == "LLM_REQUEST" else node.step.subject
        name += "?" if not node.closing else "!" * bool(node.closing.failure)
        children = [of(child) for child in node.children if child.step.event_type != "ERROR"]
        return {name: children} if children else name

    return [of(root) for root in trace_of(events).roots]


def scopes(events):
    return [(e.scope, e.source_agent) for e in events if isinstance(e, UsageEvent)]


@pytest.mark.parametrize("is_async", [False, True])
def test_a_run_is_a_task_with_its_calls_tools_and_manual_spans(events, agent, config, is_async):
    def look():
        with agent.task("dust"):
            return Scripted().invoke("Is it clean?").text

    graph = librarian(look)
    asyncio.run(graph.ainvoke(QUESTION, config)) if is_async else graph.invoke(QUESTION, config)
    assert outline(events) == [{"librarian": ["llm", {"shelf": [{"dust": ["llm"]}]}, "llm"]}]
    requests = [e.event_id for e in events if e.event_type == "LLM_REQUEST"]
    assert requests == [e.model_call_id for e in events if isinstance(e, UsageEvent)]
    assert trace_of(events).roots[0].usage[:3] == (30, 6, 0)
    assert agent.emit("GENERAL").parent_event_id is None


def test_a_deep_agents_subagent_is_a_task_with_its_own_scope(events, config):
    helper = {
        "name": "helper",
        "description": "Helps.",
        "system_prompt": "Help.",
        "model": Scripted(),
    }
    main = Scripted(call=("task", {"description": "Look.", "subagent_type": "helper"}))
    create_deep_agent(main, subagents=[helper], name="lead").invoke(QUESTION, config)
    assert outline(events) == [{"lead": ["llm", {"task": [{"helper": ["llm"]}]}, "llm"]}]
    assert scopes(events) == [("main", "lead"), ("sync_subagent", "helper"), ("main", "lead")]


def test_the_summariser_has_its_own_scope(events, config):
    summariser = SummarizationMiddleware(Scripted(), trigger=("messages", 2), keep=("messages", 1))
    long = {"messages": [("user", "a"), ("ai", "b"), ("user", "c")]}
    create_agent(Scripted(), middleware=[summariser]).invoke(long, config)
    assert [scope for scope, _ in scopes(events)] == ["summarizer", "main"]


def test_the_tool_selector_has_its_own_scope(events, config):
    class Selector(Scripted):
        def with_structured_output(self, schema, **options):
            return self | (lambda _: {"tools": ["shelf"]})

    selector = LLMToolSelectorMiddleware(model=Selector())
    librarian(lambda: "found", middleware=[selector]).invoke(QUESTION, config)
    assert scopes(events) == [("tool_selector", "librarian"), ("main", "librarian")] * 2


def test_the_nearest_explicit_scope_wins(events, config):
    def look():
        with usage_context(scope="memory"):
            return Scripted().invoke("Recall.").text

    with usage_context(scope="diagnostic"):
        librarian(look).invoke(QUESTION, config | {"metadata": {"scope": "scheduler"}})
    assert [scope for scope, _ in scopes(events)] == ["scheduler", "memory", "scheduler"]


def test_concurrent_runs_stay_apart(events, config):
    graph = librarian(lambda: "found")
    graph.batch([QUESTION] * 3, config)
    asyncio.run(graph.abatch([QUESTION] * 3, config))
    assert outline(events) == [{"librarian": ["llm", "shelf", "llm"]}] * 6


def test_an_interrupt_is_no_error_but_a_tools_error_message_is(events, agent, config):
    def ask():
        with agent.task("wait"):
            return interrupt("May I?")

    def fail():
        raise ToolException("locked")

    librarian(ask, checkpointer=InMemorySaver()).invoke(QUESTION, config)
    assert not [e for e in events if "ERROR" in e.event_type]
    librarian(fail).invoke(QUESTION, config)
    assert outline(events) == [
        {"librarian": ["llm", {"shelf": ["wait"]}]},
        {"librarian": ["llm", "shelf!", "llm"]},
    ]


def test_a_cancelled_run_closes_every_span(events, config):
    async def cancel():
        started = asyncio.Event()

        async def hang():
            started.set()
            await asyncio.sleep(30)

        run = asyncio.create_task(librarian(hang).ainvoke(QUESTION, config))
        await asyncio.wait_for(started.wait(), 10)
        run.cancel()
        await asyncio.wait([run])

    asyncio.run(cancel())
    assert outline(events) == [{"librarian!": ["llm", "shelf!"]}]


class Telemetry:
    def __init__(self):
        self.exporter, self.reader = InMemorySpanExporter(), InMemoryMetricReader()
        self.provider = TracerProvider()
        self.provider.add_span_processor(SimpleSpanProcessor(self.exporter))
        self.sink = OtelSpanSink(self.provider, MeterProvider(metric_readers=[self.reader]))

    def spans(self):
        return {span.name: span for span in self.exporter.get_finished_spans()}

    def points(self, name):
        [scope] = self.reader.get_metrics_data().resource_metrics[0].scope_metrics
        return next(metric.data.data_points for metric in scope.metrics if metric.name == name)


def test_events_become_one_trace_under_the_callers_span():
    otel = Telemetry()
    agent, model = AgentRecorder(agent_id="app", sink=otel.sink), make_model(otel.sink)
    response = {
        "type": "message",
        "model": "served",
        "usage": {"input_tokens": 9, "output_tokens": 2},
    }
    with (
        otel.provider.get_tracer("app").start_as_current_span("request"),
        agent.task("Private words"),
    ):
        with agent.llm(model) as llm:
            llm.observe(response)
        with suppress(KeyError), agent.tool("shelf"):
            with usage_context(upstream_model_id="alone"):
                model.record(response, provider_adapter="bedrock")
            raise KeyError

    found = otel.spans()
    names = {span.context.span_id: name for name, span in found.items()}
    assert {name: span.parent and names[span.parent.span_id] for name, span in found.items()} == {
        "request": None,
        "invoke_agent app": "request",
        "chat acme-large-2026-01": "invoke_agent app",
        "execute_tool shelf": "invoke_agent app",
        "chat alone": "execute_tool shelf",
    }
    chat = found["chat acme-large-2026-01"].attributes
    assert (chat["gen_ai.response.model"], chat["gen_ai.usage.input_tokens"]) == ("served", 9)
    assert found["chat alone"].attributes["gen_ai.provider.name"] == "aws.bedrock"
    assert found["execute_tool shelf"].attributes["error.type"] == "KeyError"
    assert sum(point.sum for point in otel.points("gen_ai.client.token.usage")) == 22


def test_a_usage_event_alone_has_its_real_times_and_counts_once():
    otel = Telemetry()
    event = testing.usage_event(
        started_at="2026-01-01T00:00:00Z", completed_at="2026-01-01T00:00:02Z"
    )
    otel.sink(event)
    otel.sink(event)
    [span] = otel.exporter.get_finished_spans()
    assert (span.start_time, span.end_time) == (1_767_225_600 * 10**9, 1_767_225_602 * 10**9)
    assert [point.sum for point in otel.points("gen_ai.client.operation.duration")] == [2]


def test_spans_that_never_close_are_let_go(monkeypatch):
    monkeypatch.setattr(spans, "_MOST_OPEN", 2)
    otel = Telemetry()
    for _ in range(5):
        otel.sink(testing.agent_event("TASK_STARTED"))
    ended = otel.exporter.get_finished_spans()
    assert [span.attributes["error.type"] for span in ended] == ["abandoned"] * 3
