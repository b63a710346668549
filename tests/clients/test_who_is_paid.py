"""A call gets the price of the vendor that served it, or none."""

import re
from decimal import Decimal
from random import Random

import genai_prices
import httpx2
import openai
import pytest
from genai_prices.data_snapshot import get_snapshot
from rstr.xeger import Xeger

from agent_events import testing
from agent_events.clients import instrument
from agent_events.prices import cost
from agent_events.totals import summarize
from tests import wire
from tests.billing.test_prices import WHEN
from tests.clients.test_instrument import answering
from tests.samples import make_recorder

# These have protocols of their own, or are not found by an address of their own.
NOT_COMPATIBLE = {"aws", "cursor", "elevenlabs", "openai-decisions", "typesafe", "voyageai"}
URLS = {
    "azure": "https://lab.openai.azure.com",
    "cloudflare": "https://api.cloudflare.com/client/v4/accounts/7/ai",
    "databricks": "https://lab.cloud.databricks.com/serving-endpoints",
    "google": "https://generativelanguage.googleapis.com",
    "modal": "https://lab.modal.run",
    "moonshotai": "https://api.moonshot.ai",
}


def priced(model_id, adapter="openai", profile="gateway", rates=None, **fields):
    event = testing.usage_event(
        upstream_model_id=model_id,
        provider_adapter=adapter,
        provider_profile_id=profile,
        observed_at=WHEN,
        **{"input_tokens": 100_000, "output_tokens": 0} | fields,
    )
    return cost(event, rates)


def url_of(vendor):
    pattern = re.sub(r"\(\?:[^()]*\$\)$", "", vendor.api_pattern)  # less the guard at its end
    return URLS.get(vendor.id) or Xeger(Random(0)).xeger(pattern)


def test_every_model_of_every_compatible_vendor():
    """Each goes through an instrumented client, under a label that hides its host."""
    events, usage = [], {"prompt_tokens": 9000, "completion_tokens": 700}
    answer = answering(lambda _: httpx2.Response(200, json={"choices": [], "usage": usage}))
    client = instrument(answer, make_recorder(events.append), provider_profile_id="label")
    wrong, unpriced = [], []
    for vendor in (each for each in get_snapshot().providers if each.id not in NOT_COMPATIBLE):
        for model in vendor.models:
            client.post(f"{url_of(vendor)}/v1/chat/completions", json={"model": model.id})
            if (found := cost(events[-1].model_copy(update={"observed_at": WHEN}))) is None:
                unpriced.append(model.id)
                continue
            tokens = genai_prices.Usage(input_tokens=9000, output_tokens=700)
            right = model.calc_price(tokens, vendor, genai_request_timestamp=WHEN).total_price
            wrong += [(vendor.id, model.id)] if abs(found - right) > Decimal("1e-20") else []
    assert (wrong, len(events) > 2000) == ([], True)
    assert len(unpriced) / len(events) < 0.07, unpriced


@pytest.mark.parametrize(
    ("adapter", "profile", "price"),
    [
        ("openai", "api.groq.com", "0.015"),
        ("openai_compatible", "api.groq.com", "0.015"),
        ("groq", "api.together.xyz", "0.015"),
        ("openai", "api.groq.com.corp.example", None),
        ("openai", "localhost", None),
        ("hosted_vllm", "api.groq.com", None),
    ],
)
def test_an_open_model_needs_a_known_vendor(adapter, profile, price):
    assert priced("openai/gpt-oss-120b", adapter, profile) == (price and Decimal(price))


def test_an_adapter_that_names_a_cloud_and_a_protocol_means_the_cloud():
    assert priced("claude-sonnet-4-6", "anthropic_bedrock") == Decimal("0.33")
    assert priced("phi-4", "azure_openai") == priced("phi-4", "azure") > 0


def test_a_closed_model_takes_its_list_price_and_the_summary_counts_that():
    def call(model_id, profile):
        return testing.usage_event(
            upstream_model_id=model_id, provider_adapter="openai", provider_profile_id=profile
        )

    closed = ["gpt-4o", "text-embedding-3-small", "anthropic/claude-sonnet-4-6", "gemini-2.5-pro"]
    open_ = ["gpt-oss-20b", "gemma-3", "deepseek-r1:8b", "glm-4.7"]
    events = [call(name, "gateway") for name in closed + open_] + [call("o3", "eu.api.openai.com")]
    summary = summarize(events, cost=True)
    assert (summary.list_priced_calls, summary.overall.unpriced_calls) == (4, 4)
    assert summary.models_without_vendor == set(open_)


