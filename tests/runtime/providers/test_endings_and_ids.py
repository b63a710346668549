"""When a stream's counts are final, where its ids come from, and why a call is unknown."""

import pytest

from tests.runtime.providers.test_formats import (
    BEDROCK,
    COHERE,
    UNKNOWN,
    anthropic,
    chat,
    langchain,
    outcome,
)
from tests.runtime.providers.test_rules import (
    IN_AND_OUT,
    answered,
    delta,
    recorded,
    responses,
    start,
)

UNENDED = {"type": "message_delta", "delta": {"stop_reason": None}, "usage": {"output_tokens": 12}}
STOP = {"type": "message_stop"}
GEMINI_END = {"candidates": [{"finishReason": "STOP"}]}
PROMPT = {"promptTokenCount": 90}


def piece(finish_reason=None, **more):
    choice = {"index": 0, "delta": {}, "finish_reason": finish_reason, **more}
    return {"object": "chat.completion.chunk", "choices": [choice]}


def part(**more):
    return langchain() | {"type": "AIMessageChunk", **more}


# The chunks of a stream; then input and output.
STREAMS = {
    "Anthropic, cut after a running total": ([start(), UNENDED], None),
    "Anthropic, ended by the stop alone": ([start(), UNENDED, STOP], (90, 12)),
    "Anthropic, stopped with no output count": ([start(), STOP], None),
    "Anthropic, with no output": ([start(), delta(input_tokens=0, output_tokens=0)], (90, 0)),
    "usage inside a choice": ([piece(), piece("stop", usage=chat()["usage"])], (90, 12)),
    "usage inside an unfinished choice": ([piece(usage=chat()["usage"])], None),
    "chat, ended after its totals": (
        [piece() | {"usage": chat()["usage"]}, piece("stop")],
        (90, 12),
    ),
    "chat, with a blank chunk after its end": (
        [piece("stop") | {"usage": chat()["usage"]}, piece()],
        (90, 12),
    ),
    "a whole chat with no finish reason": ([chat() | {"choices": [{"index": 0}]}], (90, 12)),
    "the same, unlabelled": ([{"choices": [{"index": 0}], "usage": chat()["usage"]}], (90, 12)),
    "a chunk that calls itself whole": ([piece() | chat()], None),
    "an unlabelled chunk": ([piece() | chat() | {"object": None}], None),
    "Gemini, with text after its totals": (
        [
            answered(None, candidatesTokenCount=3),
            {"candidates": [{"finishReason": None}]},
            GEMINI_END,
        ],
        None,
    ),
    "Gemini, with only its prompt counted": ([{"usageMetadata": PROMPT}], None),
    "Gemini, with usage alone": (
        [{"usageMetadata": PROMPT | {"candidatesTokenCount": 12}}],
        (90, 12),
    ),
    "a Gemini embedding": ([{"embedding": {"values": [1]}, "usageMetadata": PROMPT}], (90, 0)),
    "the last event of an image": (
        [{"type": "image_generation.completed", "usage": IN_AND_OUT}],
        (90, 12),
    ),
    "the last event of a transcript": (
        [{"type": "transcript.text.done", "usage": IN_AND_OUT}],
        (90, 12),
    ),
    "Cohere, a chat with no output count": (
        [{"generation_id": "g", "meta": {"tokens": {"input_tokens": 90}}}],
        None,
    ),
    "Ollama, an embedding": ([{"embeddings": [[1]], "prompt_eval_count": 90}], (90, 0)),
    "LangChain, cut": ([part()], None),
    "LangChain, run out": ([part(chunk_position="last")], (90, 12)),
}


@pytest.mark.parametrize("name", STREAMS)
def test_counts_are_taken_only_when_final(model, name):
    chunks, expected = STREAMS[name]
    found = outcome(recorded(model, chunks))
    assert found[:2] == expected if expected else found == UNKNOWN


@pytest.mark.parametrize(
    ("given", "request_id"),
    [
        (langchain() | {"response_metadata": {"headers": {"x-request-id": "http"}}}, "http"),
        (langchain() | {"response_metadata": {"ResponseMetadata": {"RequestId": "aws"}}}, "aws"),
        ({"custom_id": "1", "response": {"request_id": "line", "body": chat()}}, "line"),
        ([{"ResponseMetadata": {"RequestId": "aws"}}, {"metadata": {"usage": BEDROCK}}], "aws"),
        ({"response_id": "v1", "meta": COHERE}, "v1"),
        ([piece() | {"x_groq": {"id": "groq"}}, piece("stop") | {"x_groq": chat()}], "groq"),
        ([piece("stop") | {"id": "first"}, chat()], "first"),
        ({"_request_id": "sdk", "data": chat()}, "sdk"),
        (
            [
                {"type": "response.completed", "response": responses() | {"id": "whole"}},
                {"type": "response.output_item.done", "id": "item"},
            ],
            "whole",
        ),
    ],
)
def test_the_request_id(model, given, request_id):
    assert recorded(model, given).provider_request_id == request_id


@pytest.mark.parametrize("key", ["model_name", "model"])
def test_langchain_names_the_model_in_two_ways(model, key):
    event = model.record(langchain() | {"response_metadata": {key: "served"}})
    assert event.upstream_model_id == "served"


@pytest.mark.parametrize(
    ("given", "reason"),
    [
        ({"answer": "Tehanu"}, "no response in a known format was seen"),
        (anthropic() | {"usage": None}, "its final usage is missing"),
        (anthropic() | {"usage": IN_AND_OUT | {"input_tokens": -1}}, "-1 is not a token count"),
    ],
)
def test_an_unknown_call_is_logged_with_its_reason(model, caplog, given, reason):
    assert outcome(model.record(given)) == UNKNOWN
    [message] = caplog.messages
    assert reason in message


def test_a_model_that_only_the_first_chunk_names_is_kept(model):
    assert (
        recorded(model, [piece("stop") | {"model": "served"}, chat()]).upstream_model_id == "served"
    )
