"""`UsageLogger` in the real LiteLLM, against the loopback server."""

import asyncio
import gc
import time
from contextlib import suppress

import litellm
import litellm.google_genai
import openai
import pytest

from agent_events import usage_context
from agent_events.clients import instrument
from agent_events.litellm import UsageLogger
from agent_events.runtime.marks import outcome_of
from agent_events.runtime.recording import postponed
from tests import wire
from tests.clients.test_instrument import CHAT, MESSAGES
from tests.samples import make_recorder
from tests.server import as_json, as_stream
from tests.wire import RIGHT, UNKNOWN, counts

LISTS = "callbacks input_callback success_callback failure_callback"
LISTS += " _async_input_callback _async_success_callback _async_failure_callback"


@pytest.fixture
def recorder(events, monkeypatch):
    for name in LISTS.split():
        monkeypatch.setattr(litellm, name, [])
    monkeypatch.setattr(litellm, "suppress_debug_info", True)
    recorder = make_recorder(events.append)
    litellm.callbacks = [UsageLogger(recorder)]
    return recorder


@pytest.fixture
def question(server, recorder):
    return {
        "model": "openai/large",
        "messages": MESSAGES,
        "api_base": server.url,
        "api_key": "unused",
    }


def settled(events, number):
    """LiteLLM calls its loggers from other threads."""
    deadline = time.monotonic() + 20
    while len(events) < number and time.monotonic() < deadline:
        time.sleep(0.01)
    time.sleep(0.05)
    return events


def complete(is_async, **question):
    async def run():
        answer = await litellm.acompletion(**question)
        return [chunk async for chunk in answer] if question.get("stream") else answer

    return asyncio.run(run()) if is_async else list(litellm.completion(**question))


WITH_USAGE = {"stream": True, "stream_options": {"include_usage": True}}
CALLS = {
    "whole": ({}, RIGHT),
    "a stream": (WITH_USAGE, RIGHT),
    "zeros for missing usage": ({"model": "openai/no-usage"}, UNKNOWN),
    "made-up counts": ({"stream": True}, UNKNOWN),
    "Anthropic": ({"model": "anthropic/large"}, RIGHT),
    "an Anthropic stream": ({"model": "anthropic/large", "stream": True}, RIGHT),
    "a Groq stream": ({"model": "groq/large", **WITH_USAGE}, RIGHT),
    "a Gemini stream": ({"model": "gemini/large", "stream": True}, RIGHT),
    "a stream bridged to Responses": ({"model": "openai/responses/large", "stream": True}, RIGHT),
    "a mock": ({"mock_response": "Tehanu"}, UNKNOWN),
}


@pytest.mark.parametrize("is_async", [False, True])
@pytest.mark.parametrize("name", CALLS)
def test_a_call_is_one_event_in_the_callers_context(server, question, events, name, is_async):
    options, expected = CALLS[name]
    if name == "made-up counts":
        server.script.append(as_stream(wire.chat_stream(CHAT)))
    with usage_context(workspace_id="north"):
        complete(is_async, **question | options)
    gc.collect()
    assert [(counts(e), e.workspace_id) for e in settled(events, 1)] == [(expected, "north")]


@pytest.mark.parametrize("is_async", [False, True])
def test_a_cancelled_call_is_unknown_without_a_flush(server, question, events, is_async):
    async def cancel():
        asked = question | {"model": "openai/hangs", "stream": False}
        task = asyncio.create_task(litellm.acompletion(**asked))
        await asyncio.to_thread(server.is_hanging.wait, 20)
        task.cancel()
        await asyncio.wait([task])

    asyncio.run(cancel())
    gc.collect()
    complete(is_async, **question)
    assert [*map(outcome_of, settled(events, 2))] == ["cut_short", "confirmed"]


@pytest.mark.parametrize("is_async", [False, True])
def test_each_of_litellms_own_attempts_is_an_event(server, question, events, is_async):
    server.script.append(as_json({}, 500))
    with suppress(litellm.InternalServerError):
        complete(is_async, **question, max_retries=0)
    complete(is_async, **question)
    assert [*map(outcome_of, settled(events, 2))] == ["refused", "confirmed"]


