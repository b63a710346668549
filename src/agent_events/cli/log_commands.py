"""The commands that read logs: `validate`, `summary`, `export` and `trace`."""

import argparse
from collections.abc import Callable
from contextlib import closing, suppress
from functools import partial

from agent_events.billing import parallel
from agent_events.billing.calls import event_in
from agent_events.billing.chunks import Chunk
from agent_events.billing.scanning import scanner_of
from agent_events.cli import bills, trace
from agent_events.cli.logs import Logs
from agent_events.cli.text import UNREADABLE, counted, warn
from agent_events.runtime.codec import loads
from agent_events.runtime.errors import InvalidEventError
from agent_events.runtime.sdk import Sdk


def run(sdk: Sdk, arguments: argparse.Namespace) -> int:
    commands = {
        "validate": _validate,
        "summary": bills.summary,
        "export": bills.export,
        "trace": _trace,
    }
    command = commands[arguments.command]
    logs = Logs(
        sdk,
        arguments.files,
        reports_to_stdout=command is _validate,
        not_a_log=getattr(arguments, "prices", None),
        is_any_json=bool(getattr(arguments, "schema", None)),
    )
    try:
        # If the reader of the output has seen enough, the status still holds.
        with closing(logs.progress), suppress(BrokenPipeError):
            command(logs, arguments)
    except (ValueError, parallel.WorkerDiedError) as error:
        warn(str(error))
        return UNREADABLE
    return logs.exit_status


def _validate(logs: Logs, arguments: argparse.Namespace) -> None:
    load: Callable[[bytes], object] | None = partial(_checked, logs.sdk)
    if arguments.schema is not None:
        from agent_events.cli import schemas  # it needs the extra `codegen`

        load = schemas.loader_for(arguments)
    if load is None:
        logs.exit_status = UNREADABLE
        return
    valid, chunks = 0, logs.chunks(arguments.jobs, follows_input=True)
    with closing(parallel.in_order(partial(_errors_in, load), chunks, arguments.jobs)) as results:
        for chunk, errors in results:
            valid += len(chunk.records) - len(errors)
            for error in errors:
                logs.invalid(chunk, error)
            logs.finished(chunk)
    logs.progress.close()
    print(f"{counted(valid, 'valid event')}, {logs.invalid_count} invalid")


def _checked(sdk: Sdk, line: bytes) -> object:
    return scanner_of(sdk)(line) or loads(sdk, line)


def _errors_in(load: Callable[[bytes], object], chunk: Chunk) -> list[InvalidEventError]:
    found = (event_in(record, load) for record in chunk.records)
    return [each for each in found if type(each) is InvalidEventError]


def _trace(logs: Logs, arguments: argparse.Namespace) -> None:
    query = bills.query_of(logs.sdk, arguments)
    tree = trace.Trace(logs.chunks(), logs, session=arguments.session, query=query)
    logs.report_left_out(tree.notes)
    if arguments.session is not None and not tree.roots:
        warn(f"no agent event has the session {arguments.session}")
        logs.exit_status = UNREADABLE
        return
    trace.draw(tree)
    bills.report_prices(tree.notes, arguments)
