"""Paid requests that are no ordinary model call, and calls that a framework does not report."""

import asyncio
from contextlib import suppress

import agents
import boto3
import openai
import pydantic_ai
import pytest
from google import genai
from langchain_core.embeddings import FakeEmbeddings
from langchain_openai import OpenAIEmbeddings
from pydantic_ai.models.openai import OpenAICompaction, OpenAIResponsesModel
from pydantic_ai.providers.openai import OpenAIProvider
from pydantic_ai.usage import RequestUsage

from agent_events import AgentRecorder
from agent_events.clients import instrument
from agent_events.clients.endpoints import endpoint_of
from agent_events.openai_agents import UsageProcessor
from agent_events.pydantic_ai import UsageCapability
from agent_events.runtime.marks import OPERATION, marked
from tests import wire
from tests.samples import make_recorder
from tests.server import as_json
from tests.wire import RIGHT, UNKNOWN, counts

COMPACTION = {
    "id": "cmp_7",
    "object": "response.compaction",
    "created_at": 1,
    "output": [{"type": "compaction", "id": "c", "encrypted_content": "-"}],
    "usage": wire.response({})["usage"] | {"input_tokens": 50_000, "total_tokens": 50_060},
}
COMPACTED = (50_000, 60, 500)


@pytest.fixture
def recorder(events):
    return make_recorder(events.append)


@pytest.fixture(params=["plain", "instrumented"])
def client(request, server, recorder):
    client = openai.AsyncOpenAI(**server.options)
    return instrument(client, recorder) if request.param == "instrumented" else client


@pytest.fixture
def librarian(client, recorder):
    agents.set_trace_processors([UsageProcessor(recorder)])
    yield agents.Agent("librarian", model=agents.OpenAIResponsesModel("large", client))
    agents.set_trace_processors([])


def run(agent, **options):
    return asyncio.run(agents.Runner.run(agent, "Which book?", **options))


def test_pydantic_ai_compaction(server, client, recorder, events):
    model = OpenAIResponsesModel("large", provider=OpenAIProvider(openai_client=client))
    capabilities = [UsageCapability(recorder), OpenAICompaction(message_count_threshold=1)]
    agent = pydantic_ai.Agent(model, capabilities=capabilities)

    async def talk():
        history = (await agent.run("Which book?")).all_messages()
        server.script.append(as_json(COMPACTION))
        await agent.run("And another?", message_history=history)

    asyncio.run(talk())
    assert [*map(counts, events)] == [RIGHT, COMPACTED, RIGHT]


class Scripted(pydantic_ai.models.Model):
    model_name, system = "large", "bedrock"

    def __init__(self, **answer):
        super().__init__()
        self.answer = {"usage": RequestUsage(input_tokens=9, output_tokens=2)} | answer

    async def request(self, *arguments):
        return pydantic_ai.ModelResponse([pydantic_ai.TextPart("Tehanu")], **self.answer)


@pytest.mark.parametrize(
    ("details", "settings", "key"),
    [
        ({"processing": "batch", "service_tier": "default"}, None, "tier_batch"),
        ({"traffic_type": "ON_DEMAND_PRIORITY"}, None, "tier_priority"),
        ({"inference_geo": "us"}, None, "tier_geo_us"),
        (None, {"bedrock_service_tier": {"type": "flex"}}, "tier_flex"),
    ],
)
def test_pydantic_ai_keeps_the_tier(recorder, events, details, settings, key):
    model = Scripted(provider_details=details)
    agent = pydantic_ai.Agent(model, capabilities=[UsageCapability(recorder)])
    asyncio.run(agent.run("Which book?", model_settings=settings))
    assert [event.input_token_details for event in events] == [{key: 9}]


def test_pydantic_ai_keeps_searches_and_an_advisor(recorder, events):
    advice = {"advisor_input_tokens": 40, "advisor_output_tokens": 4}
    usage = RequestUsage(input_tokens=9, output_tokens=2, web_searches=3, details=advice)
    agent = pydantic_ai.Agent(Scripted(usage=usage), capabilities=[UsageCapability(recorder)])
    asyncio.run(agent.run("Which book?"))
    found = [(event.input_tokens, event.input_token_details) for event in events]
    assert found == [(9, {"fee_web_search": 3}), (40, {})]


def test_openai_agents_compaction(server, client, librarian, events):
    server.script += [as_json(wire.response({})), as_json(COMPACTION)]
    session = agents.OpenAIResponsesCompactionSession(
        "s",
        agents.SQLiteSession("s"),
        client=client,
        model="gpt-4.1",
        should_trigger_compaction=lambda _: True,
    )
    run(librarian, session=session)
    assert [*map(counts, events)] == [RIGHT, COMPACTED]


CUT = {"status": "incomplete", "incomplete_details": {"reason": "max_output_tokens"}}


