"""`instrument` on Bedrock, Groq, Mistral, Cohere, Ollama and httpx, against the loopback server."""

import asyncio
import base64
import gc
import inspect
import json
import struct
import sys
from contextlib import suppress
from decimal import Decimal
from zlib import crc32

import anthropic
import boto3
import botocore.config
import botocore.eventstream
import botocore.exceptions
import cohere
import groq
import httpx
import httpx2
import ollama
import pytest
from mistralai.client import Mistral

from agent_events import flush, usage_context
from agent_events.clients import instrument
from agent_events.clients.bodies import Body
from agent_events.prices import cost
from agent_events.runtime.marks import outcome_of
from tests import wire
from tests.clients.test_instrument import CHAT, CLAUDE, STREAM
from tests.samples import make_recorder
from tests.server import as_json, as_stream

SONNET = "global.anthropic.claude-sonnet-4-6"
AWS = {"aws_access_key": "unused", "aws_secret_key": "unused", "aws_region": "eu-west-1"}
TOKENS = {"input_tokens": 700, "output_tokens": 60}
COHERE = {"id": "c-7", "finish_reason": "COMPLETE", "message": {}, "usage": {"tokens": TOKENS}}
OLLAMA = {
    "message": {"role": "assistant"},
    "done": True,
    "prompt_eval_count": 700,
    "eval_count": 60,
}
METADATA = {"usage": {"inputTokens": 700, "outputTokens": 60, "totalTokens": 760}}
CONVERSE = [("messageStart", {"role": "assistant"}), ("messageStop", {}), ("metadata", METADATA)]


def frame(event_type, event):
    headers = b""
    for name, value in ((b":event-type", event_type.encode()), (b":message-type", b"event")):
        headers += len(name).to_bytes() + name + b"\x07" + len(value).to_bytes(2) + value
    payload = json.dumps(event).encode()
    lengths = struct.pack(">II", len(headers) + len(payload) + 16, len(headers))
    message = lengths + crc32(lengths).to_bytes(4) + headers + payload
    return message + crc32(message).to_bytes(4)


def as_frames(events):
    return 200, "application/vnd.amazon.eventstream", b"".join(frame(*each) for each in events)


def as_invoke_stream(chunks):
    texts = (base64.b64encode(json.dumps(chunk).encode()).decode() for chunk in chunks)
    return as_frames(("chunk", {"bytes": text}) for text in texts)


MISTRAL_END = [*wire.chat_stream(CHAT | {"model": "running-totals"})][-1]
ANSWERS = {
    "bedrock": [as_json(wire.message(CLAUDE)), as_invoke_stream(wire.message_stream(CLAUDE))],
    "mantle": [as_json(wire.message(CLAUDE)), as_stream(wire.message_stream(CLAUDE))],
    "groq": [as_json(wire.chat(CHAT)), as_stream(wire.chat_stream(STREAM))],
    "mistral": [as_json(wire.chat(CHAT)), as_stream([MISTRAL_END])],
    "cohere": [
        as_json(COHERE),
        as_stream(
            [{"type": "message-start", "id": "c-7"}, {"type": "message-end", "delta": COHERE}]
        ),
    ],
    "ollama": [
        as_json(OLLAMA),
        (
            200,
            "application/x-ndjson",
            [json.dumps(OLLAMA | {"done": done}) + "\n" for done in (False, True)],
        ),
    ],
}


def messages(client):
    return [client.messages.create(**CLAUDE, stream=stream) for stream in (False, True)]


def completions(client):
    return [client.chat.completions.create(**CHAT, stream=stream) for stream in (False, True)]


def cohere_chats(client):
    return [client.chat(**CHAT), client.chat_stream(**CHAT)]


def ollama_chats(client):
    return [client.chat(**CHAT, stream=stream) for stream in (False, True)]


def mistral(url):
    return Mistral(api_key="unused", server_url=url)


def at(cls, **options):
    return lambda url: cls(base_url=url, **options or {"api_key": "unused"})


