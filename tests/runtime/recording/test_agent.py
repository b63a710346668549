import asyncio
import json
from contextlib import suppress
from typing import get_args

import pytest
from hypothesis import given
from pydantic import ValidationError

from agent_events import (
    AgentRecorder,
    EventType,
    Metadata,
    PromptInfo,
    ToolInfo,
    dumps,
    parse,
    to_dict,
)
from tests.samples import is_schema_valid
from tests.strategies import agent_documents

RESPONSE = {"type": "message", "model": "large", "usage": {"input_tokens": 90, "output_tokens": 12}}


@pytest.fixture
def agent(events):
    yield AgentRecorder(agent_id="cataloguer", session_id="session-9", sink=events.append)
    assert all(is_schema_valid(json.loads(dumps(event))) for event in events)


def types(events):
    return [event.event_type for event in events]


def test_every_event_type_can_be_emitted(agent, events):
    for event_type in get_args(EventType):
        agent.emit(event_type)
    assert types(events) == list(get_args(EventType))
    assert len({event.event_id for event in events}) == len(events)


@given(agent_documents())
def test_every_payload_block_can_be_emitted(document):
    source = parse(document)
    agent = AgentRecorder(agent_id="a", metadata=source.metadata)
    written = json.loads(dumps(agent.emit(source.event_type, **vars(source.data))))
    assert is_schema_valid(written)
    assert written["data"] == {
        k: v for k, v in to_dict(source)["data"].items() if k != "undeclared_key"
    }
    assert written.get("metadata") == to_dict(source).get("metadata")


@pytest.mark.parametrize(
    "mistake",
    [
        lambda agent: AgentRecorder(agent_id=7),
        lambda agent: AgentRecorder(agent_id="a", metadata=Metadata(tags="one")),
        lambda agent: agent.emit("LUNCH"),
        lambda agent: agent.emit("GENERAL", tool=ToolInfo()),
        lambda agent: agent.task("t", priority=9).__enter__(),
        lambda agent: agent.tool("t", retries=1).__enter__(),
    ],
)
def test_the_callers_mistake_raises_and_emits_nothing(agent, events, mistake):
    with pytest.raises(ValidationError):
        mistake(agent)
    assert agent.emit("GENERAL").parent_event_id is None
    assert len(events) == 1


def test_a_task_with_a_tool(agent, events, monkeypatch):
    monkeypatch.setattr(
        "agent_events.runtime.recording.clock.seconds", iter([1, 2, 2.25, 3]).__next__
    )
    with agent.task("Shelve", priority=2) as task, agent.tool("find", arguments={"q": 1}) as tool:
        tool.set_result(["Tehanu"])
    assert types(events) == ["TASK_STARTED", "TOOL_STARTED", "TOOL_COMPLETED", "TASK_COMPLETED"]
    parents = [None, task.event_id, tool.event_id, task.event_id]
    assert [event.parent_event_id for event in events] == parents
    _, started, completed, done = (event.data for event in events)
    assert started.tool_info.arguments == {"q": 1}
    assert (completed.tool_info.tool_name, completed.tool_info.result) == (
        "find",
        {"value": ["Tehanu"]},
    )
    assert (done.task_info.task_description, done.task_info.status) == ("Shelve", "completed")
    assert (completed.metrics.tool_execution_time, done.metrics.response_time) == (250, 2000)


@pytest.mark.parametrize("error", [KeyError("gone"), asyncio.CancelledError("gone")], ids=repr)
def test_a_failure_is_recorded_and_passes_through(agent, events, error):
    with pytest.raises(type(error)), agent.task("Shelve"), agent.tool("find"):
        raise error
    assert types(events)[2:] == ["TOOL_ERROR", "ERROR", "TASK_COMPLETED"]
    described = {"name": type(error).__name__, "message": str(error)}
    assert [event.data.tool_info.error for event in events[2:4]] == [described, described]
    assert events[-1].data.task_info.status == "failed"


def test_one_observe_feeds_both_kinds_of_event(agent, model, events):
    with agent.llm(model, prompt_info=PromptInfo(max_tokens=99), scope="main") as llm:
        assert llm.observe(RESPONSE) is RESPONSE
    request, usage, response = events
    assert usage is llm.usage_event
    assert request.event_id == usage.model_call_id == response.parent_event_id
    assert (usage.input_tokens, usage.scope, request.data.prompt_info.max_tokens) == (
        90,
        "main",
        99,
    )
    info = response.data.llm_info
    assert (info.model_id, info.request_tokens, info.response_tokens) == ("large", 90, 12)
    assert info.latency >= 0


def test_a_failed_model_call_has_no_counts(agent, model, events):
    with pytest.raises(TimeoutError), agent.llm(model):
        raise TimeoutError
    assert types(events) == ["LLM_REQUEST", "usage_observed", "ERROR", "LLM_RESPONSE"]
    assert (events[1].usage_status, events[3].data.llm_info.request_tokens) == ("unknown", None)


def test_a_model_call_without_a_usage_recorder(agent, events):
    with agent.llm("small") as llm:
        llm.observe(RESPONSE)
    infos = [event.data.llm_info for event in events]
    assert [(info.model_id, info.request_tokens) for info in infos] == [
        ("small", None),
        ("large", 90),
    ]
    with pytest.raises(TypeError, match="scope"):
        agent.llm("small", scope="main")


def test_tool_data_can_be_left_out(events):
    agent = AgentRecorder(agent_id="a", sink=events.append, capture_tool_data=False)
    with agent.tool("login", arguments={"password": "hunter2"}) as tool:
        tool.set_result("hunter2")
    agent.emit("TOOL_COMPLETED", tool_info=ToolInfo(tool_name="login", result={"k": "hunter2"}))
    assert [(b"login" in line, b"hunter2" in line) for line in map(dumps, events)] == [
        (True, False)
    ] * 3


def test_fifty_concurrent_tasks_keep_their_own_events(agent, events):
    async def use_tool(name, depth):
        async with agent.tool(name):
            await asyncio.sleep(0)
            if not depth:
                raise LookupError(name)
            await asyncio.gather(
                use_tool(name, depth - 1), use_tool(name, 0), return_exceptions=True
            )

    async def work(number):
        with suppress(LookupError), agent.task(str(number)):
            await use_tool(str(number), number % 3)

    async def all_work():
        await asyncio.gather(*map(work, range(50)))

    asyncio.run(all_work())
    by_id = {event.event_id: event for event in events}
    for event in events:
        root = event
        while root.parent_event_id:
            root = by_id[root.parent_event_id]
        task, tool = event.data.task_info, event.data.tool_info
        assert root.event_type == "TASK_STARTED"
        assert root.data.task_info.task_description == (
            task.task_description if task else tool.tool_name
        )
    assert types(events).count("TASK_COMPLETED") == 50
    assert types(events).count("TOOL_STARTED") == sum(1 + 2 * (n % 3) for n in range(50))


def test_a_generators_span_parents_nothing_once_closed(agent):
    def steps():
        with agent.task("inner"):
            yield

    generator = steps()
    next(generator)
    with agent.task("outer") as outer:
        generator.close()
        assert agent.emit("GENERAL").parent_event_id == outer.event_id
    assert agent.emit("GENERAL").parent_event_id is None


def test_a_parent_can_be_given(agent, events):
    first = agent.emit("GENERAL")
    with agent.task("t") as task, agent.tool("t", parent=first):
        agent.emit("GENERAL", parent=task)
        agent.emit("GENERAL", parent="elsewhere")
    parents = [event.parent_event_id for event in events[2:5]]
    assert parents == [first.event_id, task.event_id, "elsewhere"]
