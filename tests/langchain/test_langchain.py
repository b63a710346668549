"""LangChain's real models and a LangGraph agent, against the loopback server."""

import asyncio
from contextlib import suppress
from importlib.metadata import version
from pathlib import Path
from uuid import UUID, uuid4

import anthropic
import openai
import pytest
from langchain.agents import create_agent
from langchain_anthropic import ChatAnthropic
from langchain_core.caches import InMemoryCache
from langchain_core.messages import HumanMessage
from langchain_openai import ChatOpenAI
from pydantic import BaseModel

from agent_events import usage_context
from agent_events.langchain import UsageCallbackHandler
from tests.samples import make_recorder
from tests.wire import MODEL_ID, RIGHT, UNKNOWN, counts

ADAPTERS = {
    "chat": (ChatOpenAI, {"stream_usage": True}),
    "responses": (ChatOpenAI, {"use_responses_api": True}),
    "messages": (ChatAnthropic, {"max_tokens": 99}),
}
every_adapter = pytest.mark.parametrize("adapter", ADAPTERS)


@pytest.fixture
def handler(events):
    return UsageCallbackHandler(make_recorder(events.append))


@pytest.fixture
def make_llm(server, handler):
    def make_llm(model="large", adapter="chat", **options):
        cls, usual = ADAPTERS[adapter]
        return cls(model=model, **server.options, **{"callbacks": [handler], **usual, **options})

    return make_llm


def all_counts(events):
    return [counts(event) for event in events]


async def drain(chunks):
    return [chunk async for chunk in chunks]


WAYS_TO_CALL = {
    "invoke": lambda llm, config: llm.invoke("?", config),
    "stream": lambda llm, config: list(llm.stream("?", config)),
    "ainvoke": lambda llm, config: asyncio.run(llm.ainvoke("?", config)),
    "astream": lambda llm, config: asyncio.run(drain(llm.astream("?", config))),
    "invoke, streaming inside": lambda llm, config: llm.invoke("?", config, stream=True),
}


@every_adapter
@pytest.mark.parametrize("way", WAYS_TO_CALL)
def test_one_event_for_each_run(make_llm, events, adapter, way, caplog):
    run_id = uuid4()
    WAYS_TO_CALL[way](make_llm(adapter=adapter), {"run_id": run_id})
    [event] = events
    assert counts(event) == RIGHT
    assert (event.model_call_id, event.parent_run_id) == (str(run_id), None)
    assert event.provider_adapter == ("anthropic" if adapter == "messages" else "openai")
    assert (event.model_alias, event.upstream_model_id) == ("large", MODEL_ID)
    assert event.input_token_details.get("cache_creation", 0) == 40 * (adapter == "messages")
    assert not caplog.text


@every_adapter
def test_messages_and_chunks_can_be_recorded_without_the_handler(make_llm, model, events, adapter):
    llm = make_llm(adapter=adapter, callbacks=[])
    model.record(llm.invoke("?"))
    with model.call() as call:
        first, *rest = map(call.observe, llm.stream("?"))
    model.record(sum(rest, first))
    assert all_counts(events) == [RIGHT] * 3
    assert {event.upstream_model_id for event in events} == {MODEL_ID}


@every_adapter
@pytest.mark.parametrize("way", WAYS_TO_CALL)
def test_a_failing_run_is_unknown(make_llm, events, adapter, way):
    with pytest.raises((openai.InternalServerError, anthropic.InternalServerError)):
        WAYS_TO_CALL[way](make_llm("fails", adapter), {})
    assert [(counts(e), e.provider_request_id) for e in events] == [(UNKNOWN, "req_http")]


def cancel_once_hanging(server, coroutine):
    async def cancel():
        task = asyncio.create_task(coroutine)
        await asyncio.to_thread(server.is_hanging.wait, 30)
        while task.cancel():  # the HTTP client can swallow one that comes as it connects
            await asyncio.wait([task], timeout=1)
        assert task.cancelled()

    asyncio.run(cancel())


@every_adapter
def test_a_cancelled_stream_is_unknown(make_llm, events, adapter):
    async def read():
        async for _ in make_llm("hangs", adapter).astream("?"):
            asyncio.current_task().cancel()

    with pytest.raises(asyncio.CancelledError):
        asyncio.run(read())
    assert all_counts(events) == [UNKNOWN]


@every_adapter
def test_a_cancelled_request_is_unknown(make_llm, server, handler, events, adapter):
    cancel_once_hanging(server, make_llm("hangs", adapter).ainvoke("?"))
    if version("langchain-core").startswith("1.4."):  # it fires no hook here
        handler.flush()
    assert all_counts(events) == [UNKNOWN]


@every_adapter
def test_a_cut_or_abandoned_stream_is_unknown(make_llm, events, adapter):
    with suppress(Exception):
        list(make_llm("cut", adapter).stream("?"))
    for _ in make_llm(adapter=adapter).stream("?"):
        break
    assert all_counts(events) == [UNKNOWN, UNKNOWN]


def test_several_choices_count_once(make_llm, events):
    make_llm(n=3).generate([[HumanMessage("?")]])
    assert [(counts(e), e.provider_request_id) for e in events] == [(RIGHT, "chatcmpl-7")]


@pytest.mark.filterwarnings("ignore:Unexpected type for token usage")
def test_each_prompt_of_a_batch_counts_once(make_llm, events):
    make_llm().generate([[HumanMessage("a")], [HumanMessage("b")]])
    make_llm().batch(["c", "d"])
    assert all_counts(events) == [RIGHT] * 4
    assert len({event.event_id for event in events}) == 4


