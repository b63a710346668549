"""Runs a command, or says which extra it needs."""

import argparse
import io
import os
import sys
from collections.abc import Sequence
from importlib.util import find_spec

from agent_events.cli.arguments import make_parser
from agent_events.cli.text import UNREADABLE, warn

_INTERRUPTED = 130
_PACKAGES = {
    "cli": ["rich"],
    "codegen": ["datamodel_code_generator", "inflect", "jinja2", "jsonschema_rs", "rstr", "ruff"],
    "prices": ["genai_prices"],
}


def main(argv: Sequence[str] | None = None) -> int:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    status = UNREADABLE
    try:
        try:
            status = _run(make_parser().parse_args(argv))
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


def _run(arguments: argparse.Namespace) -> int:
    name = arguments.command
    extras = ["codegen" if name in ("generate", "diff") else "cli"]
    if name == "summary" and (arguments.cost or arguments.prices is not None):
        name, extras = "summary --cost", [*extras, "prices"]
    if missing := [extra for extra in extras if not all(map(find_spec, _PACKAGES[extra]))]:
        named = " and ".join(f"the extra `{extra}`" for extra in missing)
        warn(f"{name} needs {named}: install agent-events[{','.join(missing)}]")
        return UNREADABLE

    if "cli" in extras:
        from agent_events.cli import log_commands

        return log_commands.run(arguments)

    from agent_events.cli import schemas

    if name == "diff":
        return schemas.diff(arguments.old, arguments.new, as_json=arguments.format == "json")
    return schemas.generate(
        arguments.schema, arguments.out, arguments.root, only_check=arguments.check
    )
