"""A stack for each task and thread, which stays right when generators leave it out of order."""

import traceback
from collections.abc import Callable
from contextvars import ContextVar
from functools import partial
from typing import Generic, TypeVar

from agent_events.recording.delivery import OneTimeWarnings

_Value = TypeVar("_Value")
_warnings = OneTimeWarnings()


class Layer(Generic[_Value]):
    """One entry of a stack. Once it is withdrawn, it counts in no task or thread."""

    def __init__(self, stack: "ContextVar[tuple[Layer[_Value], ...]]", value: _Value) -> None:
        self.value, self.is_withdrawn = value, False
        self._stack, self._below = stack, stack.get()
        if self._below:
            self._below = tuple([layer for layer in self._below if not layer.is_withdrawn])
        self._token = stack.set((*self._below, self))

    def leave(self, error: BaseException | None, *, may_have_moved: bool = False) -> None:
        """Take this layer alone off the stack. Tasks that were started meanwhile keep it.

        A generator may be abandoned, or leave from a context that cannot reach the one that it
        entered in. Then the layer is withdrawn. With `may_have_moved`, that brings no warning.
        """
        if isinstance(error, GeneratorExit):
            self.is_withdrawn = True
            return
        layers = self._stack.get()
        try:
            self._stack.reset(self._token)
        except ValueError:  # this is another context
            self.is_withdrawn = True
            if not may_have_moved:
                _warn_of_lost_context()
            return
        if layers != (*self._below, self):
            self._stack.set(tuple([layer for layer in layers if layer is not self]))


class ContextStack(Generic[_Value]):
    def __init__(self, name: str) -> None:
        self._layers: ContextVar[tuple[Layer[_Value], ...]] = ContextVar(name, default=())
        self.layers = self._layers.get
        """The layers of this context, outermost first. Skip those that are withdrawn."""
        self.push: Callable[[_Value], Layer[_Value]] = partial(Layer, self._layers)

    def values(self) -> list[_Value]:
        """The values in force in this context, outermost first."""
        return [layer.value for layer in self.layers() if not layer.is_withdrawn]

    def pin(self) -> None:
        """Give this context layers of its own, which no other context can withdraw."""
        values = self.values()
        self._layers.set(())
        for value in values:
            self.push(value)


def _warn_of_lost_context() -> None:
    place = next(
        f"{frame.f_code.co_filename}:{line}"
        for frame, line in traceback.walk_stack(None)
        if not frame.f_globals.get("__name__", "").startswith(("agent_events.", "contextlib"))
    )
    _warnings.warn(
        f"The block at {place} was left in another context than it was entered in, so calls inside"
        " it may have missed its fields or its span. Wrap the generator in keep_context(), or make"
        " the FastAPI dependency `async def`."
    )
