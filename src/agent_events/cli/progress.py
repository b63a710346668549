"""Shows how far a command has read."""

import os
import sys
from time import monotonic
from typing import IO

from rich.progress import Progress, TextColumn

from agent_events.cli.console import PlainConsole
from agent_events.cli.text import printable

_SECONDS_BETWEEN_UPDATES = 0.25


class ProgressBar:
    """Appears on a terminal, once a file has taken long enough to need it."""

    def __init__(self, name: str, stream: IO[bytes]) -> None:
        self._name, self._stream = name, stream
        self._due = monotonic() + _SECONDS_BETWEEN_UPDATES if sys.stderr.isatty() else None
        self._bar: Progress | None = None

    def update(self) -> None:
        if self._due is None or monotonic() < self._due:
            return
        self._due = monotonic() + _SECONDS_BETWEEN_UPDATES
        size = os.fstat(self._stream.fileno()).st_size if self._stream.seekable() else None
        if self._bar is None:
            self._bar = Progress(
                TextColumn("{task.description}", markup=False),
                *Progress.get_default_columns()[1:],
                console=PlainConsole(stderr=True),
                transient=True,
                redirect_stdout=sys.stdout.isatty(),
            )
            self._task = self._bar.add_task(printable(self._name), total=size)
            self._bar.start()
        self._bar.update(self._task, total=size, completed=self._stream.tell() if size else 0)

    def close(self) -> None:
        if self._bar:
            self._bar.stop()
