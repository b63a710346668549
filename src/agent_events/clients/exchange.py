"""One HTTP attempt at a model call: which requests are such, and how their answers are read."""

import json
import re
import threading
from contextlib import suppress
from typing import Any

import orjson

from agent_events.recording.adapters import UsageAdapter
from agent_events.recording.exit import unfinished
from agent_events.recording.spans import parent_id

_MODEL_CALL = re.compile(
    r"(/(completions|responses|responses/compact|embeddings|messages|interactions"
    r"|images/(generations|edits)|audio/(speech|transcriptions|translations))"
    r"|:((streamG|g)enerateContent|embedContent|batchEmbedContents|(streamR|r)awPredict))$"
)
_NO_MODEL_CALL = re.compile(r"/threads/[^/]+/messages$|/count-tokens:")
_MODEL_IN_PATH = re.compile(r"/(?:models|deployments)/([^/:]+)")
_REQUEST_IDS = ("x-request-id", "request-id", "apim-request-id")
# Apart, since `re` is quick only to find a pattern that starts with fixed text.
_COUNTS = re.compile(rb'sage(?:Metadata)?"\s*:\s*\{')
_END = re.compile(rb'eason"\s*:\s*"')
_LINE_END = re.compile(rb"\r\n|\r|\n")


def is_model_call(request: Any) -> bool:
    path = request.url.path
    return (
        request.method == "POST"
        and bool(_MODEL_CALL.search(path))
        and not _NO_MODEL_CALL.search(path)
    )


class Exchange:
    def __init__(self, adapter: UsageAdapter, vendor: str, request: Any) -> None:
        model = _model_asked_for(request)
        inferred = {"model_alias": model, "upstream_model_id": model, "provider_adapter": vendor}
        self._adapter = adapter
        self._pending = adapter.start(inferred | {"provider_profile_id": request.url.host}, {})
        if self._pending.if_unknown.parent_run_id is None and (span_id := parent_id(None)):
            self._pending.own["parent_run_id"] = span_id
        self._once = threading.Lock()
        self._is_stream = self._is_json = False
        self._pieces: list[bytes] = []  # of a whole body, or of a stream's unfinished line
        self._data: list[bytes] = []  # the lines of a stream's unfinished event
        self._follows_return = False
        self._is_amid_text = False  # the last event had no news, and no other has begun
        unfinished[self] = self.finish

    @property
    def is_finished(self) -> bool:
        return self._once.locked()

    def open(self, response: Any) -> None:
        headers = response.headers
        request_id = next((headers[name] for name in _REQUEST_IDS if name in headers), None)
        self._pending.reading.request_id = request_id
        content_type = headers.get("content-type", "")
        self._is_stream = "event-stream" in content_type
        self._is_json = not self._is_stream and not content_type.startswith("audio/")
        if not response.is_success:
            self.finish()

    def feed(self, piece: bytes) -> None:
        if self._is_amid_text and piece.endswith(b"\n\n") and not _has_news(piece):
            return  # more text changes nothing, and this is nearly every piece
        if self._is_json:
            self._pieces.append(piece)
        elif self._is_stream and piece:
            if self._follows_return:  # a CRLF may be cut in two
                piece = piece.removeprefix(b"\n")
            self._follows_return = piece.endswith(b"\r")
            *lines, rest = _LINE_END.split(piece) if b"\r" in piece else piece.split(b"\n")
            if lines and self._pieces:
                lines[0], self._pieces = b"".join([*self._pieces, lines[0]]), []
            if rest:
                self._pieces.append(rest)
            for line in lines:
                if line.startswith(b"data:"):
                    self._data.append(line[5:])
                elif not line and self._data:
                    event, self._data = b"\n".join(self._data), []
                    self._observe(event)
                    self._is_amid_text = not _has_news(event)
            self._is_amid_text &= not (self._pieces or self._data)

    def finish(self, *, is_complete: bool = False) -> None:
        """Emit the event, once. Whatever ends the attempt calls this."""
        if not self._once.acquire(blocking=False):
            return
        unfinished.pop(self, None)
        if self._is_stream:
            self.feed(b"\n\n")
        elif self._pieces:
            self._observe(b"".join(self._pieces), is_whole=True)
        self._pieces = []
        self._adapter.finish(self._pending, None, should_have_counts=is_complete or self._is_stream)

    def _observe(self, text: bytes, *, is_whole: bool = False) -> None:
        try:
            body = orjson.loads(text)
        except orjson.JSONDecodeError:
            try:
                body = json.loads(text)  # it takes the lone surrogates and NaN that orjson refuses
            except (ValueError, RecursionError):
                return  # such as [DONE], or a body that was cut
        self._pending.reading.observe(body, is_whole=is_whole)


def _has_news(chunk: bytes) -> bool:
    """Counts, an end or a change of model. In any format, other chunks only say "more text"."""
    return bool(
        _COUNTS.search(chunk) or _END.search(chunk) or b"e_stop" in chunk or b"fallback" in chunk
    )


def _model_asked_for(request: Any) -> object:
    with suppress(Exception):  # a body that is streamed, or is not JSON
        if model := orjson.loads(request.content).get("model"):
            return model
    for part in getattr(request.stream, "fields", ()):  # a form, as for audio and images
        if part.name == "model":
            return part.value
    in_path = _MODEL_IN_PATH.search(request.url.path)
    return in_path and in_path[1]
