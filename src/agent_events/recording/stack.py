"""A stack for each task and thread, which stays right when generators leave it out of order."""

import traceback
from collections.abc import Callable
from contextvars import ContextVar, Token
from functools import partial
from typing import Generic, TypeAlias, TypeVar

from agent_events.recording.delivery import OneTimeWarnings

_Value = TypeVar("_Value")
_Layers: TypeAlias = "tuple[Layer[_Value], ...]"
_warnings = OneTimeWarnings()


class Layer(Generic[_Value]):
    """One entry of a stack. Once it is withdrawn, it counts in no task or thread."""

    def __init__(self, stack: "ContextVar[_Layers[_Value]]", value: _Value) -> None:
        self.value, self.is_withdrawn = value, False
        self._stack, below = stack, stack.get()
        if below:
            below = tuple([layer for layer in below if not layer.is_withdrawn])
        # This refers to earlier layers, so it is dropped at the end, or none would ever be freed.
        self._way_back: tuple[_Layers[_Value], Token[_Layers[_Value]]] | None
        self._way_back = below, stack.set((*below, self))

    def withdraw(self) -> None:
        self.is_withdrawn, self._way_back = True, None

    def leave(self, error: BaseException | None, *, may_have_moved: bool = False) -> None:
        """Take this layer alone off the stack. Tasks that were started meanwhile keep it.

        A generator may be abandoned, or leave from a context that cannot reach the one that it
        entered in. Then the layer is withdrawn. With `may_have_moved`, that brings no warning.
        """
        way_back, self._way_back = self._way_back, None
        if way_back is None:
            return
        if isinstance(error, GeneratorExit):
            self.withdraw()
            return
        below, token = way_back
        layers = self._stack.get()
        try:
            self._stack.reset(token)
        except ValueError:  # this is another context
            self.withdraw()
            if not may_have_moved:
                _warn_of_lost_context()
            return
        if layers != (*below, self):
            self._stack.set(tuple([layer for layer in layers if layer is not self]))


class ContextStack(Generic[_Value]):
    def __init__(self, name: str) -> None:
        self._layers: ContextVar[_Layers[_Value]] = ContextVar(name, default=())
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
