"""An OpenAI client's own time, with and without `instrument`. No network hides the difference."""

import json

import httpx2
import openai

from agent_events.clients import instrument
from tests import wire
from tests.benchmarks.jobs import discard
from tests.samples import make_recorder

_CHAT = {"model": "large", "messages": [{"role": "user", "content": "Which book?"}]}
_LONG_CHAT = _CHAT | {"messages": [{"role": "user", "content": "Which of the books?\n" * 50_000}]}
_STREAM = _CHAT | {"stream": True, "stream_options": {"include_usage": True}}


def client_jobs():
    first, *rest = (
        f"data: {json.dumps(chunk)}\n\n".encode() for chunk in wire.chat_stream(_STREAM)
    )

    def answer(request):
        if b'"stream"' not in request.content[:1000]:
            return httpx2.Response(200, json=wire.chat(_CHAT))
        pieces = iter([first] * 97 + rest)
        return httpx2.Response(200, headers={"content-type": "text/event-stream"}, content=pieces)

    def client():
        http_client = httpx2.Client(transport=httpx2.MockTransport(answer))
        return openai.OpenAI(api_key="unused", http_client=http_client)

    clients = {"sdk": instrument(client(), make_recorder(discard)), "bare client": client()}
    creates = {name: each.chat.completions.create for name, each in clients.items()}
    return {
        "An instrumented call": {name: lambda f=f: f(**_CHAT) for name, f in creates.items()},
        "An instrumented call with a 1 MB prompt": {
            name: lambda f=f: f(**_LONG_CHAT) for name, f in creates.items()
        },
        "An instrumented stream of 100 chunks": {
            name: lambda f=f: list(f(**_STREAM)) for name, f in creates.items()
        },
    }
