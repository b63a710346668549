"""The timed jobs. Each maps contestants to functions, the SDK first."""

import io
import json
from contextlib import redirect_stderr, redirect_stdout
from functools import partial
from uuid import uuid4

import msgspec
from langchain_core.language_models import FakeMessagesListChatModel
from langchain_core.messages import AIMessage
from langchain_core.outputs import ChatGeneration, LLMResult
from opentelemetry.sdk.trace import TracerProvider

from agent_events import AgentRecorder, ConfirmedUsageEvent, JsonlSink, dumps, loads
from agent_events.cli import main
from agent_events.langchain import UsageCallbackHandler
from agent_events.runtime.recording import clock
from tests.benchmarks.peers import msgspec_usage_struct
from tests.samples import AGENT, COUNTS, MODEL, USAGE, make_model, make_recorder

STOCK = "tuned stock"
LOADING = f"{STOCK}, only loading"
LOG_EVENTS = 5000
PRICED_MODEL = "claude-sonnet-4-5"

_BOUND_FIELDS = ("thread_id", "workspace_dir", "scope", "source_agent")
_FURTHER_FIELDS = ("parent_run_id", "turn_id", "started_at")
PLAIN_USAGE = USAGE | dict.fromkeys(_FURTHER_FIELDS)
_RESPONSE = {
    "type": "message",
    "id": "msg_1",
    "model": "acme-large",
    "usage": {"input_tokens": 1100, "cache_read_input_tokens": 3000, "output_tokens": 275},
}
_CHUNK = {
    "object": "chat.completion.chunk",
    "id": "chatcmpl-1",
    "model": "acme-large",
    "choices": [{"index": 0, "delta": {"content": "word"}, "finish_reason": None}],
    "usage": None,
}
_TOOL = AGENT["data"]["toolInfo"]
_BOOKS = [
    {"shelf": number, "title": f"Volume {number}", "rating": number / 3, "genres": ["sea", "myth"]}
    for number in range(20)
]


def emit_job(stock, document):
    """Each contestant returns the JSON of this event, with the SDK's own id and clock."""
    fields = dict(loads(json.dumps(document)))
    struct, encode = msgspec_usage_struct(), msgspec.json.Encoder().encode
    model = make_recorder().model(**MODEL, **{name: fields[name] for name in _BOUND_FIELDS})
    own = COUNTS | {n: fields[n] for n in ("provider_request_id", *_FURTHER_FIELDS) if fields[n]}
    fields |= COUNTS  # plain dicts, as an application has them

    return {
        "sdk": lambda: dumps(model.confirmed(**own)),
        STOCK: lambda: stock(**_new_call(fields, clock.now())).model_dump_json(),
        "msgspec": lambda: encode(msgspec.convert(_new_call(fields, clock.now()), struct)),
        "unchecked dict, json.dumps": lambda: json.dumps(
            _new_call(document, clock.now().isoformat())
        ),
    }


def usage_jobs(stock):
    line, decode = json.dumps(USAGE).encode(), msgspec.json.Decoder(msgspec_usage_struct()).decode
    fields = dict(loads(line)) | COUNTS
    return {
        "Emit a usage event with a recorder": emit_job(stock, PLAIN_USAGE),
        "Emit one with three more fields": emit_job(stock, USAGE),
        "Construct a usage event": {
            "sdk": lambda: ConfirmedUsageEvent(**fields),
            STOCK: lambda: stock(**fields),
        },
        "Dump a usage event": {
            "sdk": partial(dumps, loads(line)),
            STOCK: stock.model_validate_json(line).model_dump_json,
            "msgspec": partial(msgspec.json.Encoder().encode, decode(line)),
        },
        "Load a usage event": _load_job(stock, USAGE) | {"msgspec": partial(decode, line)},
    }


