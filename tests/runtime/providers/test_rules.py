"""The rules that hold in every format, the details that decide a price, and the rarer formats."""

import pytest
from pydantic import BaseModel, PrivateAttr

from tests.runtime.providers.test_formats import UNKNOWN, anthropic, chat, langchain, outcome


def start(**usage):
    return {
        "type": "message_start",
        "message": anthropic(output_tokens=1, **usage) | {"model": "big"},
    }


def delta(**usage):
    return {"type": "message_delta", "delta": {"stop_reason": "end_turn"}, "usage": usage}


def chunk(**usage):
    return chat(**usage) | {"object": "chat.completion.chunk", "choices": []}


def answered(finish="STOP", **usage):
    return {
        "candidates": [{"finishReason": finish}],
        "usageMetadata": {"promptTokenCount": 90, **usage},
    }


def responses(**more):
    return {"object": "response", "usage": {"input_tokens": 90, "output_tokens": 12, **more}}


def tier(name, input_tokens=90, output_tokens=12):
    """`outcome` merges the two sides, and the output's comes last."""
    return input_tokens, output_tokens, {f"tier_{name}": output_tokens}


def live(answer):
    usage = {"promptTokenCount": 90, "responseTokenCount": answer}
    return {"serverContent": {"turnComplete": True}, "usageMetadata": usage}


MESSAGE = anthropic() | {
    "id": "m",
    "content": [],
    "model": "big",
    "role": "assistant",
    "stop_reason": "end_turn",
}
HOUR = {"cache_creation_input_tokens": 10, "cache_creation": {"ephemeral_1h_input_tokens": 6}}
IN_AND_OUT = {"input_tokens": 90, "output_tokens": 12, "total_tokens": 102}
SPOKEN = IN_AND_OUT | {
    "input_token_details": {
        "cached_tokens": 50,
        "audio_tokens": 70,
        "cached_tokens_details": {"audio_tokens": 45},
    }
}
INTERACTION = {
    "total_input_tokens": 80,
    "total_tool_use_tokens": 10,
    "total_output_tokens": 7,
    "total_thought_tokens": 5,
}
COMPACTED = anthropic(iterations=[{"type": "compaction", "input_tokens": 900, "output_tokens": 8}])

