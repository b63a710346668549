"""A cost is the call's whole cost, or the call is unpriced."""

from decimal import Decimal

import pytest

from agent_events import dumps, loads
from agent_events.prices import cost
from agent_events.totals import summarize
from tests.samples import make_recorder

SONNET = "claude-sonnet-4-6"  # 3 USD for a million tokens in, and 15 out
FLAT = {"input_mtok": 2, "output_mtok": 10}


def claude(**usage):
    counts = {"input_tokens": 1000, "output_tokens": 100}
    return {"type": "message", "model": SONNET, "stop_reason": "end_turn", "usage": counts | usage}


def routed(**usage):
    counts = {"prompt_tokens": 1000, "completion_tokens": 100}
    return {"object": "chat.completion", "model": "acme/large", "usage": counts | usage}


def costs(answer, vendor="anthropic", name=SONNET, rates=None):
    events = []
    model = make_recorder(events.append).model(
        provider_profile_id="main",
        provider_adapter=vendor,
        model_alias=name,
        upstream_model_id=name,
    )
    model.record(answer)
    found = [cost(loads(dumps(event)), rates) for event in events]
    return [None if each is None else f"{each.normalize():f}" for each in found]


ADVICE = {"type": "advisor_message", "model": "claude-opus-4-5"}
ADVICE |= {"input_tokens": 2000, "output_tokens": 200}
BILLED = {"tokens": {"input_tokens": 900, "output_tokens": 14}}
BILLED |= {"billed_units": {"input_tokens": 100, "output_tokens": 10}}
PAGES = {"model": "mistral-ocr-2505", "pages": [], "usage_info": {"pages_processed": 30}}


@pytest.mark.parametrize(
    ("arguments", "expected"),
    [
        ((claude(server_tool_use={"web_search_requests": 3}),), ["0.0345"]),
        ((claude(server_tool_use={"code_execution_requests": 1}),), [None]),
        ((claude(inference_geo="global"),), ["0.0045"]),
        ((claude(inference_geo="us"),), [None]),
        ((claude(iterations=[ADVICE]),), ["0.0045", "0.015"]),
        (
            ({"finish_reason": "COMPLETE", "usage": BILLED}, "cohere", "command-a-03-2025"),
            ["0.00035"],
        ),
        ((PAGES, "mistral", "mistral-ocr-2505"), ["0.03"]),
        ((routed(cost=0.0123), "openrouter"), ["0.0123"]),
        ((routed(cost=0.0123) | {"model": "openai/gpt-5"}, "openrouter"), ["0.0123"]),
        ((routed(cost=0.0123, is_byok=True), "openrouter"), [None]),
        ((routed(cost=0.0123), "groq"), [None]),
    ],
)
def test_the_list_price(arguments, expected):
    assert costs(*arguments) == expected


@pytest.mark.parametrize(
    ("usage", "key", "addition", "expected"),
    [
        ({"cache_read_input_tokens": 1000}, "cache_read_mtok", {"cache_read_mtok": 1}, "0.004"),
        (
            {"service_tier": "batch"},
            "tiers.batch",
            {"tiers": {"batch": {"input_mtok": 1, "output_mtok": 5}}},
            "0.0015",
        ),
        (
            {"server_tool_use": {"web_search_requests": 2}},
            "fees.web_search",
            {"fees": {"web_search": 0.005}},
            "0.013",
        ),
    ],
)
def test_an_own_rate_names_the_key_that_it_lacks(model, usage, key, addition, expected):
    event = model.record(claude(**usage))
    bill = summarize([event], cost=True, rates={SONNET: FLAT})
    assert (bill.overall.unpriced_calls, key in str(bill.missing_rates)) == (1, True)
    assert cost(event, {SONNET: FLAT | addition}) == Decimal(expected)


def test_a_model_in_no_list_keeps_its_flat_rate():
    answer = claude(cache_read_input_tokens=1000, service_tier="batch") | {"model": "house"}
    assert costs(answer, name="house", rates={"house": FLAT}) == ["0.005"]


def test_an_advisor_does_not_take_the_rate_of_the_main_model():
    assert costs(claude(iterations=[ADVICE]), rates={SONNET: FLAT}) == ["0.003", "0.015"]