@pytest.mark.parametrize(
    ("answer", "settings"),
    [(CUT, {}), ({}, {"trace_include_sensitive_data": False}), ({}, {"tracing_disabled": True})],
    ids=["cut at its limit", "without sensitive data", "tracing off"],
)
def test_an_openai_agents_call_is_whole(server, librarian, events, answer, settings):
    server.script.append(as_json(wire.response({}) | {"service_tier": "flex"} | answer))
    with suppress(agents.ModelBehaviorError):
        run(librarian, run_config=agents.RunConfig(**settings))
    [event] = events
    assert (counts(event), event.input_token_details["tier_flex"]) == (RIGHT, 700)
    names = (event.model_alias, event.upstream_model_id, event.provider_profile_id)
    assert names == ("large", wire.MODEL_ID, "127.0.0.1")


def test_openai_agents_steps_are_the_same_with_tracing_off(librarian, recorder, events):
    def outline(is_off):
        steps = []
        agent = AgentRecorder(agent_id="app", sink=steps.append)
        agents.set_trace_processors([UsageProcessor(recorder, agent=agent)])
        run(librarian, run_config=agents.RunConfig(tracing_disabled=is_off))
        ids = [step.event_id for step in steps]
        return [(s.event_type, s.parent_event_id and ids.index(s.parent_event_id)) for s in steps]

    assert outline(True) == outline(False) != []


def test_a_client_of_openai_agents_is_not_recorded_after_the_run(server, recorder, events):
    client = openai.AsyncOpenAI(**server.options)
    agents.set_trace_processors([UsageProcessor(recorder)])

    async def ask():
        agent = agents.Agent("librarian", model=agents.OpenAIResponsesModel("large", client))
        await agents.Runner.run(agent, "Which book?")
        await client.responses.create(model="large", input="And another?")

    asyncio.run(ask())
    agents.set_trace_processors([])
    assert len(events) == 1


def test_langchain_embeddings(server, recorder, events):
    model = OpenAIEmbeddings(model="small", check_embedding_ctx_length=False, **server.options)
    instrument(model, recorder).embed_query("Tehanu")
    asyncio.run(model.aembed_query("Tehanu"))
    assert [event.input_tokens for event in events] == [700, 700]
    with pytest.raises(TypeError, match="holds no client"):
        instrument(FakeEmbeddings(size=2), recorder)


def test_a_job_is_unknown_whatever_its_answer_says(server, recorder, events, warnings):
    client = instrument(openai.OpenAI(**server.options), recorder)
    server.script += [
        as_json({"id": "b", "usage": {"prompt_tokens": 1, "completion_tokens": 1}})
    ] * 2
    client.batches.create(completion_window="24h", endpoint="/v1/responses", input_file_id="f")
    client.batches.cancel("b")
    assert [(counts(e), marked(e, OPERATION)) for e in events] == [(UNKNOWN, "batch")]
    assert warnings() == []


@pytest.mark.parametrize(
    ("path", "operation"),
    [
        ("/v1/messages/batches", "batch"),
        ("/v1beta/models/gemini-3-pro:batchGenerateContent", "batch"),
        ("/v1/fine_tuning/jobs", "fine_tuning"),
        ("/v1/videos", "video"),
        ("/v1/threads/t/runs", "run"),
        ("/v2/rerank", "rerank"),
        ("/v1/vector_stores/v/file_batches", None),
        ("/v1/fine_tuning/jobs/j/cancel", None),
        ("/v1/moderations", None),
    ],
)
def test_which_other_paths_are_paid(path, operation):
    endpoint = endpoint_of(path, "openai")
    assert (endpoint and endpoint.protocol and endpoint.operation) == operation


def test_a_bedrock_job(server, recorder, events):
    keys = {"aws_access_key_id": "unused", "aws_secret_access_key": "unused"}
    client = boto3.client("bedrock-runtime", "eu-west-1", endpoint_url=server.url, **keys)
    server.script.append(as_json({"invocationArn": "arn:job"}))
    output = {"s3OutputDataConfig": {"s3Uri": "s3://films"}}
    instrument(client, recorder).start_async_invoke(
        modelId="reel", modelInput={}, outputDataConfig=output
    )
    assert [*map(counts, events)] == [UNKNOWN]


def test_a_websocket_session_is_an_unknown_call(server, recorder, events):
    """Each `connect` only prepares its connection, so none is opened here."""
    google = genai.Client(api_key="unused", http_options={"base_url": server.url})
    instrument(openai.OpenAI(**server.options), recorder).realtime.connect(model="voice")
    instrument(google, recorder).aio.live.connect(model="live")
    openai.OpenAI(**server.options).realtime.connect(model="not instrumented")
    assert [(e.model_alias, counts(e)) for e in events] == [("voice", UNKNOWN), ("live", UNKNOWN)]


def test_an_adapter_raises_if_what_it_wraps_is_gone(recorder, monkeypatch):
    monkeypatch.delattr(openai.resources.responses.AsyncResponses, "compact")
    with pytest.raises(RuntimeError, match="AsyncResponses lacks compact"):
        UsageProcessor(recorder)