@pytest.mark.parametrize(
    ("adapter", "name", "same_as"),
    [
        ("anthropic", "claude-sonnet-4-5-20250929", "claude-sonnet-4-5"),
        ("anthropic", "claude-3-5-haiku-20241022", "claude-3-5-haiku-latest"),
        ("vertex_ai", "claude-sonnet-4-5@20250929", "claude-sonnet-4-5"),
        ("gemini", "gemini-2.5-pro-preview-05-06", "gemini-2.5-pro"),
        ("gemini", "gemini-2.0-flash-001", "gemini-2.0-flash"),
        ("openai", "gpt-5.2-20251211", "gpt-5.2"),
        ("openai", "ft:gpt-4o-2024-08-06:lab:mini:7", "ft:gpt-4o-2024-08-06"),
        ("bedrock", "eu.amazon.nova-lite-v1:0:300k", "amazon.nova-lite-v1:0"),
        ("anthropic", "claude-sonnet-4-5-mini", None),
        ("anthropic", "claude-opus-4-10", None),
        ("bedrock", "us.anthropic.claude-sonnet-4-6-turbo-v1:0", None),
        ("vertex_ai", "tiny-claude-sonnet-4-5", None),
        ("deepseek", "deepseek-r1-distill-llama-70b", None),
    ],
)
def test_a_date_or_a_version_matches_and_another_word_does_not(adapter, name, same_as):
    assert priced(name, adapter) == (same_as and priced(same_as, adapter))
    assert (priced(name, adapter) is None) == (same_as is None)


def test_bedrocks_region_prefix_survives_a_shorter_id_in_the_answer(model):
    def recorded(asked):
        answer = wire.message({}) | {"model": "claude-sonnet-4-6"}
        recorder = make_recorder().model(
            provider_profile_id="aws",
            provider_adapter="bedrock",
            model_alias="m",
            upstream_model_id=asked,
        )
        return recorder.record(answer).upstream_model_id

    private = "arn:aws:bedrock:eu-west-1:123456789012:application-inference-profile/x7"
    assert recorded("global.anthropic.claude-opus-4-6") == "global.anthropic.claude-sonnet-4-6"
    assert (recorded(private), priced(private, "bedrock")) == (private, None)
    older = priced("claude-sonnet-4-6", "bedrock", model_alias="global.anthropic.claude-sonnet-4-6")
    assert older == Decimal("0.3")


def instrumented(events, url, body, headers=None):
    answer = answering(lambda _: httpx2.Response(200, json=body, headers=headers))
    client = openai.OpenAI(api_key="unused", base_url=url, http_client=answer)
    return instrument(client, make_recorder(events.append))


def test_azure_names_the_model_in_a_header(events):
    body, served = wire.response({}) | {"model": "prod"}, {"x-ms-served-model": "gpt-5-mini"}
    instrumented(events, URLS["azure"], body, served).responses.create(model="prod", input="a")
    assert (events[0].model_alias, events[0].upstream_model_id) == ("prod", "gpt-5-mini")


def test_a_decision_has_the_price_of_that_api(events):
    usage = {"input_tokens": 100_000, "output_tokens": 900}
    body = {"answers": [], "model": "gpt-6-luna", "usage": usage}
    client = instrumented(events, "https://api.openai.com/v1", body)
    client.post("/decisions", body={"model": "gpt-6-luna"}, cast_to=object)
    assert cost(events[0]) == Decimal("0.01")  # its output is free


def test_a_twelve_hour_cache_write_needs_a_rate(model):
    writes = {"cache_write_tokens": 600, "cache_write_tokens_details": {"ttl_12h_tokens": 400}}
    usage = {"input_tokens": 1000, "output_tokens": 0, "input_tokens_details": writes}
    event = model.record({"object": "response", "model": "gpt-5", "usage": usage})
    rates = {"input_mtok": 1, "cache_write_mtok": 2}
    assert cost(event) is cost(event, {"gpt-5": rates}) is None
    assert cost(event, {"gpt-5": rates | {"cache_write_12h_mtok": 5}}) == Decimal("0.0028")


def test_your_rate_matches_the_model_and_then_the_alias():
    rates = {"large-1": {"input_mtok": 1}, "best": {"input_mtok": 2}, "lrage": {"input_mtok": 3}}
    assert priced("large-1", rates=rates, model_alias="best") == Decimal("0.1")
    assert priced("large-2", rates=rates, model_alias="best") == Decimal("0.2")
    events = [
        testing.usage_event(model_alias="best"),
        testing.unknown_usage_event(model_alias="large-1"),
    ]
    assert summarize(events, rates=rates).unused_rates == ["lrage"]


def test_a_call_exactly_at_a_threshold_pays_the_lower_rate():
    assert priced("claude-sonnet-4-5", input_tokens=200_000) == Decimal("0.6")


def test_your_cache_write_rate_stands_beside_one_for_an_hour():
    rates = {"m": {"input_mtok": 1, "cache_write_mtok": 2, "cache_write_1h_mtok": 5}}
    written = {"cache_creation": 100_000}
    assert priced("m", rates=rates, input_token_details=written) == Decimal("0.2")


def test_a_named_vendor_wins_over_the_host():
    model, other_host = "openai/gpt-oss-120b", "api.novita.ai"
    assert priced(model, profile=other_host) not in (None, priced(model, "groq"))
    assert priced(model, "groq", profile=other_host) == priced(model, "groq")