# A response, or a list of chunks; then input, output and details.
CASES = {
    "zero input alone": (chat(prompt=0, total=12), None),
    "zero input after a figure": (
        [chunk(completion=1, total=91), chunk(prompt=0, total=12)],
        (90, 12, {}),
    ),
    "zero input in a delta": (
        [
            start(cache_read_input_tokens=5),
            delta(input_tokens=0, cache_read_input_tokens=0, output_tokens=12),
        ],
        (95, 12, {"cache_read": 5}),
    ),
    "input that moved to the cache": (
        [start(), delta(input_tokens=0, cache_read_input_tokens=90, output_tokens=12)],
        (90, 12, {"cache_read": 90}),
    ),
    "zero input beside an unchanged cache": (
        [
            start(cache_read_input_tokens=5),
            delta(input_tokens=0, cache_read_input_tokens=5, output_tokens=12),
        ],
        (95, 12, {"cache_read": 5}),
    ),
    "cache counts at the stop": (
        [
            start(),
            delta(output_tokens=12),
            {"type": "message_stop", "usage": {"cache_read_input_tokens": 5}},
        ],
        (95, 12, {"cache_read": 5}),
    ),
    "thoughts inside the answer": (
        answered(candidatesTokenCount=12, thoughtsTokenCount=5, totalTokenCount=102),
        (90, 12, {"reasoning": 5}),
    ),
    "reasoning outside a Responses output": (
        responses(total_tokens=107, output_tokens_details={"reasoning_tokens": 5}),
        (90, 17, {"reasoning": 5}),
    ),
    "an absent answer that is not zero": (answered(totalTokenCount=102), (90, 12, {})),
    "an Anthropic snapshot": (anthropic() | {"stop_reason": None}, None),
    "a Gemini snapshot": (answered(None, candidatesTokenCount=3), None),
    "DashScope": (
        chat(prompt_tokens_details={"cache_creation_input_tokens": 7}),
        (90, 12, {"cache_creation": 7}),
    ),
    "llama.cpp": (chat() | {"timings": {"cache_n": 7}}, (90, 12, {"cache_read": 7})),
    "LangChain's raw cache count": (
        langchain()
        | {"response_metadata": {"token_usage": chat(prompt_cache_hit_tokens=7)["usage"]}},
        (90, 12, {"cache_read": 7}),
    ),
    "reasoning outside LangChain's output": (
        langchain(total_tokens=107, output_token_details={"reasoning": 5}),
        (90, 17, {"reasoning": 5}),
    ),
    "LangChain's cache writes by lifetime alone": (
        langchain(input_token_details={"cache_creation": 0, "ephemeral_5m_input_tokens": 4}),
        (90, 12, {"cache_creation": 4}),
    ),
    "LangChain's cache writes in full and in part": (
        langchain(input_token_details={"cache_creation": 9, "ephemeral_5m_input_tokens": 4}),
        (90, 12, {"cache_creation": 9}),
    ),
    "LangChain's tier": (
        langchain() | {"response_metadata": {"service_tier": "flex"}},
        tier("flex"),
    ),
    "a tier that only the first chunk names": (
        [chunk(completion=1, total=91) | {"service_tier": "flex"}, chunk()],
        tier("flex"),
    ),
    "a zero written as a float": (chat(completion=0.0, total=90), (90, 0, {})),
    "details under the singular names": (
        chat(
            prompt_token_details={"cached_tokens": 7},
            completion_token_details={"reasoning_tokens": 5},
        ),
        (90, 12, {"cache_read": 7, "reasoning": 5}),
    ),
    "a count that is a boolean": (chat(completion=False), None),
    "thoughts that are the whole answer": (
        answered(candidatesTokenCount=5, thoughtsTokenCount=5, totalTokenCount=95),
        (90, 5, {"reasoning": 5}),
    ),
    "a total too small to hold the reasoning": (
        chat(completion=6, total=91, completion_tokens_details={"reasoning_tokens": 5}),
        (90, 6, {"reasoning": 5}),
    ),
    "an image with its own output details": (
        {
            "created": 1,
            "data": [],
            "usage": IN_AND_OUT | {"output_tokens_details": {"image_tokens": 8}},
        },
        (90, 12, {"image": 8}),
    ),
    "a tier that is no name": (chat() | {"service_tier": "a\ntier"}, (90, 12, {})),
    "Gemini's cached text": (
        answered(
            candidatesTokenCount=12,
            cachedContentTokenCount=9,
            cacheTokensDetails=[{"modality": "TEXT", "tokenCount": 9}],
        ),
        (90, 12, {"cache_read": 9}),
    ),
    "Live's spoken answer": (
        answered(
            responseTokenCount=12, responseTokensDetails=[{"modality": "AUDIO", "tokenCount": 8}]
        ),
        (90, 12, {"audio": 8}),
    ),
    "LangChain's raw compaction": (langchain() | {"response_metadata": COMPACTED}, (990, 20, {})),
    "a falling input in LangChain": (
        [
            langchain(input_tokens=95, output_tokens=2) | {"type": "AIMessageChunk"},
            langchain(input_tokens=-5, output_tokens=10)
            | {"type": "AIMessageChunk", "chunk_position": "last"},
        ],
        (90, 12, {}),
    ),
    "Mistral's stream": ([{"data": chunk()}], (90, 12, {})),
    "an OpenAI batch line": ({"custom_id": "1", "response": {"body": chat()}}, tier("batch")),
    "a failed batch line": ({"custom_id": "1", "response": None, "error": {}}, None),
    "a tier": (responses() | {"service_tier": "priority"}, tier("priority")),
    "the usual tier": (chat() | {"service_tier": "default"}, (90, 12, {})),
    "a Vertex tier": (
        answered(candidatesTokenCount=12, trafficType="ON_DEMAND_FLEX"),
        tier("flex"),
    ),
    "what only a stream's start says": (
        [start(speed="fast", **HOUR), delta(output_tokens=12)],
        (100, 12, {"cache_creation": 10, "ephemeral_1h_input_tokens": 6, "tier_fast": 12}),
    ),
    "Bedrock's hour and tier": (
        {
            "stopReason": "end_turn",
            "serviceTier": {"type": "flex"},
            "usage": {
                "inputTokens": 84,
                "outputTokens": 12,
                "cacheWriteInputTokens": 6,
                "cacheDetails": [{"ttl": "1h", "inputTokens": 6}],
            },
        },
        (90, 12, {"cache_creation": 6, "ephemeral_1h_input_tokens": 6, "tier_flex": 12}),
    ),
    "Gemini's modalities": (
        answered(
            candidatesTokenCount=12,
            promptTokensDetails=[
                {"modality": m, "tokenCount": 20} for m in ("IMAGE", "DOCUMENT", 3)
            ],
            cachedContentTokenCount=9,
            cacheTokensDetails=[{"modality": "VIDEO", "tokenCount": 9}],
        ),
        (90, 12, {"image": 40, "video": 20, "cache_read": 9, "cache_read_video": 9}),
    ),
}


