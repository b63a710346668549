"""How an instrumented client reads an answer, and what it says of one that has no counts."""

import json
import tracemalloc
from contextlib import suppress

import anthropic
import httpx2
import openai
import pytest
from google import genai

from agent_events.clients import instrument
from agent_events.clients.bodies import Body
from agent_events.runtime.marks import outcome_of
from tests import wire
from tests.clients.test_instrument import ASK, CHAT, CLAUDE, STREAM, answering
from tests.samples import make_recorder
from tests.server import as_json, as_stream
from tests.wire import RIGHT, counts

CHUNKS = [*wire.chat_stream(STREAM)]
DONE = "data: [DONE]\n\n"


@pytest.fixture
def client(server, events):
    return instrument(openai.OpenAI(**server.options), make_recorder(events.append))


def read_stream(client):
    with client.chat.completions.with_streaming_response.create(**STREAM) as response:
        response.read()


@pytest.mark.parametrize("content_type", ["text/plain", "application/json", "audio/mpeg", ""])
def test_a_stream_is_known_by_its_bytes(server, client, events, content_type):
    server.script.append(as_stream(CHUNKS, content_type))
    read_stream(client)
    assert [counts(event) for event in events] == [RIGHT]


@pytest.mark.parametrize(
    "body",
    [
        "\ufeff" + "".join(as_stream(CHUNKS)[2]),
        "".join(as_stream(CHUNKS)[2]).rstrip(),
        json.dumps(CHUNKS, indent=1),
        "\n".join(map(json.dumps, CHUNKS)),
        json.dumps(wire.chat(CHAT)),
    ],
    ids=["a byte order mark", "no closing blank line", "an array", "lines", "one document"],
)
def test_other_ways_to_send_a_stream(server, client, events, body):
    server.script.append((200, "text/event-stream", [body]))
    read_stream(client)
    assert [counts(event) for event in events] == [RIGHT]


OUTCOMES = {
    "an error status": (as_json({}, 429), "refused"),
    "a redirection": (as_json(wire.chat(CHAT), 304), "refused"),
    "a stream without usage": (as_stream(CHUNKS[:3]), "unreported"),
    "the same, closed at [DONE]": ((200, "", [*as_stream(CHUNKS[:3])[2], DONE]), "unreported"),
    "a stream that just stops": (as_stream(CHUNKS[:2]), "cut_short"),
    "an error in the stream": (as_stream([CHUNKS[0], {"error": {"message": "no"}}]), "cut_short"),
    "a body that is cut": ((200, "", [json.dumps(wire.chat(CHAT))[:90]]), "cut_short"),
    "a whole stream": (as_stream(CHUNKS), "confirmed"),
}


@pytest.mark.parametrize("name", OUTCOMES)
def test_the_outcome_says_why_a_call_is_unknown(server, client, events, name):
    answer, outcome = OUTCOMES[name]
    server.script.append(answer)
    with suppress(openai.APIError):
        list(client.chat.completions.create(**STREAM))
    assert [*map(outcome_of, events)] == [outcome]


def test_a_responses_stream_that_ends_without_usage_is_unreported(server, client, events):
    *start, end = wire.response_stream(ASK)
    server.script += [as_stream([*start, end | {"response": {"usage": None}}]), as_stream(start)]
    for _ in range(2):
        list(client.responses.create(**ASK, stream=True))
    assert [*map(outcome_of, events)] == ["unreported", "cut_short"]


def test_no_answer_is_cut_short(server, events):
    def refuse(request):
        raise httpx2.ConnectError("refused")

    client = openai.OpenAI(**server.options, http_client=answering(refuse))
    with suppress(openai.APIConnectionError):
        instrument(client, make_recorder(events.append)).chat.completions.create(**CHAT)
    assert [*map(outcome_of, events)] == ["cut_short"]


def test_the_counts_before_a_cut_are_partial(server, events):
    client = instrument(anthropic.Anthropic(**server.options), make_recorder(events.append))
    with client.messages.create(**CLAUDE | {"model": "hangs"}, stream=True) as stream:
        next(stream)
    [event] = events
    assert event.input_token_details == {"outcome_cut_short": 1, "partial": 700}
    assert (event.output_token_details, event.input_tokens) == ({"partial": 1}, None)


def test_a_refusal_that_passes_through_a_block_is_known_as_one(server, model, events):
    server.script.append(as_json({}, 400))
    with suppress(openai.BadRequestError), model.call():
        openai.OpenAI(**server.options).chat.completions.create(**CHAT)
    assert [*map(outcome_of, events)] == ["refused"]


