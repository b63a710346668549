"""Watches boto3's `bedrock-runtime` client, through botocore's events."""

import weakref
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any
from urllib.parse import unquote, urlsplit

from agent_events.clients.endpoints import endpoint_of
from agent_events.clients.exchange import Exchange
from agent_events.runtime.recording.adapters import UsageAdapter

_SERVICE = "bedrock-runtime"
_OPERATIONS = (
    *("Converse", "ConverseStream", "InvokeModel", "InvokeModelWithResponseStream"),
    *("StartAsyncInvoke", "ApplyGuardrail", "InvokeGuardrailChecks"),
)
_EXCHANGE = "agent_events.exchange"
"""Its key in the dict that botocore shares among the events of one call."""


def bind(client: Any, adapter: UsageAdapter) -> None:
    if (service := client.meta.service_model.service_name) != _SERVICE:
        raise TypeError(f"instrument takes boto3's client of {_SERVICE}, not that of {service}")
    handlers: dict[str, Callable[..., None]] = {
        "request-created": partial(_start, adapter),  # it fires for each attempt
        "response-received": _receive,
        "after-call-error": _fail,
    }
    for operation in _OPERATIONS:
        for name, handler in handlers.items():
            event = f"{name}.{_SERVICE}.{operation}"
            client.meta.events.unregister(event, unique_id=f"agent_events.{event}")
            client.meta.events.register(event, handler, unique_id=f"agent_events.{event}")


def _start(adapter: UsageAdapter, request: Any, **_: object) -> None:
    if endpoint := endpoint_of(unquote(urlsplit(request.url).path), "bedrock"):
        exchange = Exchange(adapter, "bedrock", endpoint, request.url, endpoint.model)
        request.context[_EXCHANGE] = exchange


def _fail(context: dict[str, Any], exception: BaseException, **_: object) -> None:
    if exchange := context.pop(_EXCHANGE, None):
        exchange.end(exception)


def _receive(
    context: dict[str, Any], exception: Any, response_dict: Any, parsed_response: Any, **_: object
) -> None:
    if exception is not None:
        _fail(context, exception)
    if (exchange := context.pop(_EXCHANGE, None)) is None:
        return
    headers = {name.lower(): value for name, value in response_dict["headers"].items()}
    exchange.open(response_dict["status_code"], headers)
    if not exchange.is_open:
        return
    if isinstance(response_dict["body"], bytes):
        exchange.feed(response_dict["body"])
        exchange.end_after_last_byte()
    else:  # a StreamingBody or an EventStream, which only the caller may read
        stream = parsed_response["body" if "body" in parsed_response else "stream"]
        stream._raw_stream = _WatchedStream(stream._raw_stream, exchange)


class _WatchedStream:
    """Stands in for urllib3's response, and shows the exchange whatever is read from it."""

    def __init__(self, raw: Any, exchange: Exchange) -> None:
        self._raw, self._exchange = raw, exchange
        weakref.finalize(self, exchange.end).atexit = False  # it may be dropped unread

    def read(self, amt: int | None = None, **options: Any) -> bytes:
        try:
            piece: bytes = self._raw.read(amt, **options)
        except BaseException as error:
            self._exchange.end(error)
            raise
        self._exchange.feed(piece)
        if amt is None or (amt and not piece) or self._raw.length_remaining == 0:
            self._exchange.end_after_last_byte()
        return piece

    def readinto(self, buffer: bytearray) -> int:
        piece = self.read(len(buffer))
        buffer[: len(piece)] = piece
        return len(piece)

    def readlines(self) -> list[bytes]:
        return self.read().splitlines(keepends=True)

    def __iter__(self) -> Iterator[bytes]:
        return iter(self.readlines())

    def stream(self, *arguments: Any, **options: Any) -> Iterator[bytes]:
        return self._exchange.follow(self._raw.stream(*arguments, **options))

    def close(self) -> None:
        try:
            self._raw.close()
        finally:
            self._exchange.end()

    def __getattr__(self, name: str) -> object:
        return getattr(self._raw, name)
