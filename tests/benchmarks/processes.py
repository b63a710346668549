"""Measurements that need a process of their own: start-up time and peak memory."""

import io
import json
import os
import subprocess
import sys
from contextlib import redirect_stdout
from time import perf_counter
from timeit import timeit
from typing import NamedTuple

from agent_events import parse
from agent_events.cli.summary_formats import Report, write_table
from agent_events.totals import summarize
from tests.benchmarks.jobs import PRICED_MODEL, STOCK
from tests.samples import COUNTS, MODEL, USAGE

_BIND = f"""
import agent_events
recorder = agent_events.UsageRecorder(deployment_id="d", workspace_id="w", sink=sink)
model = recorder.model(**{MODEL})
"""
_ROUNDS_OF_LONG_JOBS = 3
_IMPORT_STOCK = "import orjson, stock_usage, stock_agent"
_START_UP = {
    "Import": {"sdk": "from agent_events import UsageRecorder", STOCK: _IMPORT_STOCK},
    "Import and first event": {
        "sdk": f"sink = None{_BIND}agent_events.dumps(model.confirmed(**{COUNTS}))",
        STOCK: f"{_IMPORT_STOCK}\nstock_usage.Event(**{USAGE}).model_dump_json()",
    },
}


def cached_bytecode(folder):
    """An environment in which every contestant starts as an installed package does."""
    return os.environ | {
        "PYTHONPYCACHEPREFIX": str(folder / "bytecode"),
        "PYTHONDONTWRITEBYTECODE": "",
    }


def start_up_jobs(folder):
    def microseconds(code):
        timed = f"from time import perf_counter as now\nstart = now()\n{code}\nprint(now() - start)"
        command, environment = [sys.executable, "-c", timed], cached_bytecode(folder)
        return lambda: float(subprocess.check_output(command, cwd=folder, env=environment)) * 1e6

    return {
        job: {name: microseconds(code) for name, code in programs.items()}
        for job, programs in _START_UP.items()
    }


class Run(NamedTuple):
    seconds: float
    cpu_seconds: float
    megabytes: float
    """The peak of the largest process."""


def long_runs(folder, events):
    """Yield the name and the measurements of each long job on this many events.

    The commands take turns and each keeps its best round, since their times are compared.
    """
    log = folder / f"{events}.jsonl"
    emit = f"import agent_events\nsink = agent_events.JsonlSink({json.dumps(str(log))}){_BIND}"
    emit += f"for n in range({events}): model.confirmed(**{COUNTS}, "
    emit += f"upstream_model_id={PRICED_MODEL!r}, provider_request_id=f'req_{{n:024}}')"
    yield "emit to a file", _run("-c", emit)
    summary, export = "summary --by model_alias", f"export --out {folder / 'calls.parquet'}"
    commands = {
        "validate": "validate",
        "summary": summary,
        "summary --jobs 2": f"{summary} --jobs 2",
        "summary --cost": f"{summary} --cost",
        "summary --cost --jobs 2": f"{summary} --cost --jobs 2",
        "export --cost": f"{export} --cost",
        "export --cost --jobs 2": f"{export} --cost --jobs 2",
    }
    rounds = [
        [_run("-m", "agent_events.cli", *command.split(), log) for command in commands.values()]
        for _ in range(_ROUNDS_OF_LONG_JOBS)
    ]
    yield from zip(commands, map(min, zip(*rounds, strict=True)), strict=True)
    log.unlink()


def seconds_for_a_table(groups):
    calls = (parse(USAGE | {"event_id": str(number)}) for number in range(groups))
    report = Report(summarize(calls, by=["event_id"]), ["event_id"], has_cost=False)
    with redirect_stdout(io.StringIO()):
        return timeit(lambda: write_table(report), number=1)


def _run(*arguments):
    # A small process in between, since a child's peak starts at its parent's size.
    report = (
        "import resource, subprocess, sys\n"
        "subprocess.run(sys.argv[1:], check=True, capture_output=True)\n"
        "used = resource.getrusage(resource.RUSAGE_CHILDREN)\n"
        "print(used.ru_utime + used.ru_stime, used.ru_maxrss)"
    )
    start = perf_counter()
    command = [sys.executable, "-c", report, sys.executable, *map(os.fspath, arguments)]
    cpu_seconds, peak = map(float, subprocess.check_output(command).split())
    return Run(
        perf_counter() - start, cpu_seconds, peak / (1e6 if sys.platform == "darwin" else 1e3)
    )
