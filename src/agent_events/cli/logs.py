"""Reads the files of a command, and reports what is wrong with them."""

import errno
import sys
from collections.abc import Iterator, Sequence
from pathlib import Path

from agent_events.billing.calls import Notes
from agent_events.billing.chunks import MOST_RECORDS, Chunk, chunks_of_log
from agent_events.cli.progress import ProgressBar
from agent_events.cli.text import CLEAN, INVALID, UNREADABLE, counted, printable, warn
from agent_events.runtime.errors import InvalidEventError
from agent_events.runtime.jsonl.folders import LogFile, logs_in
from agent_events.runtime.sdk import Sdk
from agent_events.runtime.shapes import UsageShape

_MOST_RECORDS_FOR_A_WORKER = 2000  # since each exchange with another process takes time


class Logs:
    """The logs on a command line. It is also the `Listener` that reports on them."""

    def __init__(
        self,
        sdk: Sdk,
        names: Sequence[str],
        *,
        reports_to_stdout: bool = False,
        not_a_log: str | None = None,
        is_any_json: bool = False,
    ) -> None:
        """`not_a_log` is a file to pass over in a folder, such as that of the prices.

        With `is_any_json`, a log there need not hold the events of `sdk`.
        """
        self.sdk, keys = sdk, [] if is_any_json else sdk.signature_keys
        self.files = [file for name in names for file in _files_in(name, not_a_log, keys)]
        """Each file, or the error of a folder that could not be listed."""
        self.invalid_count = 0
        self.exit_status = CLEAN
        self.progress = ProgressBar()
        self._reports_to_stdout = reports_to_stdout

    def chunks(self, jobs: int = 1, *, follows_input: bool = False) -> Iterator[Chunk]:
        """With `follows_input`, one job gets each line of a pipe as soon as it has come."""
        most = MOST_RECORDS if jobs == 1 else _MOST_RECORDS_FOR_A_WORKER
        for file in self.files:
            if isinstance(file, OSError):
                yield Chunk(str(file.filename), [], file)
            elif file.path == "-":
                of_input = 1 if follows_input and jobs == 1 else most
                for chunk in chunks_of_log(sys.stdin.buffer, most_records=of_input):
                    yield chunk._replace(file="<stdin>")
            else:
                yield from chunks_of_log(file, most_records=most)

    def invalid(self, chunk: Chunk, error: InvalidEventError) -> None:
        self.invalid_count += 1
        self.exit_status = max(self.exit_status, UNREADABLE if error.ends_file else INVALID)
        reasons = "; ".join(
            f"{field}: {reason}" if field else reason for field, reason in error.problems
        )
        report = printable(f"{chunk.file}:{error.line}: {reasons}")
        print(report, file=sys.stdout if self._reports_to_stdout else sys.stderr)

    def conflict(self, chunk: Chunk, line: int, event: UsageShape, reason: str) -> None:
        self.exit_status = max(self.exit_status, INVALID)
        warn(f"{chunk.file}:{line}: {event.event_id} is left out: {reason}")

    def finished(self, chunk: Chunk) -> None:
        self.progress.update(chunk.file, chunk.share_read)
        if chunk.failure:
            self.exit_status = UNREADABLE
            warn(f"{chunk.file}: {chunk.failure.strerror or chunk.failure}")

    def report_left_out(self, notes: Notes) -> None:
        self.progress.close()
        if notes.repeats:
            warn(f"left out {counted(notes.repeats, 'repeat')} of an event or a request")
        if self.invalid_count:
            warn(f"skipped {counted(self.invalid_count, 'invalid event')}")
        if notes.shared_request_ids:
            count = counted(notes.shared_request_ids, "event")
            warn(f"{count} with the provider_request_id of another: is a call recorded twice?")


def _files_in(name: str, not_a_log: str | None, keys: list[str]) -> list[LogFile | OSError]:
    try:
        if name == "-":
            if sys.stdin is None:
                raise OSError(errno.EBADF, "standard input is closed", "<stdin>")
            return [LogFile(name, None, 0)]
        other = not_a_log and Path(name).is_dir() and Path(not_a_log).resolve()
        return [file for file in logs_in(name, keys) if Path(file.path).resolve() != other]
    except OSError as error:
        return [error]
