"""Gives each generator blocks of its own.

A generator runs in the context of whoever reads it (PEP 567), and its readers may change. So a
block in a generator is tied to the generator's frame instead. It applies while that frame is on the
stack, and in the work that the generator hands to a task or a thread.
"""

import sys
from collections.abc import Callable
from inspect import CO_ASYNC_GENERATOR, CO_GENERATOR
from opcode import opmap
from threading import get_ident
from types import FrameType
from typing import TYPE_CHECKING, Any, TypeAlias, TypeVar
from weakref import WeakKeyDictionary

if TYPE_CHECKING:
    from asyncio import AbstractEventLoop, Task

    from agent_events.runtime.recording.stack import Layer

Layers: TypeAlias = "tuple[Layer[Any], ...]"
_Result = TypeVar("_Result")

_YIELDS = CO_GENERATOR | CO_ASYNC_GENERATOR
# These functions enter a block for their caller, as those of `contextlib` do.
_ENTERERS = {"__enter__", "__aenter__", "enter_context", "enter_async_context", "enterContext"}
_WORKERS = ("anyio._backends", "trio._threads", "concurrent.futures", __name__)
_RESUME_AFTER_AWAIT = 3  # the low two bits of the argument of RESUME, as the module `dis` documents

ties_exist = False
"""Until the first block in a generator, nobody needs to look for one."""
_open: "dict[FrameType, list[Layer[Any]]]" = {}
_given_to_tasks: "WeakKeyDictionary[Task[Any], Layers]" = WeakKeyDictionary()


def generator_of(frame: FrameType | None, *, needs_context: bool) -> FrameType | None:
    """The generator that enters a block, given the frame that called its `__enter__`.

    A context manager or a test's fixture does not count, since it is meant to reach its reader.
    """
    is_direct = True
    while frame:
        if frame.f_code.co_flags & _YIELDS:
            driver = frame.f_back
            if not (driver and driver.f_code.co_name in _ENTERERS):
                return None if driver and _runs_fixtures(driver) else frame
        elif frame.f_code.co_name not in _ENTERERS:
            if needs_context and not is_direct and _module_of(frame).startswith(_WORKERS):
                raise RuntimeError(
                    "this block is entered on its own in a worker thread, so it would apply to no"
                    " call. If it is in a FastAPI dependency, make that `async def`."
                )
            return None
        frame, is_direct = frame.f_back, False
    return None


class Tie:
    """Ties one layer to the generator that entered its block."""

    def __init__(self, layer: "Layer[Any]", frame: FrameType) -> None:
        global ties_exist
        ties_exist = True
        self.frame: FrameType | None = frame
        _open.setdefault(frame, []).append(layer)
        loop = _running_loop()
        self._only_thread = None if loop else get_ident()
        if loop and not isinstance(factory := loop.get_task_factory(), _TaskFactory):
            loop.set_task_factory(_TaskFactory(factory))

    def cut(self, layer: "Layer[Any]") -> None:
        if frame := self.frame:
            self.frame = None
            _open[frame].remove(layer)
            if not _open[frame]:
                del _open[frame]

    def reaches_this_copy(self) -> bool:
        """Whether the block applies in a copy of the context that no hook saw being handed over.

        Without an event loop, such a copy was made for a thread of the program's own. With one, it
        was made for a worker of anyio, whose caller waits for it: so the generator must be waiting.
        """
        if self._only_thread is not None:
            return self._only_thread != get_ident()
        return self.frame is not None and _is_awaiting(self.frame)


def in_force(layers: Layers, stack: object) -> "list[Layer[Any]]":
    """The layers of one stack that apply here, outermost first. `layers` are the context's."""
    tied, is_certain = _tied_layers_here()
    found = [
        layer
        for layer in layers
        if not layer.tie or not (is_certain or layer in tied or not layer.tie.reaches_this_copy())
    ]
    for layer in (layer for layer in tied if layer.stack is stack):
        nearer = (index for index, other in enumerate(found) if layer in other.entered_within)
        found.insert(next(nearer, len(found)), layer)
    return found


def tied_layers_here() -> Layers:
    return _tied_layers_here()[0] if ties_exist else ()


def run_apart(given: Layers, work: Callable[[], _Result]) -> _Result:
    """Run `work` with these layers of generators, and with none from the frames beneath."""
    return work()


def _tied_layers_here() -> tuple[Layers, bool]:
    """The layers of generators that apply here, and whether it is certain that no others do."""
    running: list[Layer[Any]] = []
    frame: FrameType | None = sys._getframe(1)
    while frame and frame.f_code is not run_apart.__code__:
        if frame in _open:
            running[:0] = _open[frame]
        frame = frame.f_back
    given = frame.f_locals["given"] if frame else _given_to_this_task()
    return tuple(dict.fromkeys([*(given or ()), *running])), given is not None


class _TaskFactory:
    """Notes which generators' blocks each new task starts in, and changes nothing about the task."""

    def __init__(self, earlier: Callable[..., Any] | None) -> None:
        self._earlier = earlier

    def __call__(self, loop: "AbstractEventLoop", coroutine: Any, **options: Any) -> Any:
        given = tied_layers_here()
        if self._earlier:
            task = self._earlier(loop, coroutine, **options)
        else:
            task = sys.modules["asyncio"].Task(coroutine, loop=loop, **options)
        _given_to_tasks[task] = given
        return task


def _given_to_this_task() -> "Layers | None":
    task = sys.modules["asyncio"].current_task() if _running_loop() else None
    return _given_to_tasks.get(task) if task else None


def _running_loop() -> "AbstractEventLoop | None":
    """A program that has not imported asyncio has no loop, and need not wait for the import."""
    try:
        return sys.modules["asyncio"].get_running_loop()  # type: ignore[no-any-return]
    except (KeyError, AttributeError, RuntimeError):
        return None


def _is_awaiting(frame: FrameType) -> bool:
    """False if the generator has stopped at a `yield`."""
    if frame.f_back:
        return True  # it has not yet stopped at all
    code = frame.f_code.co_code
    resume = frame.f_lasti + 2 * (code[frame.f_lasti] != opmap["RESUME"])
    return code[resume] != opmap["RESUME"] or code[resume + 1] & 3 == _RESUME_AFTER_AWAIT


def _runs_fixtures(frame: FrameType) -> bool:
    is_of_pytest = _module_of(frame).startswith(("_pytest", "pytest_", "pluggy"))
    return is_of_pytest or frame.f_code.co_name == "_run_tests_and_fixtures"  # anyio's plugin


def _module_of(frame: FrameType) -> str:
    return str(frame.f_globals.get("__name__"))
