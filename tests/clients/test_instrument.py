"""`instrument` on the real clients, against the loopback server."""

import asyncio
import gc
import json
from contextlib import suppress

import aiohttp
import anthropic
import httpx2
import openai
import pytest
from google import genai

from agent_events import AgentRecorder, usage_context
from agent_events.clients import instrument
from agent_events.runtime.recording import postponed
from tests import wire
from tests.samples import make_recorder
from tests.server import server_sent_event
from tests.wire import MODEL_ID, RIGHT, UNKNOWN, counts

MESSAGES = [{"role": "user", "content": "Which book?"}]
CHAT = {"model": "large", "messages": MESSAGES}
STREAM = CHAT | {"stream": True, "stream_options": {"include_usage": True}}
CLAUDE = CHAT | {"max_tokens": 9}
ASK = {"model": "large", "input": "Which book?"}
GEMINI = {"model": "large", "contents": "Which book?"}


@pytest.fixture
def make(server, events):
    def make(cls, **options):
        if cls is genai.Client:
            client = cls(api_key="unused", http_options={"base_url": server.url})
        else:
            client = cls(**server.options | options)
        assert instrument(client, make_recorder(events.append)) is client
        return client

    return make


def answering(answer):
    """An HTTP client for the answers that the loopback server cannot give."""
    return httpx2.Client(transport=httpx2.MockTransport(answer))


def streamed(pieces):
    return httpx2.Response(200, headers={"content-type": "text/event-stream"}, content=pieces)


def within(manager, use):
    with manager as entered:
        return use(entered)


async def drained(awaitable):
    return [chunk async for chunk in await awaitable]


async def streamed_text(client):
    async with client.messages.stream(**CLAUDE) as stream:
        return [text async for text in stream.text_stream]


ZIPPED = {"extra_headers": {"x-compress": "yes"}}
CALLS = {
    "chat": (openai.OpenAI, lambda c: c.chat.completions.create(**CHAT)),
    "a chat stream": (openai.OpenAI, lambda c: list(c.chat.completions.create(**STREAM))),
    "gzip": (openai.OpenAI, lambda c: c.chat.completions.create(**CHAT, **ZIPPED)),
    "a gzip stream": (openai.OpenAI, lambda c: list(c.chat.completions.create(**STREAM, **ZIPPED))),
    "with_options": (openai.OpenAI, lambda c: c.with_options(timeout=9).responses.create(**ASK)),
    "a raw response": (
        openai.OpenAI,
        lambda c: c.responses.with_raw_response.create(**ASK).parse(),
    ),
    "a streaming response": (
        openai.OpenAI,
        lambda c: within(c.responses.with_streaming_response.create(**ASK), lambda r: r.parse()),
    ),
    "a Responses stream": (openai.OpenAI, lambda c: within(c.responses.stream(**ASK), list)),
    "async": (openai.AsyncOpenAI, lambda c: c.chat.completions.create(**CHAT)),
    "an async stream": (openai.AsyncOpenAI, lambda c: drained(c.chat.completions.create(**STREAM))),
    "Anthropic": (anthropic.Anthropic, lambda c: c.messages.create(**CLAUDE)),
    "beta": (anthropic.Anthropic, lambda c: c.beta.messages.create(**CLAUDE)),
    "text_stream": (
        anthropic.Anthropic,
        lambda c: within(c.messages.stream(**CLAUDE), lambda s: list(s.text_stream)),
    ),
    "async Anthropic": (anthropic.AsyncAnthropic, lambda c: c.messages.create(**CLAUDE)),
    "an async text_stream": (anthropic.AsyncAnthropic, streamed_text),
    "Gemini": (genai.Client, lambda c: c.models.generate_content(**GEMINI)),
    "a Gemini stream": (genai.Client, lambda c: list(c.models.generate_content_stream(**GEMINI))),
    "async Gemini": (genai.Client, lambda c: c.aio.models.generate_content(**GEMINI)),
    "an async Gemini stream": (
        genai.Client,
        lambda c: drained(c.aio.models.generate_content_stream(**GEMINI)),
    ),
}


