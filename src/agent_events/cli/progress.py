"""Shows how far a command has come."""

import sys
from time import monotonic

from rich.progress import Progress, TextColumn

from agent_events.cli.console import PlainConsole
from agent_events.cli.text import printable

_SECONDS_BETWEEN_UPDATES = 0.25


class ProgressBar:
    """Appears on a terminal, once the work has taken long enough to need it."""

    def __init__(self) -> None:
        self._due = monotonic() + _SECONDS_BETWEEN_UPDATES if sys.stderr.isatty() else None
        self._bar: Progress | None = None

    def update(self, name: str, share_done: float | None) -> None:
        if self._due is None or monotonic() < self._due:
            return
        self._due = monotonic() + _SECONDS_BETWEEN_UPDATES
        if self._bar is None:
            self._bar = Progress(
                TextColumn("{task.description}", markup=False),
                *Progress.get_default_columns()[1:],
                console=PlainConsole(stderr=True),
                auto_refresh=False,  # a thread would not be safe beside forked workers
                transient=True,
                redirect_stdout=sys.stdout.isatty(),
            )
            self._task = self._bar.add_task("", total=None)
            self._bar.start()
        done = {} if share_done is None else {"total": 1.0, "completed": share_done}
        self._bar.update(self._task, description=printable(name), refresh=True, **done)  # type: ignore[arg-type]

    def close(self) -> None:
        if self._bar:
            self._bar.stop()
        self._bar = self._due = None
