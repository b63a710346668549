"""Records each WebSocket session of an instrumented client as a call whose counts are unknown."""

from contextlib import suppress
from operator import attrgetter
from typing import Any

from agent_events.clients.pools import BoundPool
from agent_events.runtime.recording.adapters import OpenCall
from agent_events.runtime.recording.wrapping import Function, wrap

_OPENAI_PARTS = (
    *("realtime", "realtime.translations", "beta.realtime"),
    *("responses", "beta.responses", "live", "live.forks"),
)


def watch_openai(client: Any) -> None:
    for path in _OPENAI_PARTS:
        with suppress(AttributeError):  # this release has no such endpoint
            if hasattr(part := attrgetter(path)(client), "connect"):
                wrap(type(part), "connect", _recording_openai)


def watch_google(client: Any) -> None:
    live = getattr(client, "aio", client).live
    for part in (live, live.music):
        wrap(type(part), "connect", _recording_google)


def _recording_openai(connect: Function) -> Function:
    def wrapper(part: Any, /, *arguments: object, **keywords: object) -> object:
        connection = connect(part, *arguments, **keywords)
        _record(part._client._client, keywords.get("model"), part._client.base_url)
        return connection

    return wrapper


def _recording_google(connect: Function) -> Function:
    def wrapper(part: Any, /, *arguments: object, **keywords: object) -> object:
        connection, api = connect(part, *arguments, **keywords), part._api_client
        _record(api._httpx_client, keywords.get("model"), api._http_options.base_url)
        return connection

    return wrapper


def _record(pool: Any, model: object, url: object) -> None:
    if type(pool) is BoundPool:
        adapter, vendor = pool.binding
        call = OpenCall(adapter, vendor=vendor, model=model, url=str(url), operation="session")
        call.reading.warns_without_counts = False
        call.end()
