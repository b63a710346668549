"""Runs a command, or says which extra it needs."""

import argparse
import atexit
import gc
import io
import os
import signal
import sys
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from importlib import import_module
from importlib.util import find_spec

from agent_events.cli.arguments import make_parser, wants_cost
from agent_events.cli.text import UNREADABLE, warn
from agent_events.runtime.sdk import Sdk

_INTERRUPTED = 130
_EXTRAS = {"init": "codegen", "generate": "codegen", "diff": "codegen", "export": "tables"}
_PACKAGES = {
    "cli": ["rich"],
    "codegen": [
        "datamodel_code_generator",
        "inflect",
        "jinja2",
        "jsonschema_rs",
        "rstr",
        "yamlcore",
    ],
    "prices": ["genai_prices"],
    "tables": ["pyarrow", "rich", "genai_prices"],
}


def main(argv: Sequence[str] | None = None, *, sdk: Sdk | None = None, package: str = "") -> int:
    """Without `sdk`, logs hold the shipped events. With it, `package` is what `python -m` ran."""
    sys.stderr = sys.stderr or io.StringIO()  # if it is closed, `print` would use standard output
    if sys.stdout is None:
        warn("cannot write the output: standard output is closed")
        return UNREADABLE
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    status = UNREADABLE
    try:
        try:
            with _stop_signals_as_interrupts():
                arguments = make_parser(package).parse_args(argv)
                if argv is None:
                    _collect_less_garbage(arguments.command)
                status = _run(arguments, sdk)
        finally:
            sys.stdout.flush()  # also after --help
    except KeyboardInterrupt:
        warn("interrupted")
        return _INTERRUPTED
    except OSError as error:
        # Otherwise Python would fail again, on the flush at exit.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        if not isinstance(error, BrokenPipeError):
            warn(f"cannot write the output: {error.strerror}")
            return UNREADABLE
    return status


def _collect_less_garbage(command: str) -> None:
    """For a process of the command's own, where the collector would take time and free little."""
    if command in ("init", "generate"):  # these keep most of what they build until the end
        gc.disable()
        atexit.register(gc.freeze)  # or Python would collect once more as it exits
    else:
        gc.set_threshold(50_000)  # more objects than one chunk of a log makes


@contextmanager
def _stop_signals_as_interrupts() -> Iterator[None]:
    """So that a command that is told to stop still removes its workers and unfinished files."""
    names = ("SIGTERM", "SIGHUP") if threading.current_thread() is threading.main_thread() else ()
    known = [getattr(signal, name) for name in names if hasattr(signal, name)]
    ours = [number for number in known if signal.getsignal(number) == signal.SIG_DFL]
    for number in ours:
        signal.signal(number, signal.default_int_handler)
    try:
        yield
    finally:
        for number in ours:
            signal.signal(number, signal.SIG_DFL)


def _run(arguments: argparse.Namespace, sdk: Sdk | None) -> int:
    name = arguments.command
    extras = [_EXTRAS.get(name, "cli")]
    if wants_cost(arguments) and name != "export":
        name, extras = f"{name} --cost", [*extras, "prices"]
    if name == "validate" and arguments.schema is not None:
        name, extras = "validate --schema", [*extras, "codegen"]
    if missing := [extra for extra in extras if not all(map(find_spec, _PACKAGES[extra]))]:
        named = " and ".join(f"the extra `{extra}`" for extra in missing)
        warn(f"{name} needs {named}: install agent-events[{','.join(missing)}]")
        return UNREADABLE

    if _EXTRAS.get(name) != "codegen":
        from agent_events.cli import log_commands

        # Only now, since `generate` must run while the shipped models are broken.
        return log_commands.run(sdk or import_module("agent_events.models.events").SDK, arguments)

    from agent_events.cli import schemas

    return {"init": schemas.init, "generate": schemas.generate, "diff": schemas.diff}[name](
        arguments
    )
