"""A loopback server in the providers' formats. The requested model's name picks its mischief."""

import gzip
import json
import re
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from itertools import islice, repeat

import pytest

from tests import wire

ROUTES = {
    "completions": (wire.chat, wire.chat_stream),
    "responses": (wire.response, wire.response_stream),
    "messages": (wire.message, wire.message_stream),
    "count_tokens": (lambda _: {"input_tokens": 700}, None),
    "generateContent": (wire.gemini, None),
    "streamGenerateContent": (None, wire.gemini_stream),
    "embeddings": (wire.embeddings, None),
}


class Provider(BaseHTTPRequestHandler):
    def do_POST(self):
        body = self.rfile.read(int(self.headers["content-length"]))
        self.server.requests.append(body)
        if self.server.script:
            return self.answer(*self.server.script.pop(0))
        if self.path.endswith(("/logs", "/traces")):
            return self.answer(200, "application/x-protobuf", [])
        request = json.loads(body)
        *_, last_but_one, last = re.split("[/:]", self.path.partition("?")[0])
        request = {"model": last_but_one, "stream": last.startswith("stream")} | request
        whole, stream = ROUTES[last]
        if request["model"] == "fails":
            self.answer(500, "application/json", ['{"error": {"message": "overloaded"}}'])
        elif request.get("stream"):
            is_cut = request["model"].endswith(("hangs", "cut"))
            chunks = islice(stream(request), 2 if is_cut else None)
            self.answer(200, "text/event-stream", map(server_sent_event, chunks))
        elif request["model"] != "hangs":
            self.answer(200, "application/json", [json.dumps(whole(request))])
        if request["model"] == "hangs":
            self.server.is_hanging.set()
            self.server.is_done.wait(30)
        return None

    def do_GET(self):
        self.answer(200, "application/json", [json.dumps(wire.response({}))])

    def answer(self, status, content_type, pieces, headers=()):
        self.send_response(status)
        for name, value in dict(headers).items():
            self.send_header(name, value)
        self.send_header("content-type", content_type)
        request_id = next(self.server.request_ids)
        self.send_header("x-request-id", request_id)
        self.send_header("request-id", request_id)
        body = pieces if isinstance(pieces, bytes) else "".join(pieces).encode()
        if self.headers["x-compress"]:
            self.send_header("content-encoding", "gzip")
            body = gzip.compress(body)
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *arguments):
        pass


def server_sent_event(chunk):
    name = f"event: {chunk['type']}\n" if "type" in chunk else ""
    return f"{name}data: {json.dumps(chunk)}\n\n"


def as_json(document, status=200, **headers):
    """An answer for `server.script`."""
    named = {name.replace("_", "-"): value for name, value in headers.items()}
    return status, "application/json", [json.dumps(document)], named


def as_stream(chunks, content_type="text/event-stream"):
    return 200, content_type, [*map(server_sent_event, chunks)]


@pytest.fixture
def server():
    with ThreadingHTTPServer(("127.0.0.1", 0), Provider) as server:
        server.url = f"http://127.0.0.1:{server.server_port}"
        server.options = {"base_url": server.url, "api_key": "unused", "max_retries": 0}
        server.requests, server.request_ids = [], repeat("req_http")
        server.script = []  # answers that are given first, whatever is asked
        server.is_hanging, server.is_done = threading.Event(), threading.Event()
        threading.Thread(target=server.serve_forever, args=[0.005]).start()
        yield server
        server.is_done.set()
        server.shutdown()
