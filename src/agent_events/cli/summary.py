"""`agent-events summary`: its options, and what it says beside the totals."""

import argparse
from collections import defaultdict
from datetime import datetime
from importlib.util import find_spec

from agent_events.cli.logs import UNREADABLE, Logs
from agent_events.cli.summary_formats import WRITERS, Report
from agent_events.cli.text import counted, warn
from agent_events.models.events import AnyUsageEvent
from agent_events.rates import read_rates
from agent_events.selection import GROUP_FIELDS
from agent_events.totals import Summary, summarize

_MOST_MODELS_NAMED = 20


def add_options(parser: argparse.ArgumentParser) -> None:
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
    parser.add_argument("--format", choices=list(WRITERS), default="table")


def run(logs: Logs, arguments: argparse.Namespace) -> None:
    def report_conflict(event: AnyUsageEvent) -> None:
        warn(f"{logs.name}: repeats of event_id {event.event_id} disagree; the first is counted")

    has_cost = arguments.cost or arguments.prices is not None
    where = defaultdict[str, list[str]](list)
    for name, value in arguments.where:
        where[name].append(value)
    try:
        if has_cost and not find_spec("genai_prices"):
            raise ValueError("--cost needs the extra `prices`: install agent-events[prices]")
        logs.not_a_log = arguments.prices
        summary = summarize(
            logs,
            by=arguments.by,
            since=arguments.since,
            until=arguments.until,
            where=where,
            top=arguments.top,
            cost=has_cost,
            rates=None if arguments.prices is None else read_rates(arguments.prices),
            on_conflict=report_conflict,
        )
    except ValueError as error:
        warn(str(error))
        logs.exit_status = UNREADABLE
        return
    logs.report_left_out(summary.repeats)
    if summary.shared_request_ids:
        count = counted(summary.shared_request_ids, "event")
        warn(
            f"{count} with the provider_request_id of another: is one client recorded by two routes?"
        )
    WRITERS[arguments.format](Report(summary, arguments.by, has_cost=has_cost))
    if has_cost:
        _report_prices(summary, arguments.prices)


def _report_prices(summary: Summary, own_file: str | None) -> None:
    from agent_events.prices import DATA_VERSION

    warn(f"prices are from {f'{own_file}, then ' if own_file else ''}{DATA_VERSION}")
    named = summary.unpriced_models.most_common(_MOST_MODELS_NAMED)
    if named:
        models = [f"{model} ({counted(calls, 'call')})" for model, calls in named]
        more = len(summary.unpriced_models) - len(named)
        warn(
            f"no price for {', '.join(models)}{f', and {more} more' if more else ''}; see --prices"
        )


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
