"""pydantic-ai, openai-agents and LangChain's graphs, against the loopback server."""

import asyncio
from contextlib import suppress

import agents
import openai
import pydantic_ai
import pytest
from langchain_core.callbacks import BaseCallbackHandler
from langchain_core.messages import HumanMessage
from langchain_openai import AzureChatOpenAI, ChatOpenAI
from langgraph.graph import MessagesState, StateGraph
from pydantic_ai.models.fallback import FallbackModel
from pydantic_ai.models.openai import OpenAIChatModel
from pydantic_ai.providers.openai import OpenAIProvider

from agent_events import AgentRecorder, UsageEvent, usage_context
from agent_events.clients import instrument
from agent_events.langchain import UsageCallbackHandler
from agent_events.openai_agents import UsageProcessor
from agent_events.pydantic_ai import UsageCapability
from agent_events.runtime.marks import outcome_of
from tests import wire
from tests.clients.test_instrument import CHAT
from tests.langchain.test_agent_runs import outline, trace_of
from tests.samples import make_recorder
from tests.server import as_json
from tests.wire import RIGHT, counts


@pytest.fixture
def recorder(events):
    return make_recorder(events.append)


@pytest.fixture
def steps(events):
    return AgentRecorder(agent_id="app", sink=events.append)


@pytest.fixture(params=["plain", "instrumented"])
def client(request, server, recorder):
    """A call is billed once either way."""
    client = openai.AsyncOpenAI(**server.options)
    return instrument(client, recorder) if request.param == "instrumented" else client


@pytest.fixture
def shelf(steps):
    def shelf() -> str:
        """Looks on the shelf."""
        with steps.task("dust"):
            return "Tehanu"

    return shelf


def usage(events):
    return [event for event in events if isinstance(event, UsageEvent)]


def chat_model(client, name="large"):
    return OpenAIChatModel(name, provider=OpenAIProvider(openai_client=client))


def test_a_pydantic_ai_run_is_drawn_and_billed_once(
    client, recorder, steps, shelf, events, warnings
):
    capability = UsageCapability(recorder, agent=steps)
    agent = pydantic_ai.Agent(
        chat_model(client), name="librarian", tools=[shelf], capabilities=[capability]
    )
    with usage_context(workspace_id="north"):
        asyncio.run(agent.run("Which book?"))
    assert outline(events) == [{"librarian": ["llm", {"shelf": ["dust"]}, "llm"]}]
    found = [
        (counts(e), e.output_token_details["reasoning"], e.workspace_id) for e in usage(events)
    ]
    assert (found, warnings()) == ([(RIGHT, 25, "north")] * 2, [])
    assert trace_of(events).roots[0].usage[:2] == (1400, 120)


def test_pydantic_ais_streams_fallbacks_and_missing_usage(client, recorder, events):
    async def run():
        model = FallbackModel(chat_model(client, "fails"), chat_model(client))
        agent = pydantic_ai.Agent(model, capabilities=[UsageCapability(recorder)])
        await agent.run("Which book?")
        await agent.run("Which book?", model=chat_model(client, "no-usage"))
        async with agent.run_stream("Which book?", model=chat_model(client)) as stream:
            await stream.get_output()

    asyncio.run(run())
    assert [(e.model_alias, outcome_of(e)) for e in events] == [
        ("fails", "refused"),
        ("large", "confirmed"),
        ("no-usage", "unreported"),
        ("large", "confirmed"),
    ]


@pytest.fixture
def processor(recorder, steps):
    agents.set_trace_processors([UsageProcessor(recorder, agent=steps)])
    yield
    agents.set_trace_processors([])


def openai_agent(client, name="librarian", model="large", **more):
    return agents.Agent(name, model=agents.OpenAIChatCompletionsModel(model, client), **more)


