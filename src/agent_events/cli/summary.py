"""`agent-events summary`: the totals, and what it says beside them."""

import argparse
from collections import defaultdict

from agent_events.cli.logs import Logs
from agent_events.cli.summary_formats import WRITERS, Report
from agent_events.cli.text import UNREADABLE, counted, warn
from agent_events.models.events import AnyUsageEvent
from agent_events.rates import read_rates
from agent_events.totals import Summary, summarize

_MOST_MODELS_NAMED = 20


def run(logs: Logs, arguments: argparse.Namespace) -> None:
    def report_conflict(event: AnyUsageEvent) -> None:
        warn(f"{logs.name}: repeats of event_id {event.event_id} disagree; the first is counted")

    has_cost = arguments.cost or arguments.prices is not None
    where = defaultdict[str, list[str]](list)
    for name, value in arguments.where:
        where[name].append(value)
    try:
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
