"""The `with` block that calls, spans and contexts have in common."""

import sys
from types import FrameType, TracebackType
from typing import Self

from agent_events.runtime.recording.delivery import logger
from agent_events.runtime.recording.generators import generator_of


class Block:
    """Works with `with` and `async with`, once, and never hides the application's exception."""

    _was_entered = False
    _needs_context = True
    """Whether it is of no use unless it reaches the code that it surrounds."""

    def _open(self, generator: FrameType | None) -> None:
        """`generator` is the frame that the block stands in, if that is a generator's."""
        raise NotImplementedError

    def _close(self, error: BaseException | None) -> None:
        raise NotImplementedError

    def __enter__(self) -> Self:
        return self._enter(generator_of(sys._getframe(1), needs_context=self._needs_context))

    def _enter(self, generator: FrameType | None) -> Self:
        if self._was_entered:
            raise RuntimeError(f"a {type(self).__name__} can be entered only once; make a new one")
        self._was_entered = True
        self._open(generator)
        return self

    def __exit__(
        self,
        error_type: type[BaseException] | None,
        error: BaseException | None,
        traceback: TracebackType | None,
    ) -> None:
        try:
            self._close(error)
        except Exception:
            if error is None:
                raise
            logger.exception("Recording failed while another exception was passing through")

    async def __aenter__(self) -> Self:
        return self.__enter__()

    async def __aexit__(
        self,
        error_type: type[BaseException] | None,
        error: BaseException | None,
        traceback: TracebackType | None,
    ) -> None:
        self.__exit__(error_type, error, traceback)