@pytest.mark.parametrize("name", ["large", "no-usage"])
def test_a_cache_hit_is_no_event(make_llm, server, events, name):
    llm = make_llm(name, cache=InMemoryCache())
    for _ in range(3):
        llm.invoke("?")
    assert len(events) == len(server.requests) == 1


@pytest.mark.parametrize("name", ["no-usage", "null-counts"])
def test_missing_counts_are_unknown_not_zero(make_llm, events, name):
    make_llm(name).invoke("?")
    assert all_counts(events) == [UNKNOWN]


def test_running_totals_are_not_summed(make_llm, events):
    list(make_llm("running-totals").stream("?"))
    assert all_counts(events) == [RIGHT]


def test_running_totals_of_a_cut_stream_are_unknown(make_llm, model, events):
    with model.call() as call:
        list(map(call.observe, make_llm("running-totals-cut").stream("?")))
    assert all_counts(events) == [UNKNOWN, UNKNOWN]


def test_a_closing_event_without_input_is_never_zero_input(make_llm, events):
    list(make_llm("output-only", "messages").stream("?"))
    assert all_counts(events) in ([RIGHT], [UNKNOWN])  # it depends on LangChain's version


def test_streams_without_usage_warn_once(make_llm, events, caplog):
    for _ in range(2):
        list(make_llm(stream_usage=False).stream("?"))
    assert all_counts(events) == [UNKNOWN, UNKNOWN]
    assert ["stream_usage=True" in message for message in caplog.messages] == [True]


def test_a_structured_answer_cut_at_the_length_limit_keeps_its_counts(make_llm, events):
    class Book(BaseModel):
        title: str

    with pytest.raises(openai.LengthFinishReasonError):
        make_llm("too-long").with_structured_output(Book).invoke("?")
    assert all_counts(events) == [RIGHT]


def test_each_attempt_of_a_fallback_is_an_event(make_llm, events):
    make_llm("fails").with_fallbacks([make_llm("spare", "messages")]).invoke("?")
    assert [(e.model_alias, counts(e)) for e in events] == [("fails", UNKNOWN), ("spare", RIGHT)]


def test_two_handlers_give_one_event_id(make_llm, events):
    make_llm().invoke("?", {"callbacks": [UsageCallbackHandler(make_recorder(events.append))]})
    assert len(events) == 2
    assert events[0].event_id == events[1].event_id


def test_a_reused_run_id_gives_two_event_ids(make_llm, events):
    config = {"run_id": uuid4()}
    for _ in range(2):
        make_llm().invoke("?", config)
    assert [event.event_id for event in events] == [
        f"eu-1:{config['run_id']}{s}" for s in ("", "#2")
    ]


@pytest.mark.parametrize(
    ("name", "value", "expected"),
    [
        ("scope", "memory", "memory"),
        ("provider_profile_id", "acme-us", "acme-us"),
        ("workspace_dir", "", None),
        ("workspace_dir", Path("work"), "work"),
        ("thread_id", 7, "7"),
        ("thread_id", UUID(int=7), "00000000-0000-0000-0000-000000000007"),
        ("thread_id", "x" * 300, None),
        ("scope", "user:read", "unattributed"),
        ("source", "web", "callback_final"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_metadata_sets_fields_and_never_costs_the_event(make_llm, events, name, value, expected):
    make_llm().invoke("?", {"metadata": {name: value}})
    assert [(counts(event), getattr(event, name)) for event in events] == [(RIGHT, expected)]


def test_a_callable_maps_metadata_and_may_fail(make_llm, events, caplog):
    handler = UsageCallbackHandler(make_recorder(events.append), lambda m: {"scope": m["kind"]})
    llm = make_llm(callbacks=[handler])
    with usage_context(scope="main", turn_id="turn-1"):
        llm.invoke("?", {"metadata": {"kind": "summarizer"}})
        llm.invoke("?")
    assert [(e.scope, e.turn_id) for e in events] == [("summarizer", "turn-1"), ("main", "turn-1")]
    assert "KeyError" in caplog.text


def test_open_runs_are_bounded_and_flushed(make_llm, events):
    handler = UsageCallbackHandler(make_recorder(events.append), max_open_runs=2)
    streams = [make_llm(callbacks=[handler]).stream("?") for _ in range(3)]
    for stream in streams:
        next(stream)
    assert all_counts(events) == [UNKNOWN]
    handler.flush()
    for stream in streams:
        stream.close()
    assert all_counts(events) == [UNKNOWN] * 3


def shelf() -> str:
    """List the books on the shelf."""
    return "Tehanu"


@pytest.mark.parametrize("is_async", [False, True])
def test_a_langgraph_agent(make_llm, handler, events, is_async):
    agent = create_agent(make_llm(callbacks=[]), [shelf])
    config = {"callbacks": [handler], "configurable": {"thread_id": 42}}
    with usage_context(scope="main"):
        if is_async:
            asyncio.run(agent.ainvoke({"messages": "?"}, config))
        else:
            agent.invoke({"messages": "?"}, config)
    assert [(counts(e), e.thread_id, e.scope) for e in events] == [(RIGHT, "42", "main")] * 2
    assert len({event.parent_run_id for event in events} - {None}) == 2


def test_a_cancelled_agent(make_llm, server, handler, events):
    agent = create_agent(make_llm("hangs", callbacks=[]), [shelf])
    cancel_once_hanging(server, agent.ainvoke({"messages": "?"}, {"callbacks": [handler]}))
    assert all_counts(events) == [UNKNOWN]
