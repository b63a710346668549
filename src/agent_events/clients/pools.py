"""Ties the requests of an httpx client, called a pool here, to the vendor's client that sent them.

Many of a vendor's clients can share one pool, each for another tenant. So the pool is watched once,
and each instrumented client gets a `BoundPool` in its place, which marks that client's requests.
"""

import re
from contextlib import suppress
from inspect import iscoroutinefunction
from types import MethodType
from typing import Any, NamedTuple
from weakref import WeakKeyDictionary

from agent_events.clients import responses
from agent_events.clients.bodies import decoded
from agent_events.clients.endpoints import endpoint_of
from agent_events.clients.exchange import Exchange
from agent_events.runtime.recording.adapters import UsageAdapter
from agent_events.runtime.recording.stack import ContextStack, Layer

_BINDING = "agent_events.binding"
_MODEL = re.compile(rb'"model"(?<!\\"model")\s*:\s*"[^"\\]*"')
_NEAR_AN_END = 32 * 1024
_MOST_TRIES = 3
_METHODS_THAT_SEND = ("request", "stream", "post")


class Binding(NamedTuple):
    adapter: UsageAdapter
    vendor: str | None
    """None for a pool that was instrumented itself. The path of each request then tells."""


class BoundPool:
    """Stands in for a pool inside one client. A vendor hands it on to each copy of that client."""

    __slots__ = ("binding", "pool")
    binding: Binding
    pool: Any

    def __init__(self, pool: Any, binding: Binding) -> None:
        self.pool, self.binding = pool, binding

    @property  # type: ignore[misc]
    def __class__(self) -> type:
        return type(self.pool)  # the vendors' constructors test it with `isinstance`

    def send(self, request: Any, **options: Any) -> Any:
        request.extensions[_BINDING] = self.binding  # the watcher takes it out again
        return self.pool.send(request, **options)

    def __getattr__(self, name: str) -> Any:
        pool = object.__getattribute__(self, "pool")
        if name in _METHODS_THAT_SEND and name not in vars(pool):
            return MethodType(getattr(type(pool), name), self)  # so that it calls our `send`
        return getattr(pool, name)

    def __setattr__(self, name: str, value: object) -> None:
        if name in BoundPool.__slots__:
            object.__setattr__(self, name, value)
        else:
            setattr(self.pool, name, value)


class Watcher:
    """Starts an exchange for each model call that one pool sends."""

    own_binding: Binding | None = None
    """Without one, a client that shares the pool but is not instrumented is not recorded."""

    def start(self, request: Any) -> Exchange | None:
        binding = request.extensions.pop(_BINDING, None) or self.own_binding or self._lent()
        if binding is None or request.method != "POST":
            return None
        path = request.url.path
        if (endpoint := endpoint_of(path, binding.vendor)) is None:
            return None
        model = _model_in_body(request) or endpoint.model
        if not (binding.vendor or model):
            return None  # a bare client also posts to services that have nothing to do with models
        vendor = binding.vendor or endpoint.protocol or "unknown"
        url = f"//{request.url.netloc.decode()}{path}"
        return Exchange(binding.adapter, vendor, endpoint, url, model)

    def _lent(self) -> Binding | None:
        return next((b for watcher, b in reversed(_loans.values()) if watcher is self), None)


_watchers: WeakKeyDictionary[object, Watcher] = WeakKeyDictionary()
_loans: ContextStack[tuple[Watcher, Binding]] = ContextStack("agent_events.loans")


def lend(pool: Any, binding: Binding) -> Layer[Any] | None:
    """Bind the requests that this context sends through `pool`, until the layer is withdrawn."""
    return None if type(pool) is BoundPool else _loans.push((_watcher_of(pool), binding))


def bound(pool: Any, binding: Binding) -> BoundPool:
    """A stand-in for `pool`, which may be a stand-in itself, for a client with this binding."""
    pool = pool.pool if type(pool) is BoundPool else pool
    _watcher_of(pool)
    return BoundPool(pool, binding)


def bind_bare(pool: Any, adapter: UsageAdapter) -> None:
    if type(pool) is BoundPool:
        pool.binding = Binding(adapter, pool.binding.vendor)
    else:
        _watcher_of(pool).own_binding = Binding(adapter, None)


def _watcher_of(pool: Any) -> Watcher:
    if pool not in _watchers:
        wrap = responses.async_send if iscoroutinefunction(pool.send) else responses.send
        watcher = Watcher()
        pool.send = wrap(pool.send, watcher.start)
        _watchers[pool] = watcher
    return _watchers[pool]


def _model_in_body(request: Any) -> object:
    with suppress(Exception):  # a body that is streamed, or is not a JSON object
        if request.content[:64].lstrip().startswith(b"{"):
            return _model_in_json(request.content)
    form = getattr(request.stream, "fields", ())  # as for audio and images
    return next((part.value for part in form if part.name == "model"), None)


def _model_in_json(body: bytes) -> object:
    """A prompt may be long, so the short side of the key `model` is tried on its own first.

    Such a part is a whole JSON object only if that key is at the top level.
    """
    if len(body) > 2 * _NEAR_AN_END:
        starts = [body[: key.end()] + b"}" for key in _MODEL.finditer(body, 0, _NEAR_AN_END)]
        ends = [
            b"{" + body[key.start() :] for key in _MODEL.finditer(body, len(body) - _NEAR_AN_END)
        ]
        for part in (*ends[-_MOST_TRIES:], *starts[:_MOST_TRIES]):
            if isinstance(document := decoded(part), dict) and "model" in document:
                return document["model"]
    document = decoded(body)
    return document.get("model") if isinstance(document, dict) else None
