"""Each format's arithmetic, and when the counts of its streams become final."""

import json
from types import SimpleNamespace

import pytest
from hypothesis import given, strategies as st

from agent_events import dumps
from tests.samples import is_schema_valid, make_model
from tests.strategies import mutated


def chat(prompt=90, completion=12, total=102, **more):
    usage = {"prompt_tokens": prompt, "completion_tokens": completion, "total_tokens": total}
    return {"object": "chat.completion", "usage": usage | more}


def anthropic(**more):
    return {"type": "message", "usage": {"input_tokens": 90, "output_tokens": 12, **more}}


def langchain(**more):
    usage = {"input_tokens": 90, "output_tokens": 12, "total_tokens": 102}
    return {"type": "ai", "usage_metadata": usage | more}


def outcome(event):
    """Input, output, the provider's total, and the details."""
    details = {**event.input_token_details, **event.output_token_details}
    details = {key: count for key, count in details.items() if count and key not in CUT}
    return event.input_tokens, event.output_tokens, event.provider_total_tokens, details


CUT = ("outcome_cut_short", "partial")
UNKNOWN = (None, None, None, {})
IN_AND_OUT = {"input_tokens": 90, "output_tokens": 12}
BEDROCK = {"inputTokens": 50, "cacheReadInputTokens": 33, "cacheWriteInputTokens": 7}
BEDROCK |= {"outputTokens": 12, "totalTokens": 102}
COHERE = {
    "billed_units": {"input_tokens": 8.0, "output_tokens": 11.0},
    "tokens": {"input_tokens": 90.0, "output_tokens": 12.0},
    "cached_tokens": 64.0,
}
RESPONSES = {
    "chat": (
        chat(prompt_tokens_details={"cached_tokens": 64, "cache_write_tokens": 7}),
        (90, 12, 102, {"cache_read": 64, "cache_creation": 7}),
    ),
    "chat, reasoning inside": (
        chat(completion_tokens_details={"reasoning_tokens": 5}),
        (90, 12, 102, {"reasoning": 5}),
    ),
    "chat, reasoning outside": (
        chat(total=107, completion_tokens_details={"reasoning_tokens": 5}),
        (90, 17, 107, {"reasoning": 5}),
    ),
    "chat, audio outside": (
        chat(total=122, prompt_tokens_details={"audio_tokens": 20}),
        (110, 12, 122, {"audio": 20}),
    ),
    "chat, an unexplained total": (chat(total=150), (90, 12, 150, {})),
    "chat, DeepSeek's cache": (
        chat(prompt_cache_hit_tokens=64, prompt_cache_miss_tokens=26),
        (90, 12, 102, {"cache_read": 64}),
    ),
    "chat, a proxy's zeros": (chat(input_tokens=0, output_tokens=0), (90, 12, 102, {})),
    "chat, no total": (chat(total=None), (90, 12, None, {})),
    "chat, a bad detail": (chat(prompt_tokens_details={"cached_tokens": "?"}), (90, 12, 102, {})),
    "responses": (
        {
            "object": "response",
            "usage": IN_AND_OUT | {"input_tokens_details": {"cached_tokens": 64}},
        },
        (90, 12, None, {"cache_read": 64}),
    ),
    "embeddings": ({"object": "list", "usage": {"total_tokens": 90}}, (90, 0, 90, {})),
    "anthropic": (
        anthropic(cache_read_input_tokens=64, cache_creation_input_tokens=7),
        (161, 12, None, {"cache_read": 64, "cache_creation": 7}),
    ),
    "anthropic, iterations": (
        anthropic(
            iterations=[
                {"type": "compaction", "input_tokens": 1000, "output_tokens": 100},
                {"type": "message", **IN_AND_OUT},
                {"type": "advisor_message", **IN_AND_OUT},
            ]
        ),
        (1090, 112, None, {}),
    ),
    "gemini": (
        {
            "usageMetadata": {
                "promptTokenCount": 80,
                "toolUsePromptTokenCount": 10,
                "thoughtsTokenCount": 12,
                "totalTokenCount": 102,
            }
        },
        (90, 12, 102, {"reasoning": 12}),
    ),
    "bedrock": ({"usage": BEDROCK}, (90, 12, 102, {"cache_read": 33, "cache_creation": 7})),
    "ollama": ({"done": True, "prompt_eval_count": 90, "eval_count": 12}, (90, 12, None, {})),
    "cohere": ({"usage": COHERE}, (90, 12, None, {"cache_read": 64, "billed": 11})),
    "cohere, embeddings": ({"meta": {"billed_units": {"input_tokens": 90}}}, (90, 0, None, {})),
    "langchain, writes by lifetime": (
        langchain(input_token_details={"cache_creation": 0, "ephemeral_1h_input_tokens": 7}),
        (90, 12, None, {"cache_creation": 7, "ephemeral_1h_input_tokens": 7}),
    ),
    "langchain, a service tier": (
        langchain(input_token_details={"priority_cache_read": 64, "priority": 26}),
        (90, 12, None, {"cache_read": 64}),
    ),
}