def recorded(model, given):
    if not isinstance(given, list):
        return model.record(given)
    with model.call() as call:
        for each in given:
            call.observe(each)
    return call.event


@pytest.mark.parametrize("name", CASES)
def test_the_counts(model, name):
    given, expected = CASES[name]
    found = outcome(recorded(model, given))
    assert (found[0], found[1], found[3]) == expected if expected else found == UNKNOWN


def test_the_model_that_served_is_the_one_recorded(model):
    block = {
        "type": "content_block_start",
        "content_block": {"type": "fallback", "to": {"model": "small"}},
    }
    routed = CASES["Bedrock's hour and tier"][0] | {
        "trace": {"promptRouter": {"invokedModelId": "small"}}
    }
    for given in ([start(), block, delta(output_tokens=12)], routed):
        assert recorded(model, given).upstream_model_id == "small"


def test_a_litellm_cache_hit_is_not_counted_again(model, caplog):
    class ModelResponse(BaseModel, extra="allow"):
        _hidden_params: dict = PrivateAttr(default={"cache_hit": True})

    assert outcome(model.record(ModelResponse(**chat()))) == UNKNOWN
    assert "LiteLLM's cache" in caplog.text


DECLINED = [
    {"type": "message", "model": "big", "input_tokens": 33, "output_tokens": 44},
    {"type": "fallback_message", "model": "small", **IN_AND_OUT},
]


def test_a_detail_above_its_count_gets_one_warning(model, caplog):
    given = chat(prompt_tokens_details={"cached_tokens": 91})
    assert outcome(recorded(model, given))[:2] == (90, 12)
    [message] = caplog.messages
    assert "cache_read detail, 91, is more than" in message


@pytest.mark.parametrize(
    ("given", "expected"),
    [
        (anthropic(iterations=[DECLINED[0] | {"type": "advisor_message"}]), [(90, 12), (33, 44)]),
        (responses() | {"tool_usage": {"image_gen": IN_AND_OUT}}, [(90, 12), (90, 12)]),
        ([live(3), live(4), live(12)], [(90, 3), (90, 4), (90, 12)]),
        ([chat(prompt=77, total=89) | {"id": "a"}, chat() | {"id": "b"}], [(77, 12), (90, 12)]),
        ([chat() | {"id": "a"}] * 2, [(90, 12)]),
    ],
    ids=["an advisor", "the image tool", "Live turns", "two responses", "one response twice"],
)
def test_each_model_and_response_gets_an_event_of_its_own(model, events, caplog, given, expected):
    recorded(model, given)
    assert ([outcome(event)[:2] for event in events], caplog.messages) == (expected, [])
    assert len({event.event_id for event in events}) == len(expected)


SEARCHES = [{"type": "web_search_call", "action": {"type": t}} for t in ("search", "open_page")]


@pytest.mark.parametrize(
    ("given", "fees"),
    [
        (anthropic(iterations=DECLINED), {"fee_declined_attempt": 1}),
        (anthropic(server_tool_use={"web_search_requests": 200}), {"fee_web_search": 200}),
        (chat(connector_tokens=55), {"fee_connector_token": 55}),
        (responses() | {"output": SEARCHES}, {"fee_web_search": 1}),
        (
            responses() | {"output": [{"type": "image_generation_call"}]},
            {"fee_image_generation": 1},
        ),
    ],
)
def test_what_is_paid_beside_the_tokens_is_a_detail(model, caplog, given, fees):
    event = recorded(model, given)
    assert (outcome(event)[:2], event.input_token_details, caplog.messages) == ((90, 12), fees, [])


@pytest.mark.parametrize(
    "given",
    [
        chat(prompt_tokens_details={"cached_tokens": 90}),
        anthropic(iterations=[DECLINED[0] | {"model": "small"}, DECLINED[1]]),
        [live(12), live(12)],
    ],
    ids=[
        "a prompt that is all cached",
        "an iteration of the model that served",
        "a turn told twice",
    ],
)
def test_what_is_in_order_gets_no_warning(model, caplog, given):
    assert (outcome(recorded(model, given))[:2], caplog.messages) == ((90, 12), [])