@pytest.mark.parametrize("name", CALLS)
def test_a_call_is_one_event_by_the_time_that_it_returns(make, events, caplog, name):
    cls, call = CALLS[name]
    client = make(cls)

    async def run():
        result = call(client)
        result = await result if asyncio.iscoroutine(result) else result
        return result, list(events)

    with usage_context(scope="memory"):
        result, [event] = asyncio.run(run())
    assert "Te" in str(result)
    assert (counts(event), event.scope) == (RIGHT, "memory")
    assert (event.model_alias, event.upstream_model_id) == ("large", MODEL_ID)
    assert (event.provider_request_id, event.provider_profile_id) == ("req_http", "127.0.0.1")
    assert not [record for record in caplog.records if record.name == "agent_events"]


def test_the_request_is_unchanged_and_a_second_instrument_replaces_the_first(server, make, events):
    openai.OpenAI(**server.options).chat.completions.create(**CHAT)
    client = instrument(make(openai.OpenAI), make_recorder(events.append), provider_profile_id="eu")
    client.chat.completions.create(**CHAT)
    assert server.requests[0] == server.requests[1]
    assert [(e.provider_profile_id, e.provider_adapter) for e in events] == [("eu", "openai")]


def test_azure_and_a_shared_http_client(server, events):
    shared, recorder = httpx2.Client(), make_recorder(events.append)
    azure = openai.AzureOpenAI(
        azure_endpoint=server.url, api_key="k", api_version="1", http_client=shared
    )
    claude = anthropic.Anthropic(**server.options, http_client=shared)
    instrument(azure, recorder), instrument(claude, recorder)
    azure.chat.completions.create(**CHAT)
    claude.messages.create(**CLAUDE)
    assert [(e.provider_adapter, e.model_alias) for e in events] == [
        ("azure", "large"),
        ("anthropic", "large"),
    ]


def test_each_failed_attempt_is_unknown(make, events):
    with suppress(openai.InternalServerError):
        make(openai.OpenAI, max_retries=1).chat.completions.create(**CHAT | {"model": "fails"})
    with suppress(anthropic.APITimeoutError):
        make(anthropic.Anthropic, timeout=0.2).messages.create(**CLAUDE | {"model": "hangs"})
    assert [counts(event) for event in events] == [UNKNOWN] * 3


@pytest.mark.parametrize("is_closed", [True, False], ids=["closed", "dropped"])
def test_a_chunk_is_not_held_back_and_an_abandoned_stream_is_unknown(make, events, is_closed):
    stream = make(openai.OpenAI, timeout=5).chat.completions.create(**STREAM | {"model": "hangs"})
    assert (next(stream).choices[0].delta.content, events) == ("Te", [])
    if is_closed:
        stream.close()
    else:
        del stream
        gc.collect()
    assert [counts(event) for event in events] == [UNKNOWN]


def test_a_cancelled_call_is_unknown(server, make, events):
    async def cancel():
        call = asyncio.create_task(
            make(openai.AsyncOpenAI).chat.completions.create(**CHAT | {"model": "hangs"})
        )
        await asyncio.to_thread(server.is_hanging.wait, 10)
        call.cancel()
        await asyncio.wait([call])

    asyncio.run(cancel())
    assert [counts(event) for event in events] == [UNKNOWN]


def test_counting_tokens_and_fetching_a_response_are_no_calls(make, events):
    assert make(anthropic.Anthropic).messages.count_tokens(**CHAT).input_tokens == 700
    assert make(openai.OpenAI).responses.retrieve("resp_7").usage.input_tokens == 700
    assert events == []


@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
def test_a_stream_may_be_cut_at_any_byte(make, events, line_end):
    chunks = (
        json.dumps(chunk, indent=1).replace("\n", "\ndata: ") for chunk in wire.chat_stream(STREAM)
    )
    body = (
        "".join(f": note\ndata: {chunk}\n\n" for chunk in chunks).replace("\n", line_end).encode()
    )
    pieces = (bytes([byte]) for byte in body)
    client = make(openai.OpenAI, http_client=answering(lambda _: streamed(pieces)))
    with client.chat.completions.with_streaming_response.create(**STREAM) as response:
        assert b"".join(response.iter_bytes()) == body
    assert [counts(event) for event in events] == [RIGHT]