@pytest.mark.parametrize("name", RESPONSES)
def test_a_response_as_a_dict_and_as_an_object(model, name):
    body, expected = RESPONSES[name]
    assert outcome(model.record(body)) == expected
    if not name.startswith("langchain"):  # its usage is always a dict
        as_object = json.loads(json.dumps(body), object_hook=lambda keys: SimpleNamespace(**keys))
        assert outcome(model.record(as_object)) == expected


class Hostile:
    def __getattr__(self, name):
        raise RuntimeError(name)


UNREADABLE = [
    *(None, "text", b"{}", 7, [], {}, Hostile(), {"usage": IN_AND_OUT}),
    *(chat(prompt=bad) for bad in (None, -1, 1.5, "90", True, float("nan"), 2**53, [90])),
    chat(0, 0, 0),
    chat(completion=None),
    anthropic(cache_read_input_tokens="many"),
    {"object": "response", "status": "in_progress", "usage": IN_AND_OUT},
    {"done": True, "eval_count": 12},
    langchain(input_tokens=0),
    langchain(total_cost=0),
]


@pytest.mark.parametrize("response", UNREADABLE, ids=map(str, range(len(UNREADABLE))))
def test_what_cannot_be_read_is_unknown_with_a_warning(model, events, response, caplog):
    event = model.record(response)
    assert (outcome(event), events) == (UNKNOWN, [event])
    assert [event.event_id in message for message in caplog.messages] == [True]


@given(mutated(st.sampled_from([body for body, _ in RESPONSES.values()])))
def test_no_response_raises_or_makes_an_invalid_event(body):
    assert is_schema_valid(json.loads(dumps(make_model().record(body))))


@pytest.mark.parametrize("bad", ["", "a\n", "x" * 600, 7, "\ud800"], ids=lambda bad: ascii(bad)[:9])
def test_an_unusable_id_does_not_cost_the_counts(model, bad):
    event = model.record(chat() | {"id": bad, "model": bad})
    assert (event.input_tokens, event.provider_request_id) == (90, None)
    assert event.upstream_model_id == "acme-large-2026-01"


def chat_chunk(finish_reason=None, usage=None, index=0):
    choice = {"index": index, "delta": {}, "finish_reason": finish_reason}
    return {"object": "chat.completion.chunk", "choices": [choice], "usage": usage}


def gemini_chunk(prompt, output, **candidate):
    usage = {"promptTokenCount": prompt, "candidatesTokenCount": output}
    return {"candidates": [candidate], "usageMetadata": usage}


# The last chunk of each is the one that makes the counts final.
STREAMS = {
    "chat": [chat_chunk(), chat_chunk("stop"), {"choices": [], "usage": chat()["usage"]}],
    "chat, running totals of two choices": [
        chat_chunk(None, chat(90, 1)["usage"]),
        chat_chunk(None, chat(90, 2)["usage"], index=1),
        chat_chunk("stop", chat(90, 9)["usage"]),
        chat_chunk("stop", chat()["usage"], index=1),
    ],
    "chat, Groq": [chat_chunk(), chat_chunk("stop") | {"x_groq": {"usage": chat()["usage"]}}],
    "responses": [
        {"type": "response.created", "response": {"usage": None}},
        {"type": "response.incomplete", "response": {"usage": IN_AND_OUT}},
    ],
    "anthropic, whose input falls": [
        {"type": "message_start", "message": anthropic(input_tokens=900, output_tokens=1)},
        {"type": "ping"},
        {"type": "message_delta", "delta": {"stop_reason": "end_turn"}, "usage": IN_AND_OUT},
    ],
    "gemini, whose input falls": [gemini_chunk(95, 3), gemini_chunk(90, 12, finishReason="STOP")],
    "bedrock": [{"messageStart": {}}, {"messageStop": {}}, {"metadata": {"usage": BEDROCK}}],
    "ollama": [{"done": False}, RESPONSES["ollama"][0]],
    "cohere": [{"type": "message-start"}, {"type": "message-end", "delta": {"usage": COHERE}}],
}


@pytest.mark.parametrize("name", STREAMS)
def test_a_stream_is_unknown_until_its_final_usage(model, events, name):
    chunks = STREAMS[name]
    for length in range(len(chunks) + 1):
        with model.call() as call:
            for chunk in chunks[:length]:
                call.observe(chunk)
    totals = [(event.input_tokens, event.output_tokens) for event in events]
    assert totals == [(None, None)] * len(chunks) + [(90, 12)]


def test_a_running_total_does_not_stand_in_for_an_unreadable_last_one(model):
    with model.call() as call:
        call.observe({"type": "message_start", "message": anthropic()})
        call.observe({"type": "message_delta", "usage": {"output_tokens": 20}})
        call.observe({"type": "message_delta", "usage": {"output_tokens": "many"}})
        call.observe({"type": "message_stop"})
    assert outcome(call.event) == UNKNOWN
