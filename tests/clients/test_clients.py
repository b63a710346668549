"""The providers' own clients, against the loopback server."""

import asyncio
from contextlib import suppress

import anthropic
import openai
import pytest
from google.genai import types
from pydantic import BaseModel

from tests.wire import MODEL_ID, RIGHT, UNKNOWN, counts

QUESTION = [{"role": "user", "content": "Which book comes fourth?"}]
FAILURES = (openai.InternalServerError, anthropic.InternalServerError)


@pytest.fixture(params=["chat", "responses", "messages"])
def create(request, server):
    def create(model="large", *, is_async=False, method="create", **options):
        if request.param == "messages":
            client = (anthropic.AsyncAnthropic if is_async else anthropic.Anthropic)(
                **server.options
            )
            endpoint, options = client.messages, options | {"messages": QUESTION, "max_tokens": 99}
        else:
            client = (openai.AsyncOpenAI if is_async else openai.OpenAI)(**server.options)
            if request.param == "responses":
                endpoint, options = client.responses, options | {"input": QUESTION}
            else:
                endpoint, options = client.chat.completions, options | {"messages": QUESTION}
                if options.get("stream") or method == "stream":
                    options["stream_options"] = {"include_usage": True}
        return getattr(endpoint, method)(model=model, **options)

    return create


def test_a_response(create, model, events):
    event = model.record(create())
    assert (counts(event), events) == (RIGHT, [event])
    assert (event.upstream_model_id, event.provider_request_id) == (MODEL_ID, "req_http")


def test_a_stream(create, model, events, caplog):
    with model.call() as call:
        for chunk in create(stream=True):
            call.observe(chunk)
    assert (counts(call.event), events) == (RIGHT, [call.event])
    assert call.event.upstream_model_id == MODEL_ID
    assert call.event.provider_request_id in ("chatcmpl-7", "resp_7", "msg_7")
    assert not caplog.text


def test_the_sdks_stream_helper(create, model, caplog):
    with model.call() as call, create(method="stream") as stream:
        for chunk in stream:
            call.observe(chunk)
    assert (counts(call.event), caplog.text) == (RIGHT, "")


def test_async_calls(create, model, events):
    async def whole():
        async with model.call() as call:
            call.observe(await create(is_async=True))

    async def streamed():
        with model.call() as call:
            async for chunk in await create(is_async=True, stream=True):
                call.observe(chunk)

    async def both():
        await asyncio.gather(whole(), streamed())

    asyncio.run(both())
    assert [counts(event) for event in events] == [RIGHT, RIGHT]


def test_a_failing_request(create, model, events):
    with pytest.raises(FAILURES), model.call() as call:
        call.observe(create("fails"))
    assert [(counts(e), e.provider_request_id) for e in events] == [(UNKNOWN, "req_http")]


def test_an_abandoned_stream(create, model, events):
    with model.call() as call, create(stream=True) as stream:
        call.observe(next(stream))
    assert [counts(event) for event in events] == [UNKNOWN]


def test_a_stream_that_the_server_cuts(create, model, events):
    with model.call() as call, suppress(openai.APIError, anthropic.APIError):
        for chunk in create("cut", stream=True):
            call.observe(chunk)
    assert [counts(event) for event in events] == [UNKNOWN]


def test_a_cancelled_stream(create, model, events):
    async def read():
        with model.call() as call:
            async for chunk in await create("hangs", is_async=True, stream=True):
                call.observe(chunk)
                asyncio.current_task().cancel()

    with pytest.raises(asyncio.CancelledError):
        asyncio.run(read())
    assert [(counts(e), e.upstream_model_id) for e in events] == [(UNKNOWN, MODEL_ID)]


def test_a_structured_answer_cut_at_the_length_limit_keeps_its_counts(server, model, events):
    class Book(BaseModel):
        title: str

    parse = openai.OpenAI(**server.options).chat.completions.parse
    with pytest.raises(openai.LengthFinishReasonError), model.call() as call:
        call.observe(parse(model="too-long", messages=QUESTION, response_format=Book))
    assert [counts(event) for event in events] == [RIGHT]


def test_embeddings(server, model):
    event = model.record(openai.OpenAI(**server.options).embeddings.create(model="e", input="a"))
    assert (counts(event), event.provider_request_id) == ((700, 0, None), "req_http")


def gemini_chunk(finish_reason, output_tokens):
    return types.GenerateContentResponse(
        candidates=[types.Candidate(finish_reason=finish_reason)],
        model_version=MODEL_ID,
        response_id="g-7",
        usage_metadata=types.GenerateContentResponseUsageMetadata(
            prompt_token_count=650,
            tool_use_prompt_token_count=50,
            cached_content_token_count=500,
            candidates_token_count=output_tokens,
            thoughts_token_count=25,
            prompt_tokens_details=[types.ModalityTokenCount(modality="AUDIO", token_count=90)],
        ),
    )


def test_gemini_objects(model):
    event = model.record(gemini_chunk("STOP", 35))
    assert (counts(event), event.provider_request_id) == (RIGHT, "g-7")
    assert (event.input_token_details["audio"], event.output_token_details) == (
        90,
        {"reasoning": 25},
    )


@pytest.mark.parametrize(("last_reason", "expected"), [("STOP", RIGHT), (None, UNKNOWN)])
def test_a_gemini_stream(model, last_reason, expected):
    with model.call() as call:
        call.observe(gemini_chunk(None, 10))
        call.observe(gemini_chunk(last_reason, 35))
    assert counts(call.event) == expected