def test_an_abandoned_stream_is_cut_short(question, events):
    next(litellm.completion(**question, **WITH_USAGE))
    for _ in range(100):  # its logging thread holds it for a moment
        gc.collect()
        postponed.catch_up()
        if events:
            break
        time.sleep(0.05)
    assert [*map(outcome_of, events)] == ["cut_short"]


def test_embeddings_and_responses(server, question, events):
    del question["messages"]
    litellm.embedding(**question, input=["a"])
    litellm.responses(**question, input="a")
    list(litellm.responses(**question, input="a", stream=True))
    assert sorted(event.output_tokens for event in settled(events, 3)) == [0, 60, 60]


def test_an_instrumented_client_under_it_is_billed_once_and_a_later_call_too(
    server, question, recorder, events
):
    client = instrument(openai.OpenAI(**server.options), recorder)
    litellm.completion(**question, client=client)
    litellm.completion(**question)
    client.chat.completions.create(**CHAT)
    time.sleep(0.3)
    assert [counts(event) for event in settled(events, 3)] == [RIGHT] * 3


def test_a_request_amid_an_async_stream_does_not_take_its_place(server, question, recorder, events):
    async def run():
        stream = await litellm.acompletion(**question, **WITH_USAGE)
        server.script.append(as_json(wire.chat(CHAT) | {"id": "another"}))
        instrument(openai.OpenAI(**server.options), recorder).chat.completions.create(**CHAT)
        return [chunk async for chunk in stream]

    asyncio.run(run())
    gc.collect()
    assert [counts(event) for event in settled(events, 2)] == [RIGHT] * 2


def test_a_responses_stream_without_usage_is_unknown(server, question, events):
    *start, last = wire.response_stream({})
    server.script.append(
        as_stream([*start, last | {"response": wire.response({}) | {"usage": None}}])
    )
    del question["messages"]
    list(litellm.responses(**question | {"model": "openai/gpt-4o"}, input="a", stream=True))
    assert [*map(counts, settled(events, 1))] == [UNKNOWN]


def test_streams_in_the_formats_of_anthropic_and_google(question, events):
    where = {"api_base": question["api_base"], "api_key": "unused"}
    contents = [{"role": "user", "parts": [{"text": "Which book?"}]}]

    async def run():
        streams = [
            await litellm.anthropic.messages.acreate(
                model="anthropic/large", messages=MESSAGES, max_tokens=9, stream=True, **where
            ),
            await litellm.google_genai.agenerate_content_stream(
                "gemini/gemini-2.5-flash", contents, **where
            ),
        ]
        for stream in streams:
            [chunk async for chunk in stream]
        await asyncio.to_thread(settled, events, 2)

    asyncio.run(run())
    assert [*map(counts, events)] == [RIGHT] * 2


def test_a_count_that_the_vendor_left_out_is_not_made_up(server, question, events):
    message = {"role": "assistant", "content": "Tehanu"}
    server.script.append(as_json({"message": message, "done": True, "eval_count": 60}))
    litellm.completion(**question | {"model": "ollama_chat/small"})
    assert [*map(counts, settled(events, 1))] == [UNKNOWN]


def test_fetching_and_cancelling_are_not_calls(server, question, events):
    stored = {"api_base": server.url, "api_key": "unused", "custom_llm_provider": "openai"}
    server.script.append(as_json(wire.response({})))
    litellm.cancel_responses("resp_7", **stored)
    litellm.get_responses("resp_7", **stored)
    litellm.completion(**question)
    time.sleep(0.3)
    assert len(settled(events, 1)) == 1


@pytest.mark.parametrize("options", [{}, WITH_USAGE])
def test_the_model_has_no_prefix_and_hidden_messages_hide_no_counts(
    question, events, monkeypatch, options
):
    monkeypatch.setattr(litellm, "turn_off_message_logging", True)
    complete(False, **question | {"model": "litellm_proxy/large"} | options)
    [event] = settled(events, 1)
    assert (counts(event), "/" in event.upstream_model_id) == (RIGHT, False)


def test_it_takes_the_recorder_of_an_applications_own_sdk(question, shop, events):
    recorder = shop.UsageRecorder(deployment_id="d", workspace_id="w", sink=events.append)
    litellm.callbacks = [UsageLogger(recorder)]
    with shop.usage_context(cost_center="maps"):
        complete(False, **question, **WITH_USAGE)
    assert [(counts(e), e.cost_center) for e in settled(events, 1)] == [(RIGHT, "maps")]
