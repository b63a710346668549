"""Wraps a function of another library, where that library has no hook.

No wrapper changes a result, and the guide to clients lists them all.
"""

from collections.abc import Callable
from functools import wraps
from typing import Any, TypeAlias

Function: TypeAlias = Callable[..., Any]


def require(owner: object, name: str) -> Function:
    """The function of this name in a class or a module."""
    function: Function | None = getattr(owner, name, None)
    if not callable(function):
        place = getattr(owner, "__name__", owner)
        raise RuntimeError(f"this version of {place} lacks {name}, which recording needs")
    return function


def wrap(owner: object, name: str, make_wrapper: Callable[[Function], Function]) -> None:
    """Replace a function by its wrapper, unless that has been done."""
    function = require(owner, name)
    if getattr(function, "agent_events_wrapper", None) is not make_wrapper:
        wrapper = wraps(function)(make_wrapper(function))
        vars(wrapper)["agent_events_wrapper"] = make_wrapper
        setattr(owner, name, wrapper)
