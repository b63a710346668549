"""A stack for each task and thread, which stays right when generators leave it out of order."""

from contextvars import ContextVar
from typing import Generic, TypeVar

_Value = TypeVar("_Value")


class Layer(Generic[_Value]):
    def __init__(self, stack: "ContextVar[tuple[Layer[_Value], ...]]", value: _Value) -> None:
        self.value, self.is_withdrawn = value, False
        self._stack = stack
        self._token = stack.set((*[layer for layer in stack.get() if not layer.is_withdrawn], self))

    def leave(self, error: BaseException | None) -> None:
        """Take this layer alone off the stack. Tasks that were started meanwhile keep it.

        A generator may be abandoned, or leave from a context that cannot reach the one that it
        entered in. Then the layer is withdrawn from every context.
        """
        if not isinstance(error, GeneratorExit):
            others = tuple([layer for layer in self._stack.get() if layer is not self])
            try:
                self._stack.reset(self._token)
            except ValueError:
                pass  # this is another context
            else:
                self._stack.set(others)
                return
        self.is_withdrawn = True


class ContextStack(Generic[_Value]):
    def __init__(self, name: str) -> None:
        self._layers: ContextVar[tuple[Layer[_Value], ...]] = ContextVar(name, default=())
        self.layers = self._layers.get
        """Outermost first. Skip those that are withdrawn."""

    def push(self, value: _Value) -> Layer[_Value]:
        return Layer(self._layers, value)