def test_vertex_embeddings_add_up_their_texts(server, model, events):
    vectors = [{"values": [0.5], "statistics": {"token_count": n}} for n in (30, 4.0)]
    server.script.append(as_json({"predictions": [{"embeddings": each} for each in vectors]}))
    client = genai.Client(vertexai=True, api_key="unused", http_options={"base_url": server.url})
    instrument(client, make_recorder(events.append))
    model.record(client.models.embed_content(model="text-embedding-005", contents=["a", "b"]))
    assert [(event.input_tokens, event.output_tokens) for event in events] == [(34, 0)] * 2


def test_an_unlisted_path_gives_an_event_or_one_warning(server, client, events, warnings):
    server.script += [as_json(wire.chat(CHAT))] * 3 + [as_json({"id": "f-1"}), as_json({}, 500)]
    client.post("/opinions", body=CHAT, cast_to=object)
    for session in ("s_1", "s_2", "s_3"):
        client.post(f"/sessions/{session}/archive", body={}, cast_to=object)
    with suppress(openai.InternalServerError):
        client.post("/opinions", body=CHAT, cast_to=object)
    assert [counts(event) for event in events] == [RIGHT]
    assert ["POST /sessions/{id}/archive" in warning for warning in warnings()] == [True]


def test_cancelling_a_response_does_not_bill_it_again(server, client, events, warnings):
    server.script.append(as_json(wire.response(ASK)))
    client.responses.cancel("resp_7")
    assert (events, warnings()) == ([], [])


BULK = {
    "vectors": {"embedding": [0.0123456789] * 1500},
    "base64": {"embedding": "QUJD" * 5000},
    "log probabilities": {"logprobs": [{"token": "a", "logprob": -0.5, "bytes": [97]}] * 400},
}


@pytest.mark.parametrize("bulk", BULK)
def test_a_large_answer_is_read_in_memory_near_its_own_size(events, bulk):
    body = json.dumps(wire.embeddings({}) | {"data": [BULK[bulk]] * 100}).encode()
    client = instrument(
        answering(lambda _: httpx2.Response(200, content=body)), make_recorder(events.append)
    )
    client.post("http://127.0.0.1/v1/embeddings", json={"model": "small"})  # builds the validators
    tracemalloc.start()
    client.post("http://127.0.0.1/v1/embeddings", json={"model": "small"})
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert peak < 1.5 * len(body)
    assert [event.input_tokens for event in events] == [700, 700]


@pytest.mark.parametrize("size", [1, 7, 4096])
def test_a_stream_of_lines_is_read_as_it_comes(size):
    text, seen = "".join(f"{json.dumps({'n': n})}\r\n" for n in range(500)).encode(), []
    body = Body(lambda document, is_whole=False: seen.append((document["n"], is_whole)))
    for start in range(0, len(text), size):
        body.feed(text[start : start + size])
    assert seen == [(n, False) for n in range(500)]
    body.close()
    assert (len(seen), body.is_broken) == (500, False)


@pytest.mark.parametrize("indent", [None, 1])
def test_one_document_is_whole_however_it_is_cut_and_padded(indent):
    text, seen = f"\n \n{json.dumps({'a': {'b': 1}, 'c': 2}, indent=indent)}\n".encode(), []
    body = Body(lambda document, is_whole=False: seen.append((document, is_whole)))
    for byte in text:
        body.feed(bytes([byte]))
    body.close()
    assert seen == [({"a": {"b": 1}, "c": 2}, True)]


LONG = {"messages": [{"content": 'say "model": "quoted" ' * 5000}]}
DECOYS = {"before": {"model": "nested"}, 'a"model': "in a key"}


@pytest.mark.parametrize(
    "body",
    [
        {"model": "asked"} | LONG | DECOYS,
        DECOYS | LONG | {"model": "asked"},
        DECOYS | {"model": "asked"} | LONG | {"after": {"model": "nested"}},
        LONG | {"model": "asked", "more": LONG, "after": [{"model": "nested"}]},
    ],
)
def test_the_model_of_a_long_request_is_the_one_at_its_top_level(events, body):
    client = instrument(answering(lambda _: httpx2.Response(500)), make_recorder(events.append))
    client.post("http://127.0.0.1/v1/chat/completions", json=body)
    assert [event.model_alias for event in events] == ["asked"]
