"""Reads the files of a command, and reports what is wrong with them."""

import sys
from collections.abc import Iterator, Sequence
from contextlib import closing, nullcontext
from pathlib import Path
from typing import IO

from agent_events.cli.progress import ProgressBar
from agent_events.cli.text import CLEAN, INVALID, UNREADABLE, counted, printable, warn
from agent_events.errors import InvalidEventError
from agent_events.jsonl import read_events
from agent_events.jsonl.folders import logs_in
from agent_events.models.events import Event


class _ReportError(Exception):
    """Carries a failure to print past the handler for failures to read."""


class Logs:
    def __init__(self, files: Sequence[str], *, reports_to_stdout: bool) -> None:
        self._files, self._reports_to_stdout = files, reports_to_stdout
        self.name = ""
        """The file that is being read."""
        self.invalid = 0
        self.exit_status = CLEAN
        self.not_a_log: str | None = None
        """A file to pass over in a folder."""

    def __iter__(self) -> Iterator[Event]:
        for file in self._each_file():
            self.name = "<stdin>" if file == "-" else file
            try:
                with (
                    nullcontext(sys.stdin.buffer)
                    if file == "-"
                    else Path(file).open("rb") as stream
                ):
                    yield from self._read(stream)
            except _ReportError as error:
                raise error.args[0] from None
            except OSError as error:
                self.exit_status = UNREADABLE
                warn(f"{self.name}: {error.strerror or error}")

    def report_left_out(self, repeats: int) -> None:
        if repeats:
            warn(f"left out {counted(repeats, 'repeat')} of an event_id")
        if self.invalid:
            warn(f"skipped {counted(self.invalid, 'invalid event')}")

    def _each_file(self) -> Iterator[str]:
        other = self.not_a_log and Path(self.not_a_log).resolve()
        for name in self._files:
            try:
                is_folder = name != "-" and Path(name).is_dir()
                yield from (
                    [str(f) for f in logs_in(name) if f.resolve() != other] if is_folder else [name]
                )
            except OSError as error:
                self.exit_status = UNREADABLE
                warn(f"{error.filename}: {error.strerror}")

    def _read(self, stream: IO[bytes]) -> Iterator[Event]:
        with closing(ProgressBar(self.name, stream)) as self._progress:
            for event in read_events(stream, on_invalid=self._report):
                self._progress.update()
                yield event

    def _report(self, error: InvalidEventError) -> None:
        self.invalid += 1
        self.exit_status = max(self.exit_status, UNREADABLE if error.ends_file else INVALID)
        reasons = "; ".join(
            f"{field}: {reason}" if field else reason for field, reason in error.problems
        )
        try:
            self._progress.update()
            report = printable(f"{self.name}:{error.line}: {reasons}")
            print(report, file=sys.stdout if self._reports_to_stdout else sys.stderr)
        except OSError as failure:
            raise _ReportError(failure) from None
