"""Watches the requests of an httpx client, and passes every byte on as it came."""

import weakref
from collections.abc import AsyncIterator, Iterator
from contextlib import aclosing, closing
from inspect import iscoroutinefunction
from typing import Any, NamedTuple

from agent_events.clients.exchange import Exchange, is_model_call
from agent_events.recording.adapters import UsageAdapter


class Route(NamedTuple):
    base_url: str
    vendor: str
    adapter: UsageAdapter


_routes: weakref.WeakKeyDictionary[object, dict[str, Route]] = weakref.WeakKeyDictionary()


def watch(http_client: Any, route: Route) -> None:
    """Several vendors' clients can share one HTTP client, so each has a route by its address."""
    if http_client not in _routes:
        routes = _routes[http_client] = {}
        wrap = _async_send if iscoroutinefunction(http_client.send) else _send
        http_client.send = wrap(http_client.send, routes)
    _routes[http_client][route.base_url] = route


def _start(routes: dict[str, Route], request: Any) -> Exchange | None:
    if not is_model_call(request):
        return None
    candidates = [*routes.values()]
    if len(candidates) > 1:
        url = str(request.url)
        candidates.sort(key=lambda route: url.startswith(route.base_url) * len(route.base_url))
    return Exchange(candidates[-1].adapter, candidates[-1].vendor, request)


def _send(send: Any, routes: dict[str, Route]) -> object:
    def watched(request: Any, **options: Any) -> Any:
        if (exchange := _start(routes, request)) is None:
            return send(request, **options)
        try:
            response = send(request, **options)
        except BaseException:
            exchange.finish()
            raise
        if _is_still_to_be_read(response, exchange):
            _follow(response, exchange)
        return response

    return watched


def _async_send(send: Any, routes: dict[str, Route]) -> object:
    async def watched(request: Any, **options: Any) -> Any:
        if (exchange := _start(routes, request)) is None:
            return await send(request, **options)
        try:
            response = await send(request, **options)
        except BaseException:
            exchange.finish()
            raise
        if _is_still_to_be_read(response, exchange):
            _follow_async(response, exchange)
        return response

    return watched


def _is_still_to_be_read(response: Any, exchange: Exchange) -> bool:
    exchange.open(response)
    if response.is_closed and not exchange.is_finished:
        exchange.feed(response.content)
        exchange.finish(is_complete=True)
    if not exchange.is_finished:  # a stream can be dropped without being closed
        weakref.finalize(response, exchange.finish).atexit = False
    return not exchange.is_finished


def _follow(response: Any, exchange: Exchange) -> None:
    iter_bytes, close = response.iter_bytes, response.close
    is_reading = False  # httpx closes a response before it gives out the last bytes

    def watched_bytes(chunk_size: int | None = None) -> Iterator[bytes]:
        nonlocal is_reading
        is_reading, is_complete = True, False
        try:
            with closing(iter_bytes(chunk_size)) as pieces:
                for piece in pieces:
                    if not exchange.is_finished:
                        exchange.feed(piece)
                    is_reading = False
                    yield piece
                    is_reading = True
            is_complete = True
        finally:
            exchange.finish(is_complete=is_complete)

    def watched_close() -> None:
        try:
            close()
        finally:
            if not is_reading:
                exchange.finish()

    response.iter_bytes, response.close = watched_bytes, watched_close


def _follow_async(response: Any, exchange: Exchange) -> None:
    aiter_bytes, aclose = response.aiter_bytes, response.aclose
    is_reading = False

    async def watched_bytes(chunk_size: int | None = None) -> AsyncIterator[bytes]:
        nonlocal is_reading
        is_reading, is_complete = True, False
        try:
            async with aclosing(aiter_bytes(chunk_size)) as pieces:
                async for piece in pieces:
                    if not exchange.is_finished:
                        exchange.feed(piece)
                    is_reading = False
                    yield piece
                    is_reading = True
            is_complete = True
        finally:
            exchange.finish(is_complete=is_complete)

    async def watched_close() -> None:
        try:
            await aclose()
        finally:
            if not is_reading:
                exchange.finish()

    response.aiter_bytes, response.aclose = watched_bytes, watched_close
