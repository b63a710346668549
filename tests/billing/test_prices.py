"""`cost` against genai-prices' own price of the raw response, and where it must give no price."""

from datetime import UTC, datetime
from decimal import Decimal, localcontext
from random import Random

import genai_prices
import pytest
from genai_prices.data_snapshot import get_snapshot

from agent_events import dumps, loads
from agent_events.prices import cost
from tests.samples import make_model

WHEN = datetime(2026, 11, 2, 12, tzinfo=UTC)
CHAT = {
    "prompt_tokens": 9000,
    "completion_tokens": 700,
    "total_tokens": 9700,
    "prompt_tokens_details": {"cached_tokens": 4000},
    "completion_tokens_details": {"reasoning_tokens": 300},
}
RESPONSES = {
    "input_tokens": 9000,
    "output_tokens": 700,
    "input_tokens_details": {"cached_tokens": 4000},
}
CLAUDE = {
    "input_tokens": 50,
    "output_tokens": 700,
    "cache_read_input_tokens": 4000,
    "cache_creation_input_tokens": 900,
    "cache_creation": {"ephemeral_5m_input_tokens": 300, "ephemeral_1h_input_tokens": 600},
}
SPOKEN = {
    "input_tokens": 900,
    "output_tokens": 200,
    "input_token_details": {
        "text_tokens": 300,
        "audio_tokens": 600,
        "cached_tokens": 500,
        "cached_tokens_details": {"text_tokens": 100, "audio_tokens": 400},
    },
    "output_token_details": {"text_tokens": 50, "audio_tokens": 150},
}
DRAWN = {
    "input_tokens": 70,
    "output_tokens": 1000,
    "input_tokens_details": {"text_tokens": 30, "image_tokens": 40},
    "output_tokens_details": {"text_tokens": 0, "image_tokens": 1000},
}


def modalities(**counts):
    return [{"modality": name, "tokenCount": count} for name, count in counts.items()]


def gemini(**usage):
    usage = {
        "promptTokenCount": 900,
        "candidatesTokenCount": 1300,
        "thoughtsTokenCount": 40,
    } | usage
    return {"candidates": [{"finishReason": "STOP"}], "usageMetadata": usage}


def chat(**more):
    return {"object": "chat.completion", "usage": CHAT, **more}


def claude(**usage):
    return {"type": "message", "usage": CLAUDE | usage}


# The provider, its flavour in genai-prices, the model, the response, and the price context.
CASES = {
    "chat": ("openai", "chat", "gpt-5", chat(), {}),
    "flex": ("openai", "chat", "gpt-5", chat(service_tier="flex"), {"service_tier": "flex"}),
    "priority": (
        "openai",
        "chat",
        "gpt-5",
        chat(service_tier="priority"),
        {"service_tier": "priority"},
    ),
    "Responses": ("openai", "responses", "gpt-5", {"object": "response", "usage": RESPONSES}, {}),
    "Realtime": (
        "openai",
        "realtime",
        "gpt-realtime",
        {"type": "response.done", "response": {"usage": SPOKEN}},
        {},
    ),
    "images": ("openai", "images", "gpt-image-1", {"created": 1, "data": [], "usage": DRAWN}, {}),
    "embeddings": (
        *("openai", "embeddings", "text-embedding-3-small"),
        *({"object": "list", "usage": {"prompt_tokens": 900, "total_tokens": 900}}, {}),
    ),
    "Groq": ("groq", "default", "llama-3.3-70b-versatile", chat(), {}),
    "an hour's cache": ("anthropic", "default", "claude-sonnet-4-5", claude(), {}),
    "a long prompt": (
        "anthropic",
        "default",
        "claude-sonnet-4-5",
        claude(input_tokens=300_000),
        {},
    ),
    "a batch": (
        "anthropic",
        "default",
        "claude-sonnet-4-5",
        claude(service_tier="batch"),
        {"processing": "batch"},
    ),
    "an image out": (
        *("google", "default", "gemini-2.5-flash-image"),
        *(gemini(candidatesTokensDetails=modalities(IMAGE=1290)), {}),
    ),
    "cached audio": (
        *("google", "default", "gemini-2.5-flash"),
        gemini(
            cachedContentTokenCount=500,
            promptTokensDetails=modalities(AUDIO=600, TEXT=300),
            cacheTokensDetails=modalities(AUDIO=400, TEXT=100),
        ),
        {},
    ),
    "Bedrock": (
        *("aws", "default", "amazon.nova-pro-v1:0"),
        *({"stopReason": "end_turn", "usage": {"inputTokens": 900, "outputTokens": 70}}, {}),
    ),
    "Cohere": (
        *("cohere", "tokens", "command-r-plus"),
        *({"usage": {"tokens": {"input_tokens": 900, "output_tokens": 70}}}, {}),
    ),
}


def event(model_id="gpt-5", adapter="openai", tokens=(1000, 100), inputs=(), outputs=(), when=WHEN):
    return make_model().confirmed(
        upstream_model_id=model_id,
        provider_adapter=adapter,
        input_tokens=tokens[0],
        output_tokens=tokens[1],
        input_token_details=dict(inputs),
        output_token_details=dict(outputs),
        observed_at=when,
    )


