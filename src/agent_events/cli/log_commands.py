"""The commands `validate`, `summary` and `trace`. They need the extra `cli`."""

import argparse
from contextlib import suppress

from agent_events.cli import summary, trace
from agent_events.cli.logs import Logs
from agent_events.cli.text import UNREADABLE, counted, warn


def run(arguments: argparse.Namespace) -> int:
    command = {"validate": _validate, "summary": summary.run, "trace": _trace}[arguments.command]
    logs = Logs(arguments.files, reports_to_stdout=command is _validate)
    with suppress(BrokenPipeError):  # the reader has seen enough, and the status still holds
        command(logs, arguments)
    return logs.exit_status


def _validate(logs: Logs, arguments: argparse.Namespace) -> None:
    valid = sum(1 for _ in logs)
    print(f"{counted(valid, 'valid event')}, {logs.invalid} invalid")


def _trace(logs: Logs, arguments: argparse.Namespace) -> None:
    tree = trace.Trace(logs, session=arguments.session)
    logs.report_left_out(tree.repeats)
    if arguments.session is not None and not tree.roots:
        warn(f"no agent event has the session {arguments.session}")
        logs.exit_status = UNREADABLE
    else:
        trace.draw(tree)
