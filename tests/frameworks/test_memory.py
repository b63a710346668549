"""A worker that makes call after call, in one thread or task, keeps none of them."""

import asyncio

import agents
import openai
import pydantic_ai
import pytest
from langchain.agents import create_agent
from langchain_openai import ChatOpenAI

from agent_events import AgentRecorder
from agent_events.clients import instrument
from agent_events.langchain import UsageCallbackHandler
from agent_events.pydantic_ai import UsageCapability
from tests.clients.test_instrument import CHAT, STREAM
from tests.frameworks.test_frameworks import chat_model, openai_agent, processor  # noqa: F401
from tests.langchain.test_langchain import shelf
from tests.memory import objects_left_behind
from tests.samples import make_recorder


@pytest.fixture
def recorder(events):
    return make_recorder(lambda event: events.append(event.usage_status))


@pytest.fixture
def steps():
    return AgentRecorder(agent_id="app")


@pytest.fixture
def run():
    """Runs each coroutine in the same context, as one long-lived task would."""
    with asyncio.Runner() as runner:
        yield runner.run


def test_an_instrumented_client(server, recorder, events):
    create = instrument(openai.OpenAI(**server.options), recorder).chat.completions.create
    assert not objects_left_behind(lambda: (create(**CHAT), list(create(**STREAM))))
    assert set(events) == {"confirmed"}


@pytest.mark.parametrize("way", ["invoke", "stream", "ainvoke", "an agent"])
def test_langchain(server, recorder, steps, run, events, way):
    config = {"callbacks": [UsageCallbackHandler(recorder, agent=steps)]}
    llm = ChatOpenAI(model="large", stream_usage=True, **server.options)
    agent = create_agent(llm, [shelf])
    ways = {
        "invoke": lambda: llm.invoke("?", config),
        "stream": lambda: list(llm.stream("?", config)),
        "ainvoke": lambda: run(llm.ainvoke("?", config)),
        "an agent": lambda: agent.invoke({"messages": ["?"]}, config),
    }
    assert not objects_left_behind(ways[way])
    assert set(events) == {"confirmed"}


def test_pydantic_ai(server, recorder, steps, run, events):
    model = chat_model(openai.AsyncOpenAI(**server.options))
    capability = UsageCapability(recorder, agent=steps)
    agent = pydantic_ai.Agent(model, tools=[shelf], capabilities=[capability])
    assert not objects_left_behind(lambda: run(agent.run("?")))
    assert set(events) == {"confirmed"}


@pytest.mark.usefixtures("processor")
def test_openai_agents(server, run, events):
    agent = openai_agent(openai.AsyncOpenAI(**server.options), tools=[agents.function_tool(shelf)])
    assert not objects_left_behind(lambda: run(agents.Runner.run(agent, "?")))
    assert set(events) == {"confirmed"}
