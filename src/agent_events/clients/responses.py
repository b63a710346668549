"""Follows the answers of an httpx client, sync or async, and passes every byte on as it came."""

import weakref
from collections.abc import AsyncIterator, Callable, Iterator
from contextlib import aclosing
from typing import Any

from agent_events.clients.exchange import Exchange

_Start = Callable[[Any], Exchange | None]


def send(unwatched: Any, start: _Start) -> object:
    def watched(request: Any, **options: Any) -> Any:
        if (exchange := start(request)) is None:
            return unwatched(request, **options)
        try:
            response = unwatched(request, **options)
        except BaseException as error:
            exchange.end(error)
            raise
        if _is_still_to_be_read(response, exchange):
            _follow(response, exchange)
        return response

    return watched


def async_send(unwatched: Any, start: _Start) -> object:
    async def watched(request: Any, **options: Any) -> Any:
        if (exchange := start(request)) is None:
            return await unwatched(request, **options)
        try:
            response = await unwatched(request, **options)
        except BaseException as error:
            exchange.end(error)
            raise
        if _is_still_to_be_read(response, exchange):
            _follow_async(response, exchange)
        return response

    return watched


def _is_still_to_be_read(response: Any, exchange: Exchange) -> bool:
    headers = {
        name.decode("latin-1").lower(): value.decode("latin-1")
        for name, value in response.headers.raw
    }
    # An echo of the caller's own id is not the request's, since many requests may share it.
    if own_id := response.request.headers.get("x-request-id"):
        headers = {name: value for name, value in headers.items() if value != own_id}
    exchange.open(response.status_code, headers)
    if response.is_closed and exchange.is_open:
        exchange.feed(response.content)
        exchange.end_after_last_byte()
    if exchange.is_open:  # a stream can be dropped without being closed
        weakref.finalize(response, exchange.end).atexit = False
    return exchange.is_open


def _follow(response: Any, exchange: Exchange) -> None:
    iter_bytes, close = response.iter_bytes, response.close

    def watched_bytes(chunk_size: int | None = None) -> Iterator[bytes]:
        return exchange.follow(iter_bytes(chunk_size))

    def watched_close() -> None:
        try:
            close()
        finally:
            exchange.end_unless_reading()

    response.iter_bytes, response.close = watched_bytes, watched_close


def _follow_async(response: Any, exchange: Exchange) -> None:
    aiter_bytes, aclose = response.aiter_bytes, response.aclose

    async def watched_bytes(chunk_size: int | None = None) -> AsyncIterator[bytes]:
        exchange.is_reading = True
        try:
            async with aclosing(aiter_bytes(chunk_size)) as pieces:
                async for piece in pieces:
                    exchange.feed(piece)
                    exchange.is_reading = False
                    yield piece
                    exchange.is_reading = True
        except BaseException as error:
            exchange.end(error)
            raise
        exchange.end_after_last_byte()

    async def watched_close() -> None:
        try:
            await aclose()
        finally:
            exchange.end_unless_reading()

    response.aiter_bytes, response.aclose = watched_bytes, watched_close
