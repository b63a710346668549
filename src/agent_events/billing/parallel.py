"""Runs a function over many inputs in several processes, and gives the results in order.

`ProcessPoolExecutor` waits for ever if a worker dies while it is sending a result. Here each
worker has a pipe of its own, so its death is always seen.
"""

import multiprocessing
import signal
from collections import deque
from collections.abc import Callable, Generator, Iterable
from contextlib import suppress
from multiprocessing.connection import Connection
from typing import Any, TypeVar

_Input = TypeVar("_Input")
_Result = TypeVar("_Result")


class WorkerDiedError(Exception):
    def __init__(self) -> None:
        super().__init__("a worker process died, perhaps for lack of memory; try fewer --jobs")


def in_order(
    function: Callable[[_Input], _Result], inputs: Iterable[_Input], jobs: int
) -> Generator[tuple[_Input, _Result], None, None]:
    """Each input with its result. Closing the generator ends the workers."""
    if jobs == 1:
        yield from ((each, function(each)) for each in inputs)
        return
    workers: list[_Worker] = []
    busy: deque[tuple[_Input, _Worker]] = deque()
    try:
        for each in inputs:
            if len(workers) < jobs:
                workers.append(worker := _Worker(function, workers))
                done = []
            else:
                earlier, worker = busy.popleft()
                done = [(earlier, worker.result())]
            worker.give(each)  # first, so that it works while the result is being used
            busy.append((each, worker))
            yield from done
        yield from ((each, worker.result()) for each, worker in busy)
    finally:
        for worker in workers:
            worker.stop()


class _Worker:
    def __init__(self, function: Callable[[Any], object], earlier: "list[_Worker]") -> None:
        self._pipe, far_end = multiprocessing.Pipe()
        parents_ends = [worker._pipe for worker in (*earlier, self)]
        self._process = multiprocessing.Process(
            target=_serve, args=(function, far_end, parents_ends), daemon=True
        )
        with far_end:
            self._process.start()

    def give(self, task: object) -> None:
        try:
            self._pipe.send(task)
        except OSError:
            raise WorkerDiedError from None

    def result(self) -> Any:
        try:
            result, error = self._pipe.recv()
        except (EOFError, OSError):
            raise WorkerDiedError from None
        if error is not None:
            raise error
        return result

    def stop(self) -> None:
        self._process.kill()
        self._process.join()
        self._pipe.close()


def _serve(function: Callable[[Any], object], pipe: Connection, parents_ends: list[Any]) -> None:
    for name in {"SIGINT", "SIGHUP"} & {*dir(signal)}:  # these are for the parent to answer
        signal.signal(getattr(signal, name), signal.SIG_IGN)
    signal.signal(signal.SIGTERM, signal.SIG_DFL)
    for end in parents_ends:  # or this process would not notice that the parent has gone
        end.close()
    with suppress(EOFError, OSError):
        while True:
            task = pipe.recv()
            try:
                answer: tuple[object, Exception | None] = function(task), None
            except Exception as error:
                answer = None, error
            pipe.send(answer)
