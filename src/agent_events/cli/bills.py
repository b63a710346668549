"""`agent-events summary` and `export`, and what they say beside their figures."""

import argparse
from collections import defaultdict
from collections.abc import Iterable
from pathlib import Path

from agent_events.billing.calls import Notes, Query
from agent_events.billing.rates import read_rates
from agent_events.billing.selection import Selection
from agent_events.billing.summary import summary_of
from agent_events.cli.arguments import wants_cost
from agent_events.cli.logs import Logs
from agent_events.cli.summary_formats import WRITERS, Report
from agent_events.cli.text import UNREADABLE, counted, printable, warn
from agent_events.runtime.sdk import Sdk

_MOST_MODELS_NAMED = 20


def summary(logs: Logs, arguments: argparse.Namespace) -> None:
    query = query_of(logs.sdk, arguments)
    totals = summary_of(
        logs.chunks(arguments.jobs),
        query,
        logs,
        by=arguments.by,
        top=arguments.top,
        jobs=arguments.jobs,
    )
    logs.report_left_out(totals)
    WRITERS[arguments.format](Report(totals, arguments.by, has_cost=query.has_cost))
    report_prices(totals, arguments)


def export(logs: Logs, arguments: argparse.Namespace) -> None:
    from agent_events.billing.export import write_table

    out: Path = arguments.out
    _refuse_unusable(
        out,
        [*(file.path for file in logs.files if not isinstance(file, OSError)), arguments.prices],
    )

    def check_that_all_was_read() -> None:
        if logs.exit_status == UNREADABLE:
            raise ValueError(f"a log could not be read to its end, so {out} was not written")

    query = query_of(logs.sdk, arguments)
    try:
        rows, notes = write_table(
            logs.chunks(arguments.jobs),
            query,
            logs,
            out,
            arguments.jobs,
            before_saving=check_that_all_was_read,
        )
    except OSError as error:  # a broken pipe too, since here it has cost the output
        raise ValueError(f"cannot write {out}: {error.strerror or error}") from None
    logs.report_left_out(notes)
    if not rows:
        warn("no call was found, so the table has only its columns")
    print(printable(f"Wrote {counted(rows, 'call')} to {out}"))
    report_prices(notes, arguments)


def query_of(sdk: Sdk, arguments: argparse.Namespace) -> Query:
    given, where = vars(arguments), defaultdict[str, list[str]](list)
    for name, value in given.get("where", ()):
        where[name].append(value)
    rates = None if arguments.prices is None else read_rates(arguments.prices)
    return Query(
        Selection(sdk, given.get("since"), given.get("until"), where), wants_cost(arguments), rates
    )


def report_prices(notes: Notes, arguments: argparse.Namespace) -> None:
    if not wants_cost(arguments):
        return
    from agent_events.billing.pricing import DATA_VERSION

    own_file = arguments.prices
    warn(f"prices are from {f'{own_file}, then ' if own_file else ''}{DATA_VERSION}")
    if notes.list_priced_calls:
        calls = counted(notes.list_priced_calls, "call")
        warn(f"{calls} to an unknown vendor took the list price of the model's maker")
    if unpriced := notes.unpriced_models.most_common():
        models = [f"{model} ({counted(calls, 'call')})" for model, calls in unpriced]
        warn(f"no price for {_some_of(models)}; see --prices")
    if notes.models_without_vendor:
        warn(
            f"the vendor of {_some_of(sorted(notes.models_without_vendor))} is unknown; name it in"
            " provider_adapter when you record, or give a rate with --prices"
        )
    for name, keys in notes.missing_rates.items():
        warn(f"{own_file}: to price every call, add {', '.join(sorted(keys))} to {name!r}")
    for name in notes.unused_rates:
        warn(f"{own_file}: the rate for {name!r} matched no call")


def _some_of(names: list[str]) -> str:
    more = len(names) - _MOST_MODELS_NAMED
    return ", ".join(names[:_MOST_MODELS_NAMED]) + (f", and {more} more" if more > 0 else "")


def _refuse_unusable(out: Path, inputs: Iterable[str | None]) -> None:
    paths = (Path("/dev/stdin" if name == "-" else name).expanduser() for name in inputs if name)
    if out.exists() and any(path.exists() and out.samefile(path) for path in paths):
        raise ValueError(f"{out} is one of the inputs, so it is not replaced")
    if out.suffix.lower() not in (".parquet", ".csv"):
        raise ValueError(f"--out must end in .parquet or .csv, and {out} does not")
    if out.exists() and not out.is_file():
        raise ValueError(f"{out} is not a regular file, so it is not replaced")