# The answers, how to make the client, and its two calls: one whole, one streamed.
CLIENTS = {
    "AnthropicBedrock": ("bedrock", at(anthropic.AnthropicBedrock, **AWS), messages),
    "AsyncAnthropicBedrock": ("bedrock", at(anthropic.AsyncAnthropicBedrock, **AWS), messages),
    "Mantle": ("mantle", at(anthropic.AnthropicBedrockMantle, **AWS), messages),
    "async Mantle": ("mantle", at(anthropic.AsyncAnthropicBedrockMantle, **AWS), messages),
    "Groq": ("groq", at(groq.Groq), completions),
    "AsyncGroq": ("groq", at(groq.AsyncGroq), completions),
    "Mistral": ("mistral", mistral, lambda c: [c.chat.complete(**CHAT), c.chat.stream(**CHAT)]),
    "async Mistral": (
        *("mistral", mistral),
        lambda c: [c.chat.complete_async(**CHAT), c.chat.stream_async(**CHAT)],
    ),
    "Cohere": ("cohere", at(cohere.ClientV2), cohere_chats),
    "async Cohere": ("cohere", at(cohere.AsyncClientV2), cohere_chats),
    "Ollama": ("ollama", ollama.Client, ollama_chats),
    "async Ollama": ("ollama", ollama.AsyncClient, ollama_chats),
}


def tokens(events):
    return [(event.input_tokens, event.output_tokens) for event in events]


@pytest.mark.parametrize("name", CLIENTS)
def test_a_whole_call_and_a_stream_are_one_event_each(server, events, warnings, name):
    answers, make, calls = CLIENTS[name]
    server.script += ANSWERS[answers]
    client = instrument(make(server.url), make_recorder(print), workspace_id="south")
    instrument(client, make_recorder(events.append), workspace_id="north")

    async def run():
        _, stream = [await each if inspect.isawaitable(each) else each for each in calls(client)]
        return [chunk async for chunk in stream] if hasattr(stream, "__aiter__") else [*stream]

    assert asyncio.run(run())
    assert (tokens(events), warnings()) == ([(700, 60)] * 2, [])
    fields = {(e.provider_adapter, e.model_alias, e.workspace_id) for e in events}
    assert fields == {(answers.replace("mantle", "bedrock"), "large", "north")}


def test_coheres_batches_keep_the_callers_context(server, events):
    vectors = {"response_type": "embeddings_floats", "id": "e", "embeddings": [], "texts": []}
    meta = {"api_version": {"version": "1"}, "billed_units": {"input_tokens": 9}}
    server.script += [as_json(vectors | {"meta": meta})] * 2
    client = instrument(at(cohere.Client)(server.url), make_recorder(events.append))
    with usage_context(workspace_id="north"):
        client.embed(texts=["a"] * 100, model="embed-v4.0")
    assert [(event.workspace_id, event.input_tokens) for event in events] == [("north", 9)] * 2


@pytest.mark.parametrize("library", [httpx, httpx2])
def test_a_bare_client_records_only_requests_that_name_a_model(server, events, warnings, library):
    recorder = make_recorder(events.append)
    client = instrument(library.Client(base_url=server.url), recorder)
    server.script.append(as_json({"usage": {"seats": 3}}))
    client.post("/rooms/lobby/messages", json={"text": "hello"})
    client.post("/v1/messages", json=CLAUDE)

    async def stream():
        client = instrument(library.AsyncClient(base_url=server.url), recorder)
        async with client, client.stream("POST", "/v1/chat/completions", json=STREAM) as response:
            return [line async for line in response.aiter_lines()]

    asyncio.run(stream())
    assert (tokens(events), warnings()) == ([(700, 60)] * 2, [])
    assert [event.provider_adapter for event in events] == ["anthropic", "openai"]


def test_an_aws_frame_may_be_cut_at_any_byte_and_needs_no_botocore(monkeypatch):
    monkeypatch.setitem(sys.modules, "botocore.eventstream", None)
    seen = []
    body = Body(seen.append)
    for byte in as_invoke_stream(wire.message_stream(CLAUDE))[2]:
        body.feed(byte.to_bytes())
    assert seen == [*wire.message_stream(CLAUDE)]


def boto(service, url):
    retries = botocore.config.Config(retries={"mode": "standard", "total_max_attempts": 2})
    keys = {"aws_access_key_id": "unused", "aws_secret_access_key": "unused"}
    return boto3.client(service, "eu-west-1", endpoint_url=url, config=retries, **keys)


