"""A stack for each task and thread, which stays right when generators leave it out of order."""

from collections.abc import Callable
from contextvars import ContextVar
from functools import partial
from typing import Generic, TypeVar

_Value = TypeVar("_Value")


class Layer(Generic[_Value]):
    def __init__(self, stack: "ContextVar[tuple[Layer[_Value], ...]]", value: _Value) -> None:
        self.value, self.is_withdrawn = value, False
        self._stack, self._below = stack, stack.get()
        if self._below:
            self._below = tuple([layer for layer in self._below if not layer.is_withdrawn])
        self._token = stack.set((*self._below, self))

    def leave(self, error: BaseException | None) -> None:
        """Take this layer alone off the stack. Tasks that were started meanwhile keep it.

        A generator may be abandoned, or leave from a context that cannot reach the one that it
        entered in. Then the layer is withdrawn from every context.
        """
        if isinstance(error, GeneratorExit):
            self.is_withdrawn = True
            return
        layers = self._stack.get()
        try:
            self._stack.reset(self._token)
        except ValueError:  # this is another context
            self.is_withdrawn = True
            return
        if layers != (*self._below, self):
            self._stack.set(tuple([layer for layer in layers if layer is not self]))


class ContextStack(Generic[_Value]):
    def __init__(self, name: str) -> None:
        self._layers: ContextVar[tuple[Layer[_Value], ...]] = ContextVar(name, default=())
        self.layers = self._layers.get
        """Outermost first. Skip those that are withdrawn."""
        self.push: Callable[[_Value], Layer[_Value]] = partial(Layer, self._layers)
