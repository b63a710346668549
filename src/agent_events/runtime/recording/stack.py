"""A stack of values for each task, thread and generator."""

from contextvars import ContextVar, Token
from types import FrameType
from typing import Generic, TypeAlias, TypeVar

from agent_events.runtime.recording import generators

_Value = TypeVar("_Value")
_Layers: TypeAlias = "tuple[Layer[_Value], ...]"


class Layer(Generic[_Value]):
    """One entry of a stack. Once it is withdrawn, it counts in no task or thread."""

    is_withdrawn = False
    tie: generators.Tie | None = None
    entered_within: generators.Layers = ()
    """The layers of generators that were in force when this one was pushed, and so are outside it."""

    def __init__(
        self, stack: "ContextVar[_Layers[_Value]]", value: _Value, generator: FrameType | None
    ) -> None:
        self.stack, self.value, below = stack, value, stack.get()
        if generator:
            self.tie = generators.Tie(self, generator)
        elif generators.ties_exist:
            self.entered_within = generators.tied_layers_here()
        if below:
            below = tuple([layer for layer in below if not layer.is_spent()])
        # This refers to earlier layers, so it is dropped at the end, or none would ever be freed.
        self._way_back: tuple[_Layers[_Value], Token[_Layers[_Value]]] | None
        self._way_back = below, stack.set((*below, self))

    def is_spent(self) -> bool:
        """Whether this context has no more use for it."""
        tie = self.tie
        return self.is_withdrawn or bool(tie and not (tie.frame or tie.reaches_this_copy()))

    def withdraw(self) -> None:
        self.is_withdrawn, self._way_back = True, None
        if self.tie:
            self.tie.cut(self)

    def leave(self, error: BaseException | None) -> bool:
        """Take this layer alone off the stack. Tasks that were started meanwhile keep it.

        False if it was pushed in a context that this one never saw.
        """
        way_back, self._way_back = self._way_back, None
        if way_back is None:
            return True
        if self.tie:
            self.tie.cut(self)
        if isinstance(error, GeneratorExit):  # the collector may be closing it, in any context
            self.is_withdrawn = not self.tie
            return True
        below, token = way_back
        layers = self.stack.get()
        try:
            self.stack.reset(token)
        except ValueError:  # this is another context, which cannot change the first
            self.is_withdrawn = not self.tie
            return bool(self.tie) or self in layers
        if layers != (*below, self):
            self.stack.set(tuple([layer for layer in layers if layer is not self]))
        return True


class ContextStack(Generic[_Value]):
    def __init__(self, name: str) -> None:
        self.variable: ContextVar[_Layers[_Value]] = ContextVar(name, default=())

    def push(self, value: _Value, generator: FrameType | None = None) -> Layer[_Value]:
        """With `generator`, the layer belongs to that frame, and not to its reader."""
        return Layer(self.variable, value, generator)

    def layers(self) -> list[Layer[_Value]]:
        """Those in force here, outermost first."""
        layers = self.variable.get()
        found = generators.in_force(layers, self.variable) if generators.ties_exist else layers
        return [layer for layer in found if not layer.is_withdrawn] if found else []

    def values(self) -> list[_Value]:
        return [layer.value for layer in self.layers()]

    def pin(self) -> None:
        """Give this context layers of its own, which no other context can withdraw."""
        values = self.values()
        self.variable.set(())
        for value in values:
            self.push(value).entered_within = ()
