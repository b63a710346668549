"""The arguments of each command. They are read without any extra."""

import argparse
import re
from datetime import datetime
from pathlib import Path

from agent_events import __version__

_MOST_JOBS = 256
_A_SCHEMA = (
    "JSON Schemas, a folder of them, or one API description, as JSON or YAML;"
    " FILE#/POINTER takes one part"
)
_DATE_AND_OFFSET = re.compile(r"(\d{4}-?(?:\d\d-?\d\d|W\d\d-?\d))([-+Z].*)")


def make_parser(package: str) -> argparse.ArgumentParser:
    """A generated `package` has only the commands that read logs."""
    more = "" if package else ", and make models from schemas"
    parser = argparse.ArgumentParser(
        prog=f"python -m {package}" if package else "agent-events",
        description=f"Check, total and draw logs of events{more}.",
        epilog="Exit status: 0 clean, 1 invalid or conflicting events, 2 misuse or an unreadable file.",
    )
    parser.add_argument("--version", action="version", version=f"agent-events {__version__}")
    commands = parser.add_subparsers(required=True, metavar="COMMAND", dest="command")

    def on_logs(name: str, purpose: str) -> argparse.ArgumentParser:
        command = commands.add_parser(name, help=purpose, description=f"{purpose.capitalize()}.")
        kinds = "a log, a folder of logs, or - for standard input"
        command.add_argument("files", nargs="+", metavar="FILE", help=kinds)
        return command

    _add_validate(on_logs("validate", "list the invalid events"))
    _add_summary(on_logs("summary", "total the token usage"))
    _add_export(on_logs("export", "write one row for each call, as Parquet or CSV"))
    trace = on_logs("trace", "draw the agent events as a tree")
    trace.add_argument("--session", metavar="ID", help="only the events of this session")
    _add_prices(trace)
    if package:
        return parser
    _add_init(commands.add_parser("init", help="give this application an SDK with its own schemas"))
    _add_generate(commands.add_parser("generate", help="make typed models from a JSON Schema"))
    _add_diff(commands.add_parser("diff", help="say what an edit of a schema breaks"))
    return parser


def wants_cost(arguments: argparse.Namespace) -> bool:
    given = vars(arguments)
    return bool(given.get("cost")) or given.get("prices") is not None


def _add_validate(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--schema", metavar="SCHEMA", help="check against a schema of your own")
    _add_draft(parser)
    _add_jobs(parser)


def _add_summary(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--by",
        action="append",
        default=[],
        metavar="FIELD",
        help="group by a field of the usage event, or by day, month or outcome; repeatable",
    )
    _add_selection(parser)
    parser.add_argument("--top", type=int, metavar="N", help="only the N largest groups")
    _add_prices(parser)
    parser.add_argument("--format", choices=["table", "json", "csv"], default="table")
    _add_jobs(parser)


def _add_export(parser: argparse.ArgumentParser) -> None:
    parser.description = "Write one row for each call, as Parquet or CSV."
    parser.add_argument(
        "--out", type=Path, required=True, metavar="FILE", help="a .parquet or .csv file"
    )
    _add_selection(parser)
    _add_prices(parser)
    _add_jobs(parser)


def _add_selection(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--since", type=_time, metavar="TIME", help="from this date or time, in UTC"
    )
    parser.add_argument(
        "--until", type=_time, metavar="TIME", help="up to this one, and without it"
    )
    parser.add_argument(
        "--where",
        action="append",
        default=[],
        type=_condition,
        metavar="FIELD=VALUE",
        help="only such events; repeatable",
    )


def _add_prices(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--cost", action="store_true", help="add the cost in USD")
    parser.add_argument("--prices", metavar="FILE", help="your own rates, as JSON; implies --cost")


def _add_jobs(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--jobs", type=_jobs, default=1, metavar="N", help="read in N processes")


def _add_init(parser: argparse.ArgumentParser) -> None:
    parser.description = (
        "Copy the shipped schemas, add [tool.agent-events] to pyproject.toml, and generate an SDK."
    )
    parser.add_argument(
        "--out", type=Path, required=True, metavar="DIR", help="such as src/myapp/events"
    )
    parser.add_argument(
        "--schemas",
        type=Path,
        default=Path("schemas"),
        metavar="DIR",
        help="where the schemas go (default: %(default)s)",
    )


def _add_generate(parser: argparse.ArgumentParser) -> None:
    parser.description = (
        "Write a package of exact, typed models for a JSON Schema. Without one, do what"
        " [tool.agent-events] in pyproject.toml says."
    )
    parser.epilog = "Exit status: 0 done, 1 out of date, 2 misuse or a refused schema."
    parser.add_argument("schemas", nargs="*", metavar="SCHEMA", help=_A_SCHEMA)
    parser.add_argument("--out", type=Path, metavar="DIR", help="the package's folder")
    parser.add_argument(
        "--root", metavar="NAME", help="the root's type (default: the schema's title or file name)"
    )
    parser.add_argument(
        "--check", action="store_true", help="write nothing; fail if DIR is out of date"
    )
    parser.add_argument(
        "--defaults", action="store_true", help="read an absent key as its `default`"
    )
    parser.add_argument(
        "--keep-keys", action="store_true", help="spell each field as its key, not in snake_case"
    )
    parser.add_argument(
        "--name",
        action="append",
        default=[],
        type=_naming,
        metavar="POINTER=NAME",
        help="name the type at a place, as in '#/properties/meta=Envelope'; repeatable",
    )
    _add_draft(parser)


def _add_draft(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--draft",
        choices=["4", "6", "7", "2019-09", "2020-12"],
        help="the draft of a file that names none, or one that is not known (default: 2020-12)",
    )


def _add_diff(parser: argparse.ArgumentParser) -> None:
    parser.description = "Say whether old logs still load, and whether old readers take new events."
    parser.epilog = (
        "Exit status: 0 old logs are safe, 1 they may not be, 2 misuse or a refused schema."
    )
    parser.add_argument("old", metavar="OLD", help="the schema before the edit")
    parser.add_argument("new", metavar="NEW", help="the schema after it")
    parser.add_argument(
        "--descriptions", action="store_true", help="also list changed descriptions and examples"
    )
    _add_draft(parser)
    parser.add_argument("--format", choices=["text", "json"], default="text")


def _time(text: str) -> datetime:
    # Python takes any character between a date and a time, so `+09:00` would be nine o'clock.
    dated = _DATE_AND_OFFSET.fullmatch(text)
    try:
        return datetime.fromisoformat(f"{dated[1]}T00:00{dated[2]}" if dated else text)
    except ValueError:
        hint = "such as 2026-03-01 or 2026-03-01T09:00+01:00"
        raise argparse.ArgumentTypeError(f"{text!r} is not a date or a time, {hint}") from None


def _naming(text: str) -> tuple[str, str]:
    pointer, equals, name = text.rpartition("=")
    if not equals:
        raise argparse.ArgumentTypeError(f"{text!r} is not POINTER=NAME")
    return pointer, name


def _jobs(text: str) -> int:
    if not (text.isdecimal() and 1 <= int(text) <= _MOST_JOBS):
        raise argparse.ArgumentTypeError(f"{text!r} is not a whole number from 1 to {_MOST_JOBS}")
    return int(text)


def _condition(text: str) -> tuple[str, str]:
    name, equals, value = text.partition("=")
    if not equals:
        raise argparse.ArgumentTypeError(f"{text!r} is not FIELD=VALUE")
    return name, value
