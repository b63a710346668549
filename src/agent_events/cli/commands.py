"""The arguments and exit status of each command."""

import argparse
import io
import os
import sys
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import partial
from importlib.util import find_spec
from pathlib import Path

from agent_events.cli import summary, trace
from agent_events.cli.logs import UNREADABLE, Logs
from agent_events.cli.text import counted, warn

_INTERRUPTED = 130
_CODEGEN_PACKAGES = (
    "datamodel_code_generator",
    "inflect",
    "jinja2",
    "jsonschema_rs",
    "rstr",
    "ruff",
)
_LogCommand = Callable[[Logs, argparse.Namespace], None]


def run(argv: Sequence[str] | None) -> int:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    status = UNREADABLE
    try:
        try:
            arguments = _parser().parse_args(argv)
            status = arguments.run(arguments)
        finally:
            sys.stdout.flush()  # also after --help
    except KeyboardInterrupt:
        return _INTERRUPTED
    except OSError as error:
        # Otherwise Python would fail again, on the flush at exit.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        if not isinstance(error, BrokenPipeError):
            warn(f"cannot write the output: {error.strerror}")
            return UNREADABLE
    return status


def _on_logs(command: _LogCommand, arguments: argparse.Namespace) -> int:
    logs = Logs(arguments.files, reports_to_stdout=command is _validate)
    with suppress(BrokenPipeError):  # the reader has seen enough, and the status still holds
        command(logs, arguments)
    return logs.exit_status


def _on_schemas(name: str, arguments: argparse.Namespace) -> int:
    if not all(map(find_spec, _CODEGEN_PACKAGES)):
        warn(f"{name} needs the extra `codegen`: install agent-events[codegen]")
        return UNREADABLE
    from agent_events.cli import schemas

    if name == "diff":
        return schemas.diff(arguments.old, arguments.new, as_json=arguments.format == "json")
    return schemas.generate(
        arguments.schema, arguments.out, arguments.root, only_check=arguments.check
    )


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


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="agent-events",
        description="Check, total and draw logs of events, and make models from schemas.",
        epilog="Exit status: 0 clean, 1 invalid events, 2 misuse or an unreadable file.",
    )
    subparsers = parser.add_subparsers(required=True, metavar="COMMAND")
    for name, command, purpose in (
        ("validate", _validate, "list the invalid events"),
        ("summary", summary.run, "total the token usage"),
        ("trace", _trace, "draw the agent events as a tree"),
    ):
        subparser = subparsers.add_parser(
            name, help=purpose, description=f"{purpose.capitalize()}."
        )
        subparser.set_defaults(run=partial(_on_logs, command))
        subparser.add_argument(
            "files",
            nargs="+",
            metavar="FILE",
            help="a log, a folder of logs, or - for standard input",
        )
        if command is summary.run:
            summary.add_options(subparser)
        elif command is _trace:
            subparser.add_argument(
                "--session", metavar="ID", help="only the events of this session"
            )
    _add_generate(subparsers.add_parser("generate", help="make typed models from a JSON Schema"))
    _add_diff(subparsers.add_parser("diff", help="say what an edit of a schema breaks"))
    return parser


def _add_generate(parser: argparse.ArgumentParser) -> None:
    parser.description = "Write a package of exact, typed models for a JSON Schema."
    parser.epilog = "Exit status: 0 done, 1 out of date, 2 misuse or a refused schema."
    parser.set_defaults(run=partial(_on_schemas, "generate"))
    parser.add_argument("schema", type=Path, metavar="SCHEMA", help="a JSON file")
    parser.add_argument(
        "--out", type=Path, required=True, metavar="DIR", help="the package's folder"
    )
    parser.add_argument(
        "--root", metavar="NAME", help="the root's type (default: the schema's title or file name)"
    )
    parser.add_argument(
        "--check", action="store_true", help="write nothing; fail if DIR is out of date"
    )


def _add_diff(parser: argparse.ArgumentParser) -> None:
    parser.description = "Say whether old logs still load, and whether old readers take new events."
    parser.epilog = (
        "Exit status: 0 old logs are safe, 1 they may not be, 2 misuse or a refused schema."
    )
    parser.set_defaults(run=partial(_on_schemas, "diff"))
    parser.add_argument("old", type=Path, metavar="OLD", help="the schema before the edit")
    parser.add_argument("new", type=Path, metavar="NEW", help="the schema after it")
    parser.add_argument("--format", choices=["text", "json"], default="text")