@pytest.fixture
def bedrock(server, events):
    client = instrument(boto("bedrock-runtime", server.url), make_recorder(print))
    return instrument(client, make_recorder(events.append))


def test_boto3_converses_with_one_event_for_each_attempt(server, bedrock, events):
    server.script += [as_json({}, 503), as_json(METADATA | {"stopReason": "end_turn"})]
    server.script += [as_frames(CONVERSE), as_frames(CONVERSE[:2]), as_json({"inputTokens": 7})]
    bedrock.converse(modelId=SONNET, messages=[])
    for length in (3, 2):
        assert len([*bedrock.converse_stream(modelId=SONNET, messages=[])["stream"]]) == length
    bedrock.count_tokens(modelId=SONNET, input={"converse": {}})
    assert [*map(outcome_of, events)] == ["refused", "confirmed", "confirmed", "cut_short"]
    assert cost(events[1]) == cost(events[2]) == Decimal("0.003")  # at 3 and 15


def test_boto3_invokes_a_model_however_its_body_is_read(server, bedrock, events):
    arn = f"arn:aws:bedrock:eu-west-1:123456789012:inference-profile/{SONNET}"
    message = wire.message(CLAUDE) | {"model": "claude-sonnet-4-6"}
    server.script += [as_json(message)] * 3 + [as_invoke_stream(wire.message_stream(CLAUDE))]
    bodies = [bedrock.invoke_model(modelId=arn, body="{}")["body"] for _ in range(3)]
    with bodies[2] as raw:
        texts = [bodies[0].read(), b"".join(bodies[1].iter_chunks(7)), raw.read()]
    assert [*map(json.loads, texts)] == [message] * 3
    list(bedrock.invoke_model_with_response_stream(modelId=SONNET, body="{}")["body"])
    assert (tokens(events), events[0].upstream_model_id) == ([(700, 60)] * 4, arn)


def test_reading_exactly_the_length_of_a_body_ends_its_call(server, bedrock, events):
    length = len(json.dumps(wire.message(CLAUDE)))
    server.script.append(as_json(wire.message(CLAUDE), content_length=str(length)))
    body = bedrock.invoke_model(modelId=SONNET, body="{}")["body"]
    body.read(length)
    assert tokens(events) == [(700, 60)]


def test_a_damaged_frame_is_reported_by_boto3_and_its_call_is_cut_short(server, bedrock, events):
    status, content_type, frames = as_frames(CONVERSE)
    server.script.append((status, content_type, frames[:-1] + bytes([frames[-1] ^ 1])))
    chunks = iter(bedrock.converse_stream(modelId=SONNET, messages=[])["stream"])
    assert [next(chunks), next(chunks)]
    with pytest.raises(botocore.eventstream.ChecksumMismatch):
        next(chunks)
    flush()
    assert [*map(outcome_of, events)] == ["cut_short"]


def test_bedrocks_own_counts_serve_for_any_model_and_for_an_unread_body(server, bedrock, events):
    counted = {"x_amzn_bedrock_input_token_count": "700", "x_amzn_bedrock_output_token_count": "60"}
    metrics = {"amazon-bedrock-invocationMetrics": {"inputTokenCount": 700, "outputTokenCount": 60}}
    server.script += [as_json({"generation": "Te"}, **counted)] * 2 + [as_invoke_stream([metrics])]
    request = {"modelId": "meta.llama3-8b-instruct-v1:0", "body": "{}"}
    bedrock.invoke_model(**request)["body"].read()
    bedrock.invoke_model(**request)
    list(bedrock.invoke_model_with_response_stream(**request)["body"])
    gc.collect()
    assert tokens(events) == [(700, 60)] * 3


def test_a_boto3_stream_that_is_closed_is_cut_short(server, bedrock, events):
    server.script.append(as_frames(CONVERSE))
    bedrock.converse_stream(modelId=SONNET, messages=[])["stream"].close()
    with suppress(botocore.exceptions.ParamValidationError):
        bedrock.converse()
    assert [*map(outcome_of, events)] == ["cut_short"]


def test_another_aws_service_is_refused(server):
    with pytest.raises(TypeError, match="bedrock-runtime, not that of sqs"):
        instrument(boto("sqs", server.url), make_recorder(print))
