"""The arguments of each command. They are read without any extra."""

import argparse
from datetime import datetime
from importlib.metadata import version
from pathlib import Path

from agent_events.selection import GROUP_FIELDS


class _ShowVersion(argparse.Action):
    """Looks the version up only when asked, so that the commands also run without an install."""

    def __call__(self, parser: argparse.ArgumentParser, *given: object, **named: object) -> None:
        print(parser.prog, version(parser.prog))
        parser.exit()


def make_parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="agent-events",
        description="Check, total and draw logs of events, and make models from schemas.",
        epilog="Exit status: 0 clean, 1 invalid events, 2 misuse or an unreadable file.",
    )
    parser.add_argument("--version", action=_ShowVersion, nargs=0, help="show the version and exit")
    commands = parser.add_subparsers(required=True, metavar="COMMAND", dest="command")

    def on_logs(name: str, purpose: str) -> argparse.ArgumentParser:
        command = commands.add_parser(name, help=purpose, description=f"{purpose.capitalize()}.")
        kinds = "a log, a folder of logs, or - for standard input"
        command.add_argument("files", nargs="+", metavar="FILE", help=kinds)
        return command

    on_logs("validate", "list the invalid events")
    _add_summary(on_logs("summary", "total the token usage"))
    trace = on_logs("trace", "draw the agent events as a tree")
    trace.add_argument("--session", metavar="ID", help="only the events of this session")
    _add_generate(commands.add_parser("generate", help="make typed models from a JSON Schema"))
    _add_diff(commands.add_parser("diff", help="say what an edit of a schema breaks"))
    return parser


def _add_summary(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--by",
        action="append",
        default=[],
        choices=GROUP_FIELDS,
        metavar="FIELD",
        help=f"group by this field; repeatable. One of: {', '.join(GROUP_FIELDS)}",
    )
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
    parser.add_argument("--top", type=int, metavar="N", help="only the N largest groups")
    parser.add_argument("--cost", action="store_true", help="add the cost in USD, and rank by it")
    parser.add_argument("--prices", metavar="FILE", help="your own rates, as JSON; implies --cost")
    parser.add_argument("--format", choices=["table", "json", "csv"], default="table")


def _add_generate(parser: argparse.ArgumentParser) -> None:
    parser.description = "Write a package of exact, typed models for a JSON Schema."
    parser.epilog = "Exit status: 0 done, 1 out of date, 2 misuse or a refused schema."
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
    parser.add_argument("old", type=Path, metavar="OLD", help="the schema before the edit")
    parser.add_argument("new", type=Path, metavar="NEW", help="the schema after it")
    parser.add_argument("--format", choices=["text", "json"], default="text")


def _time(text: str) -> datetime:
    try:
        return datetime.fromisoformat(text)
    except ValueError:
        hint = "such as 2026-03-01 or 2026-03-01T09:00+01:00"
        raise argparse.ArgumentTypeError(f"{text!r} is not a date or a time, {hint}") from None


def _condition(text: str) -> tuple[str, str]:
    name, equals, value = text.partition("=")
    if not equals:
        raise argparse.ArgumentTypeError(f"{text!r} is not FIELD=VALUE")
    return name, value
