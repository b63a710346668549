import gzip
import io
import os
import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

from agent_events import JsonlSink, dumps, parse, read_events
from agent_events.runtime.jsonl.records import MAX_EVENT_BYTES
from tests.samples import AGENT, PROJECT, USAGE, make_model

EVENT = parse(USAGE)
LINE = dumps(EVENT) + b"\n"
posix_only = pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX processes")

PRELUDE = """
import os, resource, signal, sys
from agent_events import *
from tests.samples import make_model
sink = JsonlSink(sys.argv[1])
failed = []
model = make_model(sink, on_error=lambda error, event: failed.append(event))
def emit(**fields):
    event = model.unknown(**fields)
    os.write(1, f"{event.event_id} {'failed' if event in failed else 'written'}\\n".encode())
"""


def start_writer(log, code):
    command = [sys.executable, "-c", PRELUDE + code, log]
    return subprocess.Popen(command, cwd=PROJECT, stdout=subprocess.PIPE, text=True)


def reported(output, outcome="written"):
    return [line.split()[0] for line in output.splitlines() if line.endswith(outcome)]


def read(log):
    errors = []
    return [event.event_id for event in read_events(log, on_invalid=errors.append)], errors


@pytest.fixture
def log(tmp_path):
    return tmp_path / "events.jsonl"


def test_an_event_is_in_the_file_when_the_call_returns(tmp_path):
    log = tmp_path / "new" / "folders" / "events.jsonl"
    with JsonlSink(log) as sink:
        sink(EVENT)
        assert log.read_bytes() == LINE
    with JsonlSink(str(log)) as sink:
        sink(EVENT)
    assert log.read_bytes() == LINE * 2
    sink(EVENT)  # a late one
    assert (log.read_bytes(), sink._target.stream.closed) == (LINE * 3, True)


@posix_only
def test_fsync_covers_each_event_and_the_new_names(tmp_path, monkeypatch):
    synced = []
    monkeypatch.setattr(os, "fsync", lambda descriptor: synced.append(os.fstat(descriptor).st_ino))
    log = tmp_path / "new" / "events.jsonl"
    with JsonlSink(log, fsync=True) as sink:
        sink(EVENT)
        sink(EVENT)
    assert synced == [path.stat().st_ino for path in (log.parent, tmp_path, log, log)]


def test_threads_do_not_interleave(log):
    with JsonlSink(log) as first, JsonlSink(log) as second, ThreadPoolExecutor(8) as pool:
        models = [make_model(first), make_model(second)] * 400
        ids = list(pool.map(lambda model: model.unknown().event_id, models))
    assert sorted(event.event_id for event in read_events(log)) == sorted(set(ids))


@posix_only
@pytest.mark.parametrize(("programs", "forks"), [(8, 0), (1, 3)], ids=["separate", "forked"])
def test_eight_processes_lose_and_repeat_nothing(log, programs, forks):
    code = f"""
emit()
children = [os.fork() for _ in range({forks})]
for _ in range(200):
    emit(workspace_dir="\\u20ac" * 4000)  # longer than any buffer or page
"""
    writers = [start_writer(log, code) for _ in range(programs)]
    written = reported("".join(writer.communicate()[0] for writer in writers))
    assert len(set(written)) == 8 * 200 + programs
    assert sorted(event.event_id for event in read_events(log)) == sorted(written)


@posix_only
def test_a_killed_writer_loses_no_acknowledged_event(log):
    written = []
    for _ in range(3):
        with start_writer(log, "while True: emit()") as writer:
            output = "".join(writer.stdout.readline() for _ in range(300))
            writer.send_signal(signal.SIGKILL)
            written += reported(output + writer.stdout.read())
    assert len(written) >= 900
    assert set(read(log)[0]) >= set(written)


