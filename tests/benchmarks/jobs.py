"""The timed jobs. Each maps contestants to functions, the SDK first."""

import json
from datetime import UTC, datetime
from uuid import uuid4

import msgspec
from opentelemetry.sdk.trace import TracerProvider

from agent_events import AgentRecorder, JsonlSink, dumps, loads
from tests.benchmarks.peers import msgspec_usage_struct, stock_model
from tests.samples import AGENT, COUNTS, USAGE, make_model

RESPONSE = {
    "type": "message",
    "id": "msg_1",
    "model": "acme-large",
    "usage": {"input_tokens": 1100, "cache_read_input_tokens": 3000, "output_tokens": 275},
}
CHUNK = {
    "object": "chat.completion.chunk",
    "id": "chatcmpl-1",
    "model": "acme-large",
    "choices": [{"index": 0, "delta": {"content": "word"}, "finish_reason": None}],
    "usage": None,
}


def new_document(now):
    call_id = str(uuid4())
    ids = {"model_call_id": call_id, "event_id": f"eu-1:{call_id}"}
    return {**USAGE, **ids, "started_at": None, "observed_at": now, "completed_at": now}


def timed_jobs(folder, cleanup):
    stock_usage, stock_agent = stock_model("usage", folder), stock_model("agent", folder)
    struct = msgspec_usage_struct()
    encode, decode = msgspec.json.Encoder().encode, msgspec.json.Decoder(struct).decode
    usage_text, agent_text = json.dumps(USAGE).encode(), json.dumps(AGENT).encode()
    usage, agent, usage_struct = loads(usage_text), loads(agent_text), decode(usage_text)
    usage_stock = stock_usage.model_validate_json(usage_text)
    agent_stock = stock_agent.model_validate_json(agent_text)

    model, recorder = make_model(), AgentRecorder(agent_id="cataloguer")
    per_call = COUNTS | {"provider_request_id": USAGE["provider_request_id"]}
    call = model.call()
    cleanup.enter_context(call)
    cleanup.callback(
        call.observe, CHUNK | {"choices": [], "usage": {"prompt_tokens": 1, "completion_tokens": 1}}
    )
    chunk_text = json.dumps(CHUNK)
    sink = cleanup.enter_context(JsonlSink(folder / "sink.jsonl"))
    plain_file = cleanup.enter_context((folder / "plain.jsonl").open("ab", buffering=0))

    tracer = TracerProvider().get_tracer("benchmark")
    attributes = {key: value for key, value in USAGE.items() if isinstance(value, str | int)}
    tool = AGENT["data"]["toolInfo"]

    def tool_span():
        with recorder.tool("find_books", arguments=tool["arguments"]) as span:
            span.set_result(tool["result"])

    def otel_tool_span():
        given = {"name": "find_books", "arguments": json.dumps(tool["arguments"])}
        with tracer.start_as_current_span("tool", attributes=given) as span:
            span.set_attribute("result", json.dumps(tool["result"]))

    return {
        "Emit a usage event": {
            "sdk": lambda: dumps(model.confirmed(**per_call)),
            "stock": lambda: stock_usage(**new_document(datetime.now(UTC))).model_dump_json(),
            "unchecked dict, json.dumps": lambda: json.dumps(
                new_document(datetime.now(UTC).isoformat())
            ),
            "msgspec": lambda: encode(msgspec.convert(new_document(datetime.now(UTC)), struct)),
            "OpenTelemetry span": lambda: tracer.start_span("chat", attributes=attributes).end(),
        },
        "Dump a usage event": {
            "sdk": lambda: dumps(usage),
            "stock": lambda: usage_stock.model_dump_json(),
            "msgspec": lambda: encode(usage_struct),
        },
        "Load a usage event": {
            "sdk": lambda: loads(usage_text),
            "stock": lambda: stock_usage.model_validate_json(usage_text),
            "msgspec": lambda: decode(usage_text),
        },
        "Dump an agent event": {
            "sdk": lambda: dumps(agent),
            "stock": lambda: agent_stock.model_dump_json(exclude_unset=True),
        },
        "Load an agent event": {
            "sdk": lambda: loads(agent_text),
            "stock": lambda: stock_agent.model_validate_json(agent_text),
        },
        "record(response)": {
            "sdk": lambda: model.record(RESPONSE),
            "stock, counts given": lambda: stock_usage(**new_document(datetime.now(UTC))),
        },
        "Observe a streamed chunk": {
            "sdk": lambda: call.observe(CHUNK),
            "json.loads of the chunk": lambda: json.loads(chunk_text),
        },
        "Tool span, two events": {"sdk": tool_span, "OpenTelemetry span": otel_tool_span},
        "Append to a file": {
            "sdk": lambda: sink(usage),
            "json.dumps, unlocked write": lambda: plain_file.write(
                json.dumps(USAGE).encode() + b"\n"
            ),
        },
    }
