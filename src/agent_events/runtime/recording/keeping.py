"""Carries the current fields and span into a function or generator that runs elsewhere."""

import sys
from collections.abc import AsyncGenerator, AsyncIterator, Callable, Generator, Iterator
from contextvars import Context, copy_context
from functools import partial, wraps
from inspect import (
    isasyncgenfunction,
    iscoroutine,
    iscoroutinefunction,
    isgenerator,
    isgeneratorfunction,
)
from types import coroutine
from typing import Any, TypeVar, cast

from agent_events.runtime.recording.context import open_spans, usage_contexts
from agent_events.runtime.recording.generators import run_apart

_Work = TypeVar("_Work", bound=Callable[..., object] | Iterator[object] | AsyncIterator[object])


def keep_context(work: _Work) -> _Work:
    """Return a function or generator that runs `work` with the fields and the span in force here.

    `work` may be sync or async. A block that it enters lasts across its yields, and never applies
    to the code that reads it.
    """
    context = copy_context()
    context.run(usage_contexts.pin)
    context.run(open_spans.pin)
    if isinstance(work, (Generator, AsyncGenerator)):
        return cast("_Work", _kept(context, work))
    if not callable(work):
        raise TypeError(f"keep_context takes a function or a generator, not {type(work).__name__}")
    return cast("_Work", wraps(work)(_kept_function(context, work)))


def _kept_function(kept: Context, function: Callable[..., Any]) -> Callable[..., Any]:
    """Frameworks choose how to run a function by its kind, so the result is of the same kind."""

    def call(*arguments: object, **keywords: object) -> Any:
        context = kept.copy()  # two threads cannot be in one context at once
        return _kept(context, _run(context, partial(function, *arguments, **keywords)))

    async def call_coroutine(*arguments: object, **keywords: object) -> Any:
        return await call(*arguments, **keywords)

    def call_generator(*arguments: object, **keywords: object) -> Any:
        return (yield from call(*arguments, **keywords))

    forms = (function, type(function).__call__)
    if any(map(isasyncgenfunction, forms)):
        return _async_generator_function(kept.copy, function)
    if any(map(iscoroutinefunction, forms)):
        return call_coroutine
    return call_generator if any(map(isgeneratorfunction, forms)) else call


def _run(context: Context, step: Callable[[], object]) -> object:
    return context.run(run_apart, (), step)


def _kept(context: Context, result: object) -> object:
    """Generators and coroutines run later, so each of their steps must enter the context."""
    if isgenerator(result) or isinstance(result, Generator):
        return _steps(context, result)
    if isinstance(result, AsyncGenerator):
        return _async_generator_function(lambda: context, lambda: result)()
    return _awaited(context, result) if iscoroutine(result) else result


def _steps(context: Context, inner: Any) -> Generator[object, object, object]:
    """Like `yield from inner`, with each step run in `context`."""
    resume, value = inner.send, cast("object", None)
    while True:
        try:
            yielded = _run(context, partial(resume, value))
        except StopIteration as stop:
            return stop.value
        try:
            resume, value = inner.send, (yield yielded)
        except BaseException as error:
            resume, value = inner.throw, error


@coroutine
def _awaitable_steps(context: Context, awaitable: object) -> Generator[object, object, object]:
    return (yield from _steps(context, awaitable))


async def _awaited(context: Context, awaitable: object) -> object:
    return await _awaitable_steps(context, awaitable)


def _async_generator_function(
    get_context: Callable[[], Context], get_inner: Callable[..., Any]
) -> Callable[..., AsyncGenerator[object, object]]:
    async def steps(*arguments: object, **keywords: object) -> AsyncGenerator[object, object]:
        context, inner = get_context(), get_inner(*arguments, **keywords)
        step = _first_step(inner)
        while True:
            try:
                yielded = await _awaitable_steps(context, step)
            except StopAsyncIteration:
                return
            try:
                step = inner.asend((yield yielded))
            except BaseException as error:
                step = inner.athrow(error)

    return steps


def _first_step(inner: AsyncGenerator[object, object]) -> object:
    """Hide `inner` from the event loop, which would close it itself, outside the kept context."""
    hooks = sys.get_asyncgen_hooks()
    sys.set_asyncgen_hooks(firstiter=None, finalizer=lambda _: None)
    try:
        return inner.asend(None)
    finally:
        sys.set_asyncgen_hooks(*hooks)