def test_text_after_the_last_totals_makes_a_cut_stream_unknown(make, events):
    text = next(wire.chat_stream(STREAM))
    totals = [*wire.chat_stream(STREAM | {"model": "running-totals"})][1] | {"choices": []}

    def answer(request):
        chunks = [text] * 3 + [totals] + [text] * (b"more" in request.content)
        return streamed(server_sent_event(chunk).encode() for chunk in chunks)

    client = make(openai.OpenAI, http_client=answering(answer))
    for model in ("done", "more"):
        list(client.chat.completions.create(**STREAM | {"model": model}))
    assert [counts(event) for event in events] == [(700, 50, 500), UNKNOWN]


def test_usage_in_an_error_response_is_not_billed(make, events):
    failure = httpx2.Response(500, json=wire.chat(CHAT))
    client = make(openai.OpenAI, http_client=answering(lambda _: failure))
    with pytest.raises(openai.InternalServerError):
        client.chat.completions.create(**CHAT)
    assert [counts(event) for event in events] == [UNKNOWN]


def test_totals_are_seen_when_a_piece_ends_between_their_lines(make, events):
    text, *_, totals = (json.dumps(chunk) for chunk in wire.chat_stream(STREAM))
    pieces = [f"data: {text}\n\ndata: {totals.removesuffix('}')}\n", "data: }\n\n"]
    client = make(openai.OpenAI, http_client=answering(lambda _: streamed(map(str.encode, pieces))))
    list(client.chat.completions.create(**STREAM))
    assert [counts(event) for event in events] == [RIGHT]


def test_the_model_of_a_form_is_the_alias(make, events):
    usage = {"type": "tokens", "input_tokens": 700, "output_tokens": 60}
    transcript = httpx2.Response(200, json={"text": "Tehanu", "usage": usage})
    client = make(openai.OpenAI, http_client=answering(lambda _: transcript))
    client.audio.transcriptions.create(file=b"RIFF", language="en", model="ears")
    assert [(event.model_alias, event.input_tokens) for event in events] == [("ears", 700)]


def test_a_fallback_amid_text_changes_the_model(make, events):
    *opening, closing, stop = wire.message_stream(CLAUDE)
    block = {"type": "fallback", "to": {"model": "small"}}
    chunks = [*opening, {"type": "content_block_start", "content_block": block}, closing, stop]
    pieces = (server_sent_event(chunk).encode() for chunk in chunks)
    client = make(anthropic.Anthropic, http_client=answering(lambda _: streamed(pieces)))
    with client.messages.with_streaming_response.create(**CLAUDE, stream=True) as response:
        response.read()
    assert [event.upstream_model_id for event in events] == ["small"]


def test_a_call_inside_a_span_names_it_as_its_parent(make, events):
    with AgentRecorder(agent_id="app").task("Find a book") as task:
        make(openai.OpenAI).chat.completions.create(**CHAT)
    assert [event.parent_run_id for event in events] == [task.event_id]


def test_an_async_stream_that_is_closed_unread_is_unknown(make, events):
    async def close_unread():
        stream = await make(openai.AsyncOpenAI).chat.completions.create(**STREAM)
        await stream.close()
        assert [counts(event) for event in events] == [UNKNOWN]

    asyncio.run(close_unread())


def test_a_stream_that_is_dropped_unread_is_unknown(make, events):
    make(openai.OpenAI).chat.completions.create(**STREAM)
    gc.collect()
    postponed.catch_up()
    assert [counts(event) for event in events] == [UNKNOWN]


def test_an_unsupported_client_fails_at_once_by_name():
    with pytest.raises(TypeError, match=r"not builtins\.object"):
        instrument(object(), make_recorder(print))


def test_a_release_without_the_hooked_attribute_is_refused(server):
    client = openai.OpenAI(**server.options)
    del client._client
    with pytest.raises(TypeError, match=r"openai\.OpenAI lacks what instrument needs"):
        instrument(client, make_recorder(print))


def test_googles_own_aiohttp_session_is_refused(server):
    async def attempt():
        async with aiohttp.ClientSession() as session:
            options = {"base_url": server.url, "aiohttp_client": session}
            with pytest.raises(TypeError, match="aiohttp_client"):
                instrument(
                    genai.Client(api_key="unused", http_options=options), make_recorder(print)
                )

    asyncio.run(attempt())