def agent_jobs(stock):
    line = json.dumps(AGENT)
    with_books = AGENT | {"data": {"toolInfo": _TOOL | {"result": {"books": _BOOKS}}}}
    recorder, tracer = AgentRecorder(agent_id="cataloguer"), TracerProvider().get_tracer("bench")

    def tool_span():
        with recorder.tool("find_books", arguments=_TOOL["arguments"]) as span:
            span.set_result(_TOOL["result"])

    def otel_span():
        given = {"name": "find_books", "arguments": json.dumps(_TOOL["arguments"])}
        with tracer.start_as_current_span("tool", attributes=given) as span:
            span.set_attribute("result", json.dumps(_TOOL["result"]))

    return {
        "Dump an agent event": {
            "sdk": partial(dumps, loads(line)),
            STOCK: partial(stock.model_validate_json(line).model_dump_json, exclude_unset=True),
        },
        "Load an agent event": _load_job(stock, AGENT),
        "Load one with a 20-record result": _load_job(stock, with_books),
        "Tool span, two events": {"sdk": tool_span, "OpenTelemetry span": otel_span},
    }


def recording_jobs(stock, folder, cleanup):
    model, event = make_model(), loads(json.dumps(USAGE))
    fields = dict(event) | COUNTS
    call = cleanup.enter_context(model.call())
    last_chunk = _CHUNK | {"choices": [], "usage": {"prompt_tokens": 1, "completion_tokens": 1}}
    cleanup.callback(call.observe, last_chunk)
    sink = cleanup.enter_context(JsonlSink(folder / "sink.jsonl"))
    plain_file = cleanup.enter_context((folder / "plain.jsonl").open("ab", buffering=0))

    return {
        "record(response)": {
            "sdk": partial(model.record, _RESPONSE),
            f"{STOCK}, counts given": lambda: stock(**_new_call(fields, clock.now())),
        },
        "Observe a streamed chunk": {
            "sdk": partial(call.observe, _CHUNK),
            "json.loads of the chunk": partial(json.loads, json.dumps(_CHUNK)),
        },
        "LangChain handler, one call": _langchain_job(),
        "Append to a file": {
            "sdk": partial(sink, event),
            "json.dumps, unlocked write": lambda: plain_file.write(
                json.dumps(USAGE).encode() + b"\n"
            ),
        },
    }


def log_jobs(stock, folder):
    """Each function goes through a log of LOG_EVENTS events."""
    log = folder / "timed.jsonl"
    with JsonlSink(log) as sink:
        model = make_model(sink)
        for number in range(LOG_EVENTS):
            own = {"provider_request_id": f"req_{number}", "turn_id": str(number % 5)}
            counts = COUNTS | {"input_tokens": COUNTS["input_tokens"] + number}
            model.confirmed(**counts, **own, upstream_model_id=PRICED_MODEL)

    def command(*arguments):
        with redirect_stdout(io.StringIO()), redirect_stderr(io.StringIO()):
            assert main([*arguments, str(log)]) == 0

    def load_with_stock():
        with log.open("rb") as lines:
            for line in lines:
                stock.model_validate_json(line)

    peer = {LOADING: load_with_stock}
    summary = partial(command, "summary", "--by", "turn_id")
    return {
        "validate, each event": {"sdk": partial(command, "validate"), **peer},
        "summary, each event": {"sdk": summary, **peer},
        "summary --cost, each event": {"sdk": partial(summary, "--cost"), **peer},
    }


def discard(event):
    """A sink that costs nothing."""


def _new_call(template, now):
    call_id = clock.new_id()
    ids = {"model_call_id": call_id, "event_id": f"eu-1:{call_id}"}
    return {**template, **ids, "observed_at": now, "completed_at": now}


def _load_job(stock, document):
    line = json.dumps(document).encode()
    return {"sdk": partial(loads, line), STOCK: partial(stock.model_validate_json, line)}


def _langchain_job():
    counts = {"input_tokens": 4100, "output_tokens": 275, "total_tokens": 4375}
    reply = AIMessage("Tehanu", usage_metadata=counts, response_metadata={"model_name": "acme"})
    result = LLMResult(generations=[[ChatGeneration(message=reply)]])
    handler, parent_id = UsageCallbackHandler(make_recorder(discard)), uuid4()
    metadata = {"ls_provider": "anthropic", "ls_model_name": "acme", "thread_id": "thread-42"}

    def handle():
        run_id = uuid4()
        handler.on_chat_model_start(
            {}, [], run_id=run_id, parent_run_id=parent_id, metadata=metadata
        )
        handler.on_llm_end(result, run_id=run_id)

    fake = FakeMessagesListChatModel(responses=[reply])
    return {"sdk": handle, "invoke of a fake model": partial(fake.invoke, "Which book?")}
