"""Time the SDK beside its peers in one run. Fails if a ratio is below its floor."""

import argparse
import tempfile
from contextlib import ExitStack
from functools import partial
from pathlib import Path
from time import process_time
from timeit import repeat, timeit

from tests.benchmarks.clients import client_jobs
from tests.benchmarks.generation import diff_job, generation_jobs, wide_diff_job
from tests.benchmarks.jobs import (
    LOADING,
    LOG_EVENTS,
    STOCK,
    agent_jobs,
    log_jobs,
    recording_jobs,
    usage_jobs,
)
from tests.benchmarks.peers import stock_model
from tests.benchmarks.processes import long_runs, seconds_for_a_table, start_up_jobs
from tests.samples import PROJECT

FLOORS = {
    ("Emit a usage event with a recorder", STOCK): 2.0,
    ("Emit a usage event with a recorder", "msgspec"): 1.0,
    ("Emit a usage event with a recorder", "unchecked dict, json.dumps"): 1.0,
    ("Emit one with three more fields", STOCK): 1.6,
    ("Construct a usage event", STOCK): 1.0,
    ("Dump a usage event", STOCK): 3.0,
    ("Dump a usage event", "msgspec"): 0.5,
    ("Load a usage event", STOCK): 0.75,
    ("Load a usage event", "msgspec"): 1.0,
    ("Dump an agent event", STOCK): 0.9,
    ("Load an agent event", STOCK): 0.6,
    ("Load one with a 20-record result", STOCK): 0.38,
    ("Tool span, two events", "OpenTelemetry span"): 0.95,
    ("LangChain handler, one call", "invoke of a fake model"): 2.0,
    ("validate, each event", LOADING): 0.65,
    ("summary, each event", LOADING): 0.55,
    ("summary --cost, each event", LOADING): 0.42,
    ("An instrumented call with a 1 MB prompt", "bare client"): 0.8,
    ("Import", STOCK): 0.9,
    ("Generate, a command each", "stock"): 0.42,
}
MOST_SECONDS_FOR_DIFF = 5
MOST_GROWTH_OF_DIFF = 13  # for ten times the definitions
MOST_SECONDS_FOR_TABLE = 2
MOST_TIMES_FOR_COST = 3
LEAST_GAIN_OF_TWO_JOBS = 1.3
MOST_MEGABYTES_FOR_EXPORT = 700  # of up to three million events
MOST_MEGABYTES_FOR_SUMMARY = 200  # of up to a million


def best_of(rounds, jobs, measure):
    """Contestants take turns and keep their best round, so a noisy machine harms them alike."""
    times = {job: {name: [] for name in contestants} for job, contestants in jobs.items()}
    for _ in range(rounds):
        for job, contestants in jobs.items():
            for name, function in contestants.items():
                times[job][name].append(measure(function))
    return {
        job: {name: min(all_) for name, all_ in results.items()} for job, results in times.items()
    }


def cpu_microseconds(function, calls):
    return timeit(function, number=calls, timer=process_time) / calls * 1e6


def spelt(microseconds):
    if microseconds < 100:
        return f"{microseconds:.1f} µs"
    return f"{microseconds:.0f} µs" if microseconds < 10_000 else f"{microseconds / 1000:.0f} ms"


def large_logs(folder, events):
    """Print the long jobs, and return those that miss their limits."""
    runs = {}
    print(
        f"\n| Job on {events:,} events | Seconds | CPU seconds | Peak MB |",
        "| --- " * 4 + "|",
        sep="\n",
    )
    for job, run in long_runs(folder, events):
        print(
            f"| {job} | {run.seconds:.1f} | {run.cpu_seconds:.1f} | {run.megabytes:.0f} |",
            flush=True,
        )
        runs[job] = run
    summary, priced, export = runs["summary"], runs["summary --cost"], runs["export --cost"]
    holds = {
        "summary --cost": priced.seconds <= MOST_TIMES_FOR_COST * summary.seconds,
        "two jobs": summary.seconds >= LEAST_GAIN_OF_TWO_JOBS * runs["summary --jobs 2"].seconds,
        "the memory of export": events > 3_000_000 or export.megabytes <= MOST_MEGABYTES_FOR_EXPORT,
        "the memory of summary": events > 1_000_000
        or max(summary.megabytes, priced.megabytes) <= MOST_MEGABYTES_FOR_SUMMARY,
    }
    return [name for name, is_within in holds.items() if not is_within]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "--schemas", type=Path, default=PROJECT / "schemas", help="the folder to generate from"
    )
    parser.add_argument(
        "--events", type=int, help="time only the jobs on a log of this many events"
    )
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as name, ExitStack() as cleanup:
        folder, schemas = Path(name), arguments.schemas
        if arguments.events:
            return verdict(large_logs(folder, arguments.events))
        usage, agent = stock_model("usage", folder), stock_model("agent", folder)
        small = usage_jobs(usage) | agent_jobs(agent) | recording_jobs(usage, folder, cleanup)
        best = best_of(200, small, partial(cpu_microseconds, calls=100))
        best |= best_of(
            30, log_jobs(usage, folder), lambda f: cpu_microseconds(f, calls=1) / LOG_EVENTS
        )
        best |= best_of(100, client_jobs(), partial(cpu_microseconds, calls=5))
        best |= best_of(25, start_up_jobs(folder), lambda measure: measure())
        best |= best_of(3, generation_jobs(folder, schemas), lambda f: timeit(f, number=1) * 1e6)

        below = []
        print(
            "| Job | SDK | Peer | Peer's time | Times faster | Floor |",
            "| --- " * 6 + "|",
            sep="\n",
        )
        for job, times in best.items():
            ours = times.pop("sdk")
            for peer, theirs in times.items():
                floor = FLOORS.get((job, peer))
                print(
                    f"| {job} | {spelt(ours)} | {peer} | {spelt(theirs)} | {theirs / ours:.2f} | {floor or ''} |"
                )
                if floor and theirs / ours < floor:
                    below.append(f"{job} against {peer}")

        seconds = min(repeat(diff_job(folder), number=1, repeat=3))
        print(f"\n`diff` takes {seconds:.1f} s.")
        if seconds > MOST_SECONDS_FOR_DIFF:
            below.append("diff")

        few, many = (cpu_microseconds(wide_diff_job(folder, n), calls=1) for n in (100, 1000))
        print(f"With 1,000 definitions it takes {many / few:.1f} times as long as with 100.")
        if many / few > MOST_GROWTH_OF_DIFF:
            below.append("the growth of diff")

        seconds = seconds_for_a_table(groups=10_000)
        print(f"A table of 10,000 groups prints in {seconds:.1f} s.")
        if seconds > MOST_SECONDS_FOR_TABLE:
            below.append("the table")

        below += large_logs(folder, 1_000_000)

    return verdict(below)


def verdict(below):
    print(f"\nBelow the floor: {'; '.join(below)}" if below else "\nEvery floor holds.")
    return 1 if below else 0


raise SystemExit(main())
