"""What the providers send. Every response stands for 700 tokens in (500 cached) and 60 out."""

MODEL_ID = "acme-large-2026-03"

_CHAT = {"id": "chatcmpl-7", "created": 1, "model": MODEL_ID}
_CHAT_USAGE = {
    "prompt_tokens": 700,
    "completion_tokens": 60,
    "total_tokens": 760,
    "prompt_tokens_details": {"cached_tokens": 500},
    "completion_tokens_details": {"reasoning_tokens": 25},
}
_TOOL_CALL = {"id": "t1", "type": "function", "function": {"name": "shelf", "arguments": "{}"}}


def chat(request):
    message = {"role": "assistant", "content": "Tehanu"}
    if request.get("tools") and request["messages"][-1]["role"] != "tool":
        message = {"role": "assistant", "content": None, "tool_calls": [_TOOL_CALL]}
    reason = "length" if request["model"] == "too-long" else "stop"
    choices = [
        {"index": n, "message": message, "finish_reason": reason}
        for n in range(request.get("n", 1))
    ]
    usage = {"null-counts": dict.fromkeys(_CHAT_USAGE), "no-usage": None}
    usage = usage.get(request["model"], _CHAT_USAGE)
    return {**_CHAT, "object": "chat.completion", "choices": choices, "usage": usage}


def chat_stream(request):
    def chunk(delta, reason, output_so_far):
        choice = {"index": 0, "delta": delta, "finish_reason": reason}
        totals = _CHAT_USAGE | {
            "completion_tokens": output_so_far,
            "total_tokens": 700 + output_so_far,
        }
        usage = totals if request["model"].startswith("running-totals") else None
        return {**_CHAT, "object": "chat.completion.chunk", "choices": [choice], "usage": usage}

    yield chunk({"role": "assistant", "content": "Te"}, None, 30)
    yield chunk({"content": "hanu"}, None, 50)
    yield chunk({}, "stop", 60)
    if request.get("stream_options", {}).get("include_usage"):
        yield {**_CHAT, "object": "chat.completion.chunk", "choices": [], "usage": _CHAT_USAGE}


_TEXT = {"type": "output_text", "text": "Tehanu", "annotations": []}
_ITEM = {"type": "message", "id": "m1", "role": "assistant", "status": "completed"}


def response(request):
    asked = request.get("model", "")
    return {
        "object": "response",
        "id": "resp_7",
        "created_at": 1,
        "model": asked if asked.startswith("gpt-") else MODEL_ID,  # the manual's call has a price
        "status": "completed",
        "output": [_ITEM | {"content": [_TEXT]}],
        "usage": {
            "input_tokens": 700,
            "output_tokens": 60,
            "total_tokens": 760,
            "input_tokens_details": {"cached_tokens": 500},
            "output_tokens_details": {"reasoning_tokens": 25},
        },
    }


def response_stream(request):
    started = response(request) | {"status": "in_progress", "output": [], "usage": None}
    place = {"item_id": "m1", "output_index": 0, "content_index": 0}
    yield {"type": "response.created", "response": started}
    yield {"type": "response.output_item.added", "output_index": 0, "item": _ITEM | {"content": []}}
    yield {"type": "response.content_part.added", **place, "part": _TEXT | {"text": ""}}
    yield {"type": "response.output_text.delta", **place, "delta": "Tehanu", "logprobs": []}
    yield {"type": "response.completed", "response": response(request)}


def message(request):
    return {
        "type": "message",
        "id": "msg_7",
        "role": "assistant",
        "model": MODEL_ID,
        "content": [{"type": "text", "text": "Tehanu"}],
        "stop_reason": "end_turn",
        "usage": {
            "input_tokens": 160,
            "cache_read_input_tokens": 500,
            "cache_creation_input_tokens": 40,
            "cache_creation": {"ephemeral_5m_input_tokens": 40, "ephemeral_1h_input_tokens": 0},
            "output_tokens": 60,
        },
    }


def message_stream(request):
    usage = message(request)["usage"]
    started = {"content": [], "stop_reason": None, "usage": usage | {"output_tokens": 1}}
    closing = {"output_tokens": 60} if request["model"] == "output-only" else usage
    yield {"type": "message_start", "message": message(request) | started}
    yield {"type": "content_block_start", "index": 0, "content_block": {"type": "text", "text": ""}}
    yield {"type": "content_block_delta", "index": 0, "delta": {"type": "text_delta", "text": "Te"}}
    yield {"type": "content_block_stop", "index": 0}
    yield {"type": "message_delta", "delta": {"stop_reason": "end_turn"}, "usage": closing}
    yield {"type": "message_stop"}


def gemini(request):
    usage = {"promptTokenCount": 700, "candidatesTokenCount": 60, "cachedContentTokenCount": 500}
    candidate = {
        "content": {"role": "model", "parts": [{"text": "Tehanu"}]},
        "finishReason": "STOP",
    }
    return {"candidates": [candidate], "modelVersion": MODEL_ID, "usageMetadata": usage}


def gemini_stream(request):
    yield {"candidates": [{"content": {"role": "model", "parts": [{"text": ""}]}}]}
    yield gemini(request)


def embeddings(request):
    data = [{"object": "embedding", "index": 0, "embedding": [0.5]}]
    usage = {"prompt_tokens": 700, "total_tokens": 700}
    return {"object": "list", "model": MODEL_ID, "data": data, "usage": usage}


def counts(event):
    return event.input_tokens, event.output_tokens, event.input_token_details.get("cache_read")


RIGHT, UNKNOWN = (700, 60, 500), (None, None, None)