@pytest.mark.usefixtures("processor")
def test_an_openai_agents_run_is_drawn_and_billed_once(client, shelf, events, warnings):
    with usage_context(workspace_id="north"):
        asyncio.run(
            agents.Runner.run(openai_agent(client, tools=[agents.function_tool(shelf)]), "?")
        )
    [run] = outline(events)
    assert [*run.values()] == [[{"librarian": ["llm", {"shelf": ["dust"]}, "llm"]}]]
    found = [
        (counts(e), e.output_token_details["reasoning"], e.workspace_id) for e in usage(events)
    ]
    assert (found, warnings()) == ([(RIGHT, 25, "north")] * 2, [])


@pytest.mark.usefixtures("processor")
def test_a_handoff_is_a_step(server, client, events):
    transfer = {
        "id": "t",
        "type": "function",
        "function": {"name": "transfer_to_clerk", "arguments": "{}"},
    }
    choice = {
        "index": 0,
        "finish_reason": "stop",
        "message": {"role": "assistant", "tool_calls": [transfer]},
    }
    server.script.append(as_json(wire.chat(CHAT) | {"choices": [choice]}))
    librarian = openai_agent(client, handoffs=[openai_agent(client, "clerk")])
    asyncio.run(agents.Runner.run(librarian, "?"))
    [run] = outline(events)
    assert [*run.values()] == [[{"librarian": ["llm", "handoff to clerk"]}, {"clerk": ["llm"]}]]


@pytest.mark.usefixtures("processor")
def test_openai_agents_streams_failures_and_missing_usage(client, events):
    async def run():
        responder = agents.Agent("a", model=agents.OpenAIResponsesModel("large", client))
        async for _ in agents.Runner.run_streamed(responder, "?").stream_events():
            pass
        await agents.Runner.run(openai_agent(client, model="no-usage"), "?")
        with suppress(openai.InternalServerError):
            await agents.Runner.run(openai_agent(client, model="fails"), "?")

    asyncio.run(run())
    assert [*map(outcome_of, usage(events))] == ["confirmed", "unreported", "refused"]
    assert usage(events)[0].upstream_model_id == wire.MODEL_ID


def test_langchain_over_an_instrumented_client_is_billed_once_with_its_metadata(
    server, recorder, events
):
    llm = ChatOpenAI(model="large", **server.options, http_client=openai.DefaultHttpxClient())
    instrument(llm.root_client, recorder)
    config = {"callbacks": [UsageCallbackHandler(recorder)], "metadata": {"workspace_id": "north"}}
    llm.invoke("Which book?", config)
    llm.generate([[HumanMessage("a")], [HumanMessage("b")]], **config)
    assert [(counts(event), event.workspace_id) for event in events] == [(RIGHT, "north")] * 3


def test_a_model_that_langchain_labels_otherwise_is_billed_once_with_its_metadata(
    server, recorder, events, warnings
):
    llm = AzureChatOpenAI(
        azure_endpoint=server.url,
        api_key="unused",
        api_version="2024-10-21",
        azure_deployment="books",
        model="large",
        model_version="2026-03-01",  # LangChain adds it to the name that it reports
    )
    instrument(llm.root_client, recorder)
    config = {"callbacks": [UsageCallbackHandler(recorder)], "metadata": {"workspace_id": "north"}}
    llm.invoke("Which book?", config)
    assert [(counts(event), event.workspace_id) for event in events] == [(RIGHT, "north")]
    assert not warnings()


def test_a_request_that_names_another_model_is_known_by_its_answer(
    server, recorder, events, warnings
):
    own = {"extra_body": {"model": "routed"}, "http_client": openai.DefaultHttpxClient()}
    llm = ChatOpenAI(model="large", **server.options, **own)
    instrument(llm.root_client, recorder)
    for _ in range(2):
        llm.invoke("Which book?", {"callbacks": [UsageCallbackHandler(recorder)]})
    assert [(counts(event), event.model_alias) for event in events] == [(RIGHT, "routed")] * 2
    [warning] = warnings()
    assert "called 'large', but the request named 'routed'" in warning


