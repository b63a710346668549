"""Record an agent run to a log, then check it, total it and draw it. Needs no key or network."""

import tempfile
from contextlib import suppress
from pathlib import Path

import httpx2
import openai

from agent_events import (
    AgentRecorder,
    JsonlSink,
    ReasoningInfo,
    UsageRecorder,
    dumps,
    read_events,
    usage_context,
)
from agent_events.cli import main as command_line
from agent_events.clients import instrument

ANTHROPIC_STREAM = [
    {
        "type": "message_start",
        "message": {
            "id": "msg_1",
            "model": "claude-sonnet-5-5",
            "usage": {"input_tokens": 400, "cache_read_input_tokens": 800, "output_tokens": 1},
        },
    },
    {"type": "content_block_delta", "delta": {"text": "Search first."}},
    {
        "type": "message_delta",
        "delta": {"stop_reason": "end_turn"},
        "usage": {"output_tokens": 340},
    },
    {"type": "message_stop"},
]
OPENAI_RESPONSE = {
    "object": "chat.completion",
    "id": "chatcmpl-1",
    "model": "gpt-6.1-terra",
    "usage": {
        "prompt_tokens": 520,
        "completion_tokens": 180,
        "total_tokens": 700,
        "completion_tokens_details": {"reasoning_tokens": 128},
    },
}


def offline_openai() -> openai.OpenAI:
    transport = httpx2.MockTransport(lambda _: httpx2.Response(200, json=OPENAI_RESPONSE))
    return openai.OpenAI(api_key="none", http_client=httpx2.Client(transport=transport))


def record_a_run(log: Path) -> None:
    with JsonlSink(log) as sink:
        recorder = UsageRecorder(deployment_id="lab", workspace_id="ws-1", scope="main", sink=sink)
        sonnet = recorder.model(
            provider_profile_id="anthropic-prod",
            provider_adapter="anthropic",
            model_alias="sonnet",
            upstream_model_id="claude-sonnet-5-5",
        )
        # One line records a client. This one answers by itself, so that it needs no key.
        client = instrument(offline_openai(), recorder)
        agent = AgentRecorder(agent_id="planner", session_id="s-1", sink=sink)

        with agent.task("Survey the literature"):
            with agent.llm(sonnet) as llm:
                for chunk in ANTHROPIC_STREAM:
                    llm.observe(chunk)
            with agent.tool("search", arguments={"query": "tidal locking"}) as tool:
                tool.set_result(["paper-1", "paper-2"])
            with suppress(TimeoutError), agent.tool("fetch", arguments={"id": "paper-2"}):
                raise TimeoutError("no answer in 30 s")
            agent.emit("REASONING_STEP", reasoning_info=ReasoningInfo(analysis="One will do"))
            with usage_context(scope="summarizer"):
                client.chat.completions.create(model="gpt-6.1-terra", messages=[])
            with suppress(ConnectionError), agent.llm(sonnet) as llm:
                llm.observe(ANTHROPIC_STREAM[0])
                raise ConnectionError("the stream broke")


with tempfile.TemporaryDirectory() as folder:
    log = Path(folder, "events.jsonl")
    record_a_run(log)
    print("The first events of the log:\n")
    for event in list(read_events(log))[:3]:
        print(dumps(event).decode(), end="\n\n")
    for command, *options in (
        ["validate"],
        ["summary", "--by", "model_alias", "--cost"],
        ["trace"],
    ):
        print("$ agent-events", command, log.name, *options)
        if status := command_line([command, str(log), *options]):
            raise SystemExit(status)
        print()