@posix_only
def test_a_full_disk_reports_what_failed_and_loses_nothing_else(log):
    code = """
signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
unlimited = resource.getrlimit(resource.RLIMIT_FSIZE)
resource.setrlimit(resource.RLIMIT_FSIZE, (2000, unlimited[1]))  # the third line is cut short
for _ in range(5): emit()
resource.setrlimit(resource.RLIMIT_FSIZE, unlimited)
emit()
"""
    output = start_writer(log, code).communicate()[0]
    ids, errors = read(log)
    assert (len(ids), len(reported(output, "failed"))) == (3, 3)
    assert (ids, [error.line for error in errors]) == (reported(output), [3])


@pytest.mark.parametrize("mode", [None, "ab", "a+b"])
def test_a_torn_tail_does_not_swallow_the_next_event(log, mode):
    log.write_bytes(LINE + LINE[:40])
    with log.open(mode or "rb") as stream, JsonlSink(stream if mode else log) as sink:
        sink(EVENT)
    assert log.read_bytes() == LINE + LINE[:40] + b"\n" + LINE


def test_nor_does_one_that_another_writer_leaves_later(log):
    with JsonlSink(log) as sink, log.open("ab", buffering=0) as crashing:
        sink(EVENT)
        crashing.write(LINE[:40])
        sink(EVENT)
    assert log.read_bytes() == LINE + LINE[:40] + b"\n" + LINE


def test_a_stream_is_flushed_and_left_open(tmp_path):
    memory, packed = io.BytesIO(), tmp_path / "events.jsonl.gz"
    with gzip.open(packed, "ab") as compressed:
        for stream in (memory, compressed):
            with JsonlSink(stream) as sink:
                sink(EVENT)
    assert (memory.getvalue(), list(read_events(packed))) == (LINE, [EVENT])


def test_the_sink_and_the_reader_agree_on_the_size_limit(log):
    room = MAX_EVENT_BYTES - len(dumps(parse(AGENT | {"pad": ""})))
    largest = parse(AGENT | {"pad": "x" * room})
    with JsonlSink(log) as sink:
        sink(largest)
        with pytest.raises(ValueError, match="the limit is 16,777,216"):
            sink(parse(AGENT | {"pad": "x" * (room + 1)}))
    assert list(read_events(log)) == [largest]


def test_a_target_that_could_not_be_read_back_is_refused(tmp_path):
    with pytest.raises(ValueError, match=r"use \.jsonl"):
        JsonlSink(tmp_path / "events.json")
    with pytest.raises(TypeError, match="binary stream"):
        JsonlSink(io.StringIO())


SLOW_WRITER = """
import fcntl, sys, time
with open(sys.argv[1], "ab", buffering=0) as log:
    fcntl.lockf(log, fcntl.LOCK_EX)
    line = sys.stdin.buffer.read()
    log.write(line[:50])
    print(flush=True)
    time.sleep(0.3)
    log.write(line[50:])
"""


@posix_only
def test_a_sink_waits_for_a_process_that_is_in_the_middle_of_a_line(tmp_path):
    log = tmp_path / "log.jsonl"
    command = [sys.executable, "-c", SLOW_WRITER, log]
    with (
        JsonlSink(log) as sink,
        subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as writer,
    ):
        writer.stdin.write(LINE)
        writer.stdin.close()
        writer.stdout.readline()
        sink(EVENT)
    assert log.read_bytes() == LINE * 2


@pytest.mark.parametrize("mode", [0o600, 0o664])
@pytest.mark.parametrize("is_closed", [False, True])
def test_a_log_keeps_its_permissions_across_a_rotation(tmp_path, mode, is_closed):
    log = tmp_path / "log.jsonl"
    sink = JsonlSink(log)
    log.chmod(mode)
    if is_closed:
        sink.close()
    log.rename(tmp_path / "log.jsonl.1")
    event = make_model(sink).unknown()
    assert (log.stat().st_mode & 0o777, list(read_events(log))) == (mode, [event])