@pytest.mark.parametrize("name", CASES)
def test_a_logged_event_costs_what_the_raw_response_does(model, name):
    provider, flavour, model_id, response, context = CASES[name]
    named = response | {"model": model_id, "modelVersion": model_id}
    usage = genai_prices.extract_usage(named, provider_id=provider, api_flavor=flavour).usage
    expected = genai_prices.calc_price(
        usage, model_id, provider_id=provider, genai_request_timestamp=WHEN, price_context=context
    )
    recorded = model.record(
        response, provider_adapter=provider, upstream_model_id=model_id, observed_at=WHEN
    )
    assert cost(loads(dumps(recorded))) == expected.total_price > 0


@pytest.mark.parametrize("for_an_hour", [{}, {"ephemeral_1h_input_tokens": 20}])
def test_the_shortcut_gives_the_librarys_price_for_every_model_size_and_time(for_an_hour):
    random, compared = Random(0), 0
    models = [(p, m) for p in get_snapshot().providers for m in p.models]
    for provider, model in random.sample(models, 300):
        size = random.choice([900, 128_000, 200_000, 200_001, 272_001])
        when = datetime(random.choice([2025, 2026]), 6, 1, random.randrange(24), tzinfo=UTC)
        usage = genai_prices.Usage(
            input_tokens=size,
            output_tokens=90,
            cache_read_tokens=300,
            cache_write_tokens=70,
            cache_write_1h_tokens=20 if for_an_hour else 0,
            output_reasoning_tokens=30,
        )
        inputs = {"cache_read": 300, "cache_creation": 70, **for_an_hour}
        found = cost(event(model.id, provider.id, (size, 90), inputs, {"reasoning": 30}, when))
        if found is not None:
            expected = genai_prices.calc_price(
                usage, model.id, provider_id=provider.id, genai_request_timestamp=when
            )
            assert abs(found - expected.total_price) < Decimal("1e-20"), model.id
            compared += 1
    assert compared > 250


def test_what_has_no_sure_price_is_none(model):
    assert cost(event(adapter="my-gateway")) == cost(event()) > 0
    unpriced = [
        model.unknown(upstream_model_id="gpt-5"),
        event("no-such-model"),
        event("deepseek-chat", "ollama"),
        event(inputs={"tier_reserved": 1000}),
        event("whisper-large-v3", "groq"),
        event(inputs={"cache_read": 1001}),
        event("perplexity/sonar-deep-research", "openrouter", outputs={"reasoning": 101}),
        event(inputs={"tier_flex": 1000, "tier_priority": 1000}),
        event("gpt-5", "azure", inputs={"tier_flex": 1000}),  # a reseller sets its own tiers
        event("gemini-2.5-flash", "google", inputs={"cache_read": 200, "audio": 300}),
        event("gemini-2.5-flash", "google", inputs={"cache_read": 500, "audio": 600}),
    ]
    assert [cost(each) for each in unpriced] == [None] * len(unpriced)


def test_an_overlap_matters_only_where_it_is_unknown_and_changes_the_price(model):
    assert cost(event(inputs={"cache_read": 500, "audio": 600})) == cost(
        event(inputs={"cache_read": 500})
    )
    only_text = gemini(
        cachedContentTokenCount=100,
        promptTokensDetails=modalities(AUDIO=600),
        cacheTokensDetails=modalities(TEXT=100),
    )
    assert cost(model.record(only_text, upstream_model_id="gemini-2.5-flash")) > 0


def test_your_own_rates_come_first_and_are_exact():
    rates = {"gpt-5": {"input_mtok": 2, "output_mtok": 10, "cache_read_mtok": 0.1}}
    with localcontext(prec=2):
        assert cost(event(inputs={"cache_read": 333}), rates) == Decimal("0.0023673")
    assert cost(event(), {"gpt-5": {"input_mtok": 2}}) is None
    assert cost(event(tokens=(1000, 0)), {"gpt-5": {"input_mtok": 2}}) == Decimal("0.002")
    with pytest.raises(ValueError, match="'gpt-5': 'input' is not one of input_mtok"):
        cost(event(), {"gpt-5": {"input": 2}})


def test_an_hours_cache_write_can_have_its_own_rate():
    rates = {"gpt-5": {"input_mtok": 2, "output_mtok": 10, "cache_write_1h_mtok": 5}}
    written = {"cache_creation": 300, "ephemeral_1h_input_tokens": 100}
    assert cost(event(inputs=written), rates) == Decimal("0.0033")  # 900 at 2, 100 at 5, 100 at 10


def test_a_fee_for_each_request_is_charged_once():
    usage = genai_prices.Usage(input_tokens=1000, output_tokens=100)
    expected = genai_prices.calc_price(
        usage, "sonar", provider_id="perplexity", genai_request_timestamp=WHEN
    )
    assert expected.model_price.requests_kcount
    assert cost(event("sonar", "perplexity")) == expected.total_price


def test_reasoning_may_have_a_rate_of_its_own():
    research = event("perplexity/sonar-deep-research", "openrouter", outputs={"reasoning": 60})
    assert cost(research) == Decimal("0.0025")  # 1,000 at 2, 40 at 8, 60 at 3


def test_a_fee_with_no_units_needs_no_rate():
    assert cost(event(inputs={"fee_code_execution": 0})) == cost(event()) > 0