@pytest.mark.parametrize(
    "difference", [{"id": "chatcmpl-8"}, {"usage": {"prompt_tokens": 9, "completion_tokens": 1}}]
)
def test_a_call_that_a_callback_makes_to_another_model_is_billed_apart(
    server, recorder, events, difference
):
    client = instrument(openai.OpenAI(**server.options), recorder, workspace_id="platform")

    class Guard(BaseCallbackHandler):
        def on_chat_model_start(self, *arguments, **keywords):
            client.chat.completions.create(**CHAT | {"model": "guard"})

    server.script = [as_json(wire.chat({"model": "guard"}) | difference)]
    llm = ChatOpenAI(model="large", **server.options, http_client=openai.DefaultHttpxClient())
    callbacks = [UsageCallbackHandler(recorder), Guard()]
    llm.invoke("Which book?", {"callbacks": callbacks, "metadata": {"workspace_id": "north"}})
    billed = [(event.model_alias, event.workspace_id) for event in events]
    assert billed == [("guard", "platform"), ("large", "north")]


def test_a_request_amid_another_calls_stream_does_not_take_its_place(server, recorder, events):
    client = instrument(openai.OpenAI(**server.options), recorder)
    llm = ChatOpenAI(model="large", **server.options, stream_usage=True)
    stream = llm.stream("Which book?", {"callbacks": [UsageCallbackHandler(recorder)]})
    next(stream)
    client.chat.completions.create(**CHAT)
    list(stream)
    assert [counts(event) for event in events] == [RIGHT] * 2


def test_each_of_two_sinks_gets_its_own_event(server, recorder, events):
    others = []
    llm = ChatOpenAI(model="large", **server.options, http_client=openai.DefaultHttpxClient())
    instrument(llm.root_client, make_recorder(others.append))
    llm.invoke("Which book?", {"callbacks": [UsageCallbackHandler(recorder)]})
    assert [counts(event) for event in events + others] == [RIGHT] * 2
    assert "host_127.0.0.1" in events[0].input_token_details


@pytest.mark.parametrize("is_async", [False, True])
def test_work_in_a_plain_graph_node_nests_and_the_readers_does_not(
    model, recorder, steps, shelf, events, is_async
):
    def plan(state):
        shelf()
        model.confirmed(input_tokens=9, output_tokens=1)

    graph = (
        StateGraph(MessagesState).add_node(plan).set_entry_point("plan").compile(name="librarian")
    )
    question = {"messages": "?"}, {"callbacks": [UsageCallbackHandler(recorder, agent=steps)]}

    async def read():
        return [steps.emit("GENERAL") async for _ in graph.astream(*question)]

    [own] = (
        asyncio.run(read())
        if is_async
        else [steps.emit("GENERAL") for _ in graph.stream(*question)]
    )
    events.remove(own)
    assert (outline(events), own.parent_event_id) == ([{"librarian": ["dust"]}], None)
    assert trace_of(events).roots[0].usage[:2] == (9, 1)


def test_the_adapters_take_the_recorders_of_an_applications_own_sdk(server, shop, events):
    recorder = shop.UsageRecorder(deployment_id="d", workspace_id="w", sink=events.append)
    steps, client = (
        shop.AgentRecorder(agent_id="a", sink=events.append),
        openai.AsyncOpenAI(**server.options),
    )
    agents.set_trace_processors([UsageProcessor(recorder, agent=steps)])
    first = agents.Agent("a", model=agents.OpenAIResponsesModel("large", client))
    second = pydantic_ai.Agent(
        chat_model(client), capabilities=[UsageCapability(recorder, agent=steps)]
    )
    config = {"callbacks": [UsageCallbackHandler(recorder)], "metadata": {"cost_center": "music"}}

    async def run():
        with shop.usage_context(cost_center="maps"):
            await agents.Runner.run(first, "Which book?")
            await second.run("Which book?")
        await ChatOpenAI(model="large", **server.options).ainvoke("Which book?", config)

    asyncio.run(run())
    agents.set_trace_processors([])
    calls = [(counts(e), e.cost_center) for e in events if isinstance(e, shop.UsageEvent)]
    assert calls == [(RIGHT, "maps"), (RIGHT, "maps"), (RIGHT, "music")]
    assert {*map(type, events)} == {shop.AgentEvent, shop.ConfirmedUsageEvent}
