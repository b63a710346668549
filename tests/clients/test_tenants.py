"""Which tenant an instrumented client bills, when clients are copied or share a connection pool."""

import copy
import gc
import weakref
from contextlib import suppress

import anthropic
import httpx
import httpx2
import openai
import pytest
from google import genai

from agent_events import flush
from agent_events.clients import instrument
from tests.clients.test_instrument import CHAT, CLAUDE, GEMINI, STREAM
from tests.samples import make_recorder
from tests.wire import UNKNOWN, counts


@pytest.fixture
def recorder(events):
    return make_recorder(events.append)


def ask(client):
    if isinstance(client, genai.Client):
        return client.models.generate_content(**GEMINI)
    if isinstance(client, anthropic.Anthropic):
        return client.messages.create(**CLAUDE)
    return client.chat.completions.create(**CHAT)


def tenants(events):
    return [event.workspace_id for event in events]


@pytest.mark.parametrize("cls", [openai.OpenAI, anthropic.Anthropic])
def test_a_binding_follows_later_copies_and_no_earlier_one(server, recorder, events, warnings, cls):
    base = instrument(cls(**server.options), recorder)
    north = instrument(base.with_options(), recorder, workspace_id="north")
    norths_copy = north.copy(timeout=9)
    south = instrument(base.with_options(), recorder, workspace_id="south")
    instrument(north, recorder, workspace_id="east")
    for client in (base, north, norths_copy, copy.copy(south)):
        ask(client)
    assert (tenants(events), warnings()) == (["library", "east", "north", "south"], [])


@pytest.mark.parametrize("cls", [openai.OpenAI, anthropic.Anthropic])
def test_a_copy_with_its_own_pool_is_recorded_like_its_original(server, recorder, events, cls):
    plain = cls(**server.options)
    north = instrument(plain.with_options(), recorder, workspace_id="north")
    for client in (north, plain):
        ask(client.with_options(http_client=httpx2.Client()))
        ask(client.copy(http_client=httpx2.Client()).with_options(timeout=9))
    assert tenants(events) == ["north", "north"]


def test_gemini_clients_that_share_a_pool_keep_their_tenants(server, recorder, events, warnings):
    options = {"base_url": server.url, "httpx_client": httpx.Client()}
    clients = [
        instrument(
            genai.Client(api_key="unused", http_options=options), recorder, workspace_id=name
        )
        for name in ("north", "south")
    ]
    for client in clients:
        ask(client)
    assert (tenants(events), warnings()) == (["north", "south"], [])


def test_a_client_that_only_shares_the_pool_is_not_recorded(server, recorder, events):
    sharer = openai.OpenAI(**server.options)
    instrument(sharer.with_options(), recorder, workspace_id="north")
    ask(sharer)
    assert events == []


def test_a_dropped_copy_is_not_kept_alive_and_does_not_close_the_pool(server, recorder, events):
    base = instrument(openai.OpenAI(**server.options), recorder)
    for_one_request = instrument(base.with_options(), recorder, workspace_id="north")
    ask(for_one_request)
    watched = weakref.ref(for_one_request)
    del for_one_request
    gc.collect()
    ask(base)
    assert (watched(), tenants(events)) == (None, ["north", "library"])


def test_flush_ends_an_open_stream_once(server, recorder, events):
    stream = instrument(openai.OpenAI(**server.options), recorder).chat.completions.create(**STREAM)
    flush()
    list(stream)
    assert [counts(event) for event in events] == [UNKNOWN]


@pytest.mark.parametrize("cls", [openai.OpenAI, anthropic.Anthropic])
def test_an_on_error_that_raises_buys_no_retry(server, warnings, cls):
    def fail(*arguments):
        raise httpx2.ConnectError("the collector is down")

    client = instrument(
        cls(**server.options | {"max_retries": 2}), make_recorder(fail, on_error=fail)
    )
    with suppress(Exception):
        ask(client)
    [warning] = warnings()
    assert (len(server.requests), '"input_tokens":700' in warning) == (1, True)
