"""Makes the standard thread pools run each piece of work with the stacks of whoever submitted it.

A `threading.Thread` is left alone, since a worker that lives long would keep one tenant for ever.
"""

from collections.abc import Callable
from functools import cache, partial, wraps
from typing import Any

from agent_events.runtime.recording import generators
from agent_events.runtime.recording.stack import ContextStack

_MAPPING_METHODS = ("map", "map_async", "starmap", "starmap_async", "imap", "imap_unordered")


@cache
def carry_into_pools(*stacks: ContextStack[Any]) -> None:
    from concurrent.futures import ThreadPoolExecutor
    from multiprocessing.pool import ThreadPool

    _wrap(ThreadPoolExecutor, "submit", stacks)
    for name in ("apply_async", *_MAPPING_METHODS):
        _wrap(ThreadPool, name, stacks)


def _wrap(pool_class: type, name: str, stacks: tuple[ContextStack[Any], ...]) -> None:
    unwrapped = getattr(pool_class, name)

    @wraps(unwrapped)
    def submit(pool: object, /, *arguments: Any, **keywords: Any) -> object:
        # A pool of interpreters pickles its work, and no context goes to another interpreter.
        if not any(cls.__name__ == "InterpreterPoolExecutor" for cls in type(pool).__mro__):
            if arguments:
                arguments = (_carried(arguments[0], stacks), *arguments[1:])
            elif "func" in keywords:
                keywords["func"] = _carried(keywords["func"], stacks)
        return unwrapped(pool, *arguments, **keywords)

    setattr(pool_class, name, submit)


def _carried(
    function: Callable[..., object], stacks: tuple[ContextStack[Any], ...]
) -> Callable[..., object]:
    """Only these stacks are carried, so the worker's other variables stay as they are."""
    layers = {stack.variable: tuple(stack.layers()) for stack in stacks}
    if not (generators.ties_exist or any(layers.values())):
        return function
    tied = tuple(layer for each in layers.values() for layer in each if layer.tie)

    def run(*arguments: object, **keywords: object) -> object:
        tokens = [variable.set(each) for variable, each in layers.items() if each]
        try:
            return generators.run_apart(tied, partial(function, *arguments, **keywords))
        finally:
            for token in tokens:
                token.var.reset(token)

    return run
