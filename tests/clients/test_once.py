"""A call is billed once, however many routes record it."""

import gc
import threading
from contextlib import suppress
from itertools import count

import openai
import pytest
from langchain_core.runnables import RunnableLambda
from langchain_openai import ChatOpenAI

from agent_events import AgentRecorder, JsonlSink, flush, read_events, usage_context
from agent_events.clients import instrument
from agent_events.langchain import UsageCallbackHandler
from agent_events.litellm import UsageLogger
from agent_events.openai_agents import UsageProcessor
from agent_events.pydantic_ai import UsageCapability
from agent_events.runtime.marks import outcome_of
from agent_events.totals import summarize
from tests import wire
from tests.clients.test_instrument import CHAT, STREAM
from tests.samples import MODEL, make_recorder
from tests.server import as_json, as_stream
from tests.wire import RIGHT, counts

ANSWER_ID = "chatcmpl-Vd83hKq0Lw5Xn2Tb7Rf4Mz"


@pytest.fixture
def recorder(events):
    return make_recorder(events.append)


@pytest.fixture
def create(server, recorder):
    server.request_ids = (f"req_8c41f7a02d9e5b36a7c4{number}" for number in count())
    return instrument(openai.OpenAI(**server.options), recorder).chat.completions.create


def with_a_long_id():
    return as_stream(chunk | {"id": ANSWER_ID} for chunk in wire.chat_stream(STREAM))


@pytest.mark.parametrize("name", ["large", "a name of its own"])
@pytest.mark.parametrize("question", [CHAT, STREAM], ids=["whole", "streamed"])
def test_a_block_around_an_instrumented_call_gives_one_event(
    recorder, create, events, question, name
):
    with recorder.model(**MODEL | {"upstream_model_id": name}).call() as call:
        answer = create(**question | {"model": "large"})
        for piece in answer if question is STREAM else [answer]:
            call.observe(piece)
    assert ([*map(counts, events)], call.event) == ([RIGHT], events[0])


def test_the_request_takes_the_fields_of_the_block_and_of_its_model(recorder, create, events):
    model = recorder.model(**MODEL | {"upstream_model_id": "large"}, workspace_id="north")
    with usage_context(thread_id="t"), AgentRecorder(agent_id="a").llm(model, scope="main") as llm:
        llm.observe(create(**CHAT | {"model": "large"}))
    [event] = events
    fields = (event.workspace_id, event.model_alias, event.thread_id, event.scope)
    assert (fields, event.parent_run_id) == (("north", "writer", "t", "main"), llm.event_id)


def test_a_refusal_in_a_block_is_one_unknown_call(recorder, create, events):
    model = recorder.model(**MODEL | {"upstream_model_id": "fails"})
    with suppress(openai.InternalServerError), model.call():
        create(**CHAT | {"model": "fails"})
    assert [*map(outcome_of, events)] == ["refused"]


def test_a_block_that_observes_another_answer_is_a_call_of_its_own(recorder, create, events):
    with recorder.model(**MODEL | {"upstream_model_id": CHAT["model"]}).call() as call:
        create(**CHAT)
        call.observe(wire.chat(CHAT) | {"id": "another"})
    assert [*map(counts, events)] == [RIGHT] * 2


def test_an_answer_that_is_recorded_again_without_its_request_id(server, create, model, events):
    server.script = [as_json(wire.chat(CHAT) | {"id": ANSWER_ID + "a"}), with_a_long_id()]
    answer = create(**CHAT)
    model.record(answer), model.record(answer.model_dump())
    chunks = list(create(**STREAM))
    with model.call() as call:
        [*map(call.observe, chunks)]
    bill = summarize(events)
    assert (len(events), bill.overall.calls, bill.overall.input_tokens) == (5, 2, 1400)


def test_calls_that_send_one_request_id_of_their_own_all_count(server, create, events):
    trace_id = "6f1c9a52-0b7e-4d38-9a41-c2e85d07f3b6"
    server.request_ids = iter([trace_id] * 2)
    server.script = [as_json(wire.chat(CHAT) | {"id": ANSWER_ID + end}) for end in "bc"]
    for _ in range(2):
        create(**CHAT, extra_headers={"x-request-id": trace_id})
    assert summarize(events).overall.calls == 2


def test_two_sinks_on_one_file_are_one_bill(server, tmp_path):
    first, second = (make_recorder(JsonlSink(tmp_path / "log.jsonl")) for _ in range(2))
    llm = ChatOpenAI(model="large", **server.options, http_client=openai.DefaultHttpxClient())
    instrument(llm.root_client, first)
    llm.invoke("?", {"callbacks": [UsageCallbackHandler(second)]})
    assert [*map(counts, read_events(tmp_path / "log.jsonl"))] == [RIGHT]


@pytest.mark.parametrize("is_on_the_model", [False, True])
def test_the_nearer_of_a_context_and_langchains_metadata_wins(
    server, recorder, events, is_on_the_model
):
    callbacks = {"callbacks": [UsageCallbackHandler(recorder)]}
    llm = ChatOpenAI(model="large", **server.options, **callbacks if is_on_the_model else {})

    def ask(question):
        llm.invoke(question)
        with usage_context(workspace_id="inner"):
            llm.invoke(question)
            llm.invoke(question, {"metadata": {"workspace_id": "call"}})

    config = {"metadata": {"workspace_id": "house"}} | ({} if is_on_the_model else callbacks)
    with usage_context(workspace_id="outer"):
        RunnableLambda(ask).invoke("?", config)
    assert [event.workspace_id for event in events] == ["house", "inner", "call"]


@pytest.mark.parametrize(
    "adapter",
    [
        lambda recorder: instrument(openai.OpenAI(api_key="unused"), recorder),
        *(UsageCallbackHandler, UsageCapability, UsageLogger, UsageProcessor),
    ],
)
def test_an_adapter_without_any_sink_is_refused(adapter):
    with pytest.raises(ValueError, match="no sink"):
        adapter(make_recorder())


def test_a_sink_for_the_steps_alone_is_enough(server, events):
    handler = UsageCallbackHandler(
        make_recorder(), agent=AgentRecorder(agent_id="a", sink=events.append)
    )
    ChatOpenAI(model="large", **server.options).invoke("?", {"callbacks": [handler]})
    assert [event.event_type for event in events] == ["LLM_REQUEST", "LLM_RESPONSE"]


@pytest.mark.parametrize("later", ["a call", "flush"])
def test_the_collector_leaves_a_dropped_streams_event_for_later(server, events, later):
    lock = threading.Lock()

    def sink(event):
        events.append((outcome_of(event), lock.locked()))

    def dropped():
        with make_recorder(sink).model(**MODEL).call():
            yield

    cycle = [dropped()]
    cycle.append(cycle), next(cycle[0])
    with lock:
        del cycle
        gc.collect()
        make_recorder(print).model(**MODEL).unknown()  # another sink does not catch up
    flush() if later == "flush" else make_recorder(sink).model(**MODEL).unknown()
    assert events[0] == ("cut_short", False)
    assert len(events) == (1 if later == "flush" else 2)


def test_no_warning_repeats_for_each_call(create, model, warnings):
    for _ in range(3):
        with create(**STREAM) as stream:
            next(stream)
    assert warnings() == []
    for _ in range(3):
        create(**CHAT | {"model": "no-usage"})
        model.call().observe({})
    assert len(warnings()) == 2
