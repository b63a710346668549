"""`--jobs` changes nothing but the time."""

import json
import os
import signal
import subprocess
import sys
import time
from pathlib import Path

import psutil
import pytest
from pyarrow import parquet

from agent_events.billing import parallel
from tests.samples import USAGE


def call(number, **changes):
    ids = {"event_id": f"e-{number}", "provider_request_id": f"r-{number % 4999}"}
    return USAGE | ids | {"input_tokens": number, "turn_id": f"t-{number % 3}"} | changes


@pytest.fixture(scope="module")
def lines():
    """Several chunks, with faults and repeats that are far from their first copies."""
    calls = [json.dumps(call(number)) for number in range(5000)]
    late = [call(7, input_tokens=9), call(2500), USAGE | {"scope": "nowhere"}]
    return [*calls[:2100], "{torn", *calls[2100:], *late]


@pytest.mark.parametrize(
    "command", ["validate", "summary --by turn_id --cost", "export --out calls.parquet"]
)
def test_any_number_of_jobs_gives_the_same(run, lines, command):
    results, tables = [], []
    for jobs in (1, 2, 3):
        results.append(run(f"{command} --jobs {jobs}", *lines))
        tables += [parquet.read_table(file) for file in Path().glob("*.parquet")]
    assert results[0] == results[1] == results[2]
    assert "log.jsonl:2101: not valid JSON" in results[0].out + results[0].err
    assert all(table["input_tokens"].to_pylist() == [*range(5000)] for table in tables)


def test_repeats_are_found_far_from_their_first_copies(run, lines):
    result = run("summary --format csv", *lines)
    assert f"5000,0,{sum(range(5000))}," in result.out
    assert all(said in result.err for said in ("e-7 is left out", "2 repeats", "1 event with the"))


def test_an_error_in_a_worker_reaches_the_caller():
    with pytest.raises(ValueError, match="invalid literal"):
        list(parallel.in_order(int, ["1", "2", "x"], jobs=2))


@pytest.mark.parametrize(
    ("ending", "status", "message"),
    [
        ("Ctrl-C", 130, "interrupted"),
        ("SIGTERM", 130, "interrupted"),
        ("SIGHUP", 130, "interrupted"),
        ("a dead worker", 2, "died"),
    ],
)
def test_an_interrupted_export_leaves_nothing_behind(tmp_path, lines, ending, status, message):
    command = [
        sys.executable,
        "-m",
        "agent_events.cli",
        "export",
        "-",
        "--out",
        "a.csv",
        "--jobs",
        "2",
    ]
    pipes = {"stdin": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    # A background job may ignore these, and would pass that on.
    inherited = signal.SIGINT, signal.SIGHUP
    pipes["preexec_fn"] = lambda: [signal.signal(each, signal.SIG_DFL) for each in inherited]
    with subprocess.Popen(command, cwd=tmp_path, start_new_session=True, **pipes) as process:
        process.stdin.write("\n".join(lines[:2100] * 2) + "\n")
        process.stdin.flush()
        deadline = time.monotonic() + 60
        while len(workers := psutil.Process(process.pid).children(recursive=True)) < 2:
            assert time.monotonic() < deadline
            time.sleep(0.01)
        if ending == "Ctrl-C":
            os.killpg(process.pid, signal.SIGINT)
        elif ending == "SIGHUP":
            os.killpg(process.pid, signal.SIGHUP)
        elif ending == "SIGTERM":
            process.terminate()
        else:
            workers[-1].kill()
        _, errors = process.communicate("\n".join(lines[:2100] * 2), timeout=60)
    assert (process.returncode, message in errors, "Traceback" in errors) == (status, True, False)
    assert (psutil.wait_procs(workers, timeout=10)[1], [*tmp_path.iterdir()]) == ([], [])
