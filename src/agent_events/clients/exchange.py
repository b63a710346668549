"""One HTTP attempt at a model call, from its request to the end of its answer."""

import re
from collections.abc import Generator, Iterator, Mapping
from contextlib import closing
from typing import Any
from urllib.parse import urlsplit

from agent_events.clients.bodies import Body
from agent_events.clients.endpoints import Endpoint
from agent_events.runtime import request_ids
from agent_events.runtime.providers.langchain import SERVED_MODEL_HEADER
from agent_events.runtime.recording.adapters import OpenCall, UsageAdapter

_REQUEST_IDS = ("x-request-id", "request-id", "apim-request-id", "x-amzn-requestid")
_ID_IN_PATH = re.compile(r"(?<=/)(?!v\d+\w*(/|$))[^/:]*(\d|[a-z]_\w*[A-Z])[^/:]*")


class Exchange(OpenCall):
    is_inside_client = True
    is_reading = False
    _has_ended = _is_read_whole = False
    _mentions_usage = False
    _bedrock_counts: dict[str, object] | None = None
    """What Bedrock itself counted. It serves where the model's own format has no reader."""

    def __init__(
        self, adapter: UsageAdapter, vendor: str, endpoint: Endpoint, url: str, model: object
    ) -> None:
        self._is_listed, self._url, self._has_model = bool(endpoint.protocol), url, bool(model)
        self._body = Body(_ignore if endpoint.is_job else self._observe)
        super().__init__(
            adapter,
            vendor=vendor,
            model=model,
            url=url,
            operation=endpoint.operation,
            is_request=self._is_listed and not endpoint.is_job,
        )
        self.reading.warns_without_counts = endpoint.expects_counts

    def open(self, status: int, headers: Mapping[str, str]) -> None:
        """Take the head of the answer. The names of `headers` are in lower case."""
        self.reading.request_id = next((headers[n] for n in _REQUEST_IDS if n in headers), None)
        self.reading.served_model = headers.get(SERVED_MODEL_HEADER)
        self.reading.tier = headers.get("x-amzn-bedrock-service-tier")
        if "x-amzn-bedrock-input-token-count" in headers:
            self._bedrock_counts = _counts_in_headers(headers)
        if not 200 <= status < 300:
            self.reading.observe_refusal(status)
            self.end()

    def feed(self, piece: bytes) -> None:
        if not self._has_ended:
            self._body.feed(piece)

    def follow(self, pieces: Generator[bytes, None, None]) -> Iterator[bytes]:
        """Pass the pieces of the answer on, and end when they do."""
        self.is_reading = True
        try:
            with closing(pieces):
                for piece in pieces:
                    self.feed(piece)
                    self.is_reading = False
                    yield piece
                    self.is_reading = True
        except BaseException as error:
            self.end(error)
            raise
        self.end_after_last_byte()

    def end_unless_reading(self) -> None:
        """httpx closes a response before it gives out the last bytes, and those must count."""
        if not self.is_reading:
            self.end()

    def end_after_last_byte(self) -> None:
        self._is_read_whole = True
        self.end()

    def _observe(self, document: Any, /, *, is_whole: bool = False) -> None:
        reading, earlier_id = self.reading, self.reading.response_id
        reading.observe(document, is_whole=is_whole)
        if reading.response_id != earlier_id:  # now, since a block by hand may end before this call
            request_ids.of_answer(reading.response_id, reading.request_id)
        if isinstance(document, dict):
            if metrics := document.get("amazon-bedrock-invocationMetrics"):
                self._bedrock_counts = _counts_in_metrics(metrics)
            if not self._is_listed:
                self._mentions_usage |= _mentions_usage(document)

    def _emit(self, error: BaseException | None) -> None:
        reading, self._has_ended = self.reading, True
        self._body.close()
        if self._bedrock_counts and reading.counts is None:
            reading.observe({"usage": self._bedrock_counts}, is_whole=True)
        is_whole = self._is_read_whole or self._body.has_end_mark
        reading.is_cut_short = not is_whole or self._body.is_broken
        if is_whole or isinstance(error, GeneratorExit):
            error = None

        if self._is_listed or (self._has_model and reading.counts):
            super()._emit(error)
        elif reading.counts or self._mentions_usage:
            path = _ID_IN_PATH.sub("{id}", urlsplit(self._url).path)
            self.adapter.warn_once(
                f"The answer to POST {path} reports usage, but it is not known to be a new model"
                " call, so it is not recorded. If it is one, pass its counts to model.confirmed()."
            )


def _ignore(document: object, /, *, is_whole: bool = False) -> None: ...


def _mentions_usage(document: dict[str, Any]) -> bool:
    holders = [document, *(member for member in document.values() if isinstance(member, dict))]
    keys = ("usage", "usageMetadata", "billed_units")
    return any(isinstance(each.get(key), dict) and each[key] for each in holders for key in keys)


def _counts_in_headers(headers: Mapping[str, str]) -> dict[str, object]:
    """Bedrock's counts for InvokeModel, under the names that Converse gives them."""
    names = {"input": "input", "output": "output"}
    names |= {"cache-read-input": "cacheReadInput", "cache-write-input": "cacheWriteInput"}
    texts = {name: headers.get(f"x-amzn-bedrock-{key}-token-count") for key, name in names.items()}
    counts = {f"{name}Tokens": int(t) for name, t in texts.items() if t and t.isdecimal()}
    return {"outputTokens": 0, **counts}  # an embedding has no output


def _counts_in_metrics(metrics: object) -> dict[str, object]:
    """The same for a stream, whose last event has them."""
    members = metrics.items() if isinstance(metrics, dict) else ()
    return {name.replace("TokenCount", "Tokens"): count for name, count in members}
