"""Rotation, signals, forks, stalls and exits."""

import bz2
import errno
import io
import lzma
import os
import pickle
import subprocess
import sys
import threading
import time

import pytest

from agent_events import AgentRecorder, JsonlSink, dumps, parse, read_events
from agent_events.runtime.jsonl import targets
from tests.samples import PROJECT, USAGE, make_model

EVENT = parse(USAGE)
LINE = dumps(EVENT) + b"\n"
pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX processes")


@pytest.fixture
def log(tmp_path):
    return tmp_path / "events.jsonl"


def run(code, *arguments):
    prelude = "import os, signal, sys, threading, time\nfrom agent_events import *\n"
    prelude += "from tests.samples import make_model, make_recorder\n"
    buffered = {k: v for k, v in os.environ.items() if k != "PYTHONUNBUFFERED"}
    command = [sys.executable, "-c", prelude + code, *arguments]
    return subprocess.run(command, cwd=PROJECT, env=buffered, capture_output=True, timeout=60)


@pytest.mark.parametrize("is_replaced", [False, True])
def test_a_sink_follows_its_name(tmp_path, monkeypatch, is_replaced):
    monkeypatch.chdir(tmp_path)
    log, rotated = tmp_path / "logs/a.jsonl", tmp_path / "a.1"
    with JsonlSink("logs/a.jsonl") as sink:
        sink(EVENT)
        monkeypatch.chdir(log.parent.parent.parent)
        log.rename(rotated)
        log.touch() if is_replaced else log.parent.rmdir()
        sink(EVENT)
    assert (rotated.read_bytes(), log.read_bytes()) == (LINE, LINE)


def test_an_event_survives_a_rotation_during_its_own_write(log, monkeypatch):
    send = targets.Line.send

    def rotate_first(*arguments):
        monkeypatch.undo()
        log.unlink()
        time.sleep(0.005)
        send(*arguments)

    with JsonlSink(log) as sink:
        monkeypatch.setattr(targets.Line, "send", rotate_first)
        sink(EVENT)
    assert log.read_bytes() == LINE


def test_a_deadlock_that_the_kernel_only_imagines_is_waited_out(log, monkeypatch):
    def refuse_once(*_):
        monkeypatch.undo()
        raise OSError(errno.EDEADLK, "Resource deadlock avoided")

    with JsonlSink(log) as sink:
        monkeypatch.setattr(targets, "_lockf", refuse_once)
        sink(EVENT)
    assert log.read_bytes() == LINE


def test_a_tilde_is_the_home_folder(tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.chdir(tmp_path)
    with JsonlSink("~/a.jsonl") as sink:
        sink(EVENT)
    assert (list(read_events("~/a.jsonl")), [*tmp_path.iterdir()]) == (
        [EVENT],
        [tmp_path / "a.jsonl"],
    )


def test_used_recorders_go_to_a_spawned_worker(log):
    with JsonlSink(log) as sink:
        model, agent = make_model(sink), AgentRecorder(agent_id="a", sink=sink)
        model.unknown()
        code = "import pickle; m, a = pickle.loads(bytes.fromhex(sys.argv[1])); m.unknown(); a.emit('GENERAL')"
        assert run(code, pickle.dumps((model, agent)).hex()).stderr == b""
    assert len(list(read_events(log))) == 3
    with pytest.raises(TypeError, match="give it a path"):
        pickle.dumps(JsonlSink(io.BytesIO()))


INTERRUPTED = """
import fcntl, random
reported = []
model = make_model(JsonlSink(sys.argv[1]), on_error=lambda _, event: reported.append(event))
model.unknown()
class Late(Exception): pass
def interrupt(*_): raise Late
signal.signal(signal.SIGALRM, interrupt)
for _ in range(150):
    count = len(reported)
    try:
        signal.setitimer(signal.ITIMER_REAL, random.uniform(0.0005, 0.002))
        while len(reported) == count: model.unknown()
    except Late: pass
    if not (child := os.fork()):
        fcntl.lockf(open(sys.argv[1], "ab"), fcntl.LOCK_EX | fcntl.LOCK_NB)
        os._exit(0)
    assert os.waitpid(child, 0)[1] == 0, "the lock was still held"
written = {event.event_id for event in read_events(sys.argv[1])}
assert not written & {event.event_id for event in reported}, "on_error heard of a written event"
"""


def test_a_signal_at_any_point_leaves_no_lock_no_torn_line_and_no_false_report(log):
    assert run(INTERRUPTED, log).stderr == b""


class Narrow(io.RawIOBase):
    """Takes a few bytes at a time, as a full pipe does, and raises once after some."""

    def __init__(self, error):
        self.error, self.content = error, b""

    def write(self, data):
        if self.error and len(self.content) > 100:
            error, self.error = self.error, None
            raise error
        self.content += data[:60]
        return len(data[:60])

    def writable(self):
        return True


@pytest.mark.parametrize("wrap", [lambda raw: raw, io.BufferedWriter], ids=["raw", "buffered"])
def test_a_line_that_was_begun_is_finished_before_an_interruption_goes_on(wrap):
    pipe, reported = Narrow(TimeoutError()), []
    model = make_model(JsonlSink(wrap(pipe)), on_error=lambda *_: reported.append(_))
    with pytest.raises(TimeoutError):
        model.unknown()
    assert (len(list(read_events(io.BytesIO(pipe.content)))), reported) == (1, [])


def test_an_event_that_failed_does_not_come_out_of_a_buffer_later():
    pipe, reported = Narrow(OSError(errno.ENOSPC, "full")), []
    model = make_model(JsonlSink(io.BufferedWriter(pipe)), on_error=lambda _, e: reported.append(e))
    failed, written = model.unknown(), model.unknown()
    events = read_events(io.BytesIO(pipe.content), on_invalid=lambda _: None)
    assert (reported, list(events)) == ([failed], [written])


def test_a_failed_fsync_is_logged_and_the_event_counts_as_written(log, monkeypatch, caplog):
    def fail(_):
        raise OSError(errno.EIO, "no flush")

    with JsonlSink(log, fsync=True) as sink:
        monkeypatch.setattr(os, "fsync", fail)
        sink(EVENT)
    assert (log.read_bytes(), "may not survive a power cut" in caplog.text) == (LINE, True)


def test_a_stalled_sink_does_not_block_another():
    entered, go_on = threading.Event(), threading.Event()

    class Stalling(io.BytesIO):
        def write(self, data):
            if not entered.is_set():
                entered.set()
                go_on.wait(20)
            return super().write(data)

    stalled, other = JsonlSink(Stalling()), io.BytesIO()
    threading.Thread(target=stalled, args=[EVENT]).start()
    entered.wait()
    second = threading.Thread(target=JsonlSink(other), args=[EVENT])
    second.start()
    second.join(5)
    written = other.getvalue()
    go_on.set()
    assert written == LINE


def test_a_child_forked_during_a_first_validation_can_emit():
    # The list holds the interpreter until Pydantic sets up a constant, and the fork comes then.
    code = """
agent, tags, is_starting = AgentRecorder(agent_id="a"), ["a"] * 5_000_000, threading.Event()
Metadata.model_rebuild()
threading.Thread(target=lambda: (is_starting.set(), Metadata(tags=tags))).start()
is_starting.wait()
if not (child := os.fork()):
    signal.alarm(5)
    agent.emit("GENERAL")
    os._exit(0)
print(os.waitpid(child, 0)[1])
"""
    assert run(code).stdout == b"0\n"


def test_a_child_forked_during_a_first_build_can_emit():
    code = """
from typing import Annotated
class Slow:
    def __get_pydantic_core_schema__(self, source, handler):
        time.sleep(0.3)
        return handler(source)
class Ranked(TaskInfo):
    rank: Annotated[int, Slow()] = 0
agent = AgentRecorder(agent_id="a")
threading.Thread(target=Ranked).start()
time.sleep(0.1)
if not (child := os.fork()):
    signal.alarm(5)
    agent.emit("GENERAL")
    os._exit(0)
print(os.waitpid(child, 0)[1])
"""
    assert run(code).stdout == b"0\n"


def test_an_event_on_standard_output_starts_its_own_line_and_adds_no_blank_one():
    code = """
model = make_model(JsonlSink(sys.stdout.buffer))
for options in ({}, {"end": ""}, {"end": "", "flush": True}):
    print("working", **options)
    model.unknown()
model.unknown()
"""
    starts = [line[:7] for line in run(code).stdout.splitlines()]
    assert starts == [b"working", b'{"schem'] * 3 + [b'{"schem']


OPEN_AT_EXIT = """
sink = JsonlSink(sys.argv[1])
def stream():
    with make_model(sink).call() as call:
        yield call.observe({"type": "message", "usage": {"input_tokens": 41, "output_tokens": 3}})
half_read = stream()
next(half_read)
"""


def test_a_call_that_is_open_at_exit_is_written_once_even_if_the_sink_was_closed(log):
    assert run(OPEN_AT_EXIT, log).stderr == b""
    assert [event.input_tokens for event in read_events(log)] == [41]
    assert run(OPEN_AT_EXIT + "sink.close()", log).stderr == b""
    assert [event.input_tokens for event in read_events(log)] == [41, 41]


@pytest.mark.slow
def test_so_is_a_langchain_run(log):
    code = """
import uuid
from agent_events.langchain import UsageCallbackHandler
handler = UsageCallbackHandler(make_recorder(JsonlSink(sys.argv[1])))
handler.on_llm_start({}, [], run_id=uuid.uuid4())
"""
    run(code, log)
    assert [event.usage_status for event in read_events(log)] == ["unknown"]


@pytest.mark.parametrize(("name", "compress"), [("xz", lzma.compress), ("bzip2", bz2.compress)])
def test_another_compression_is_named(log, name, compress):
    log.write_bytes(compress(LINE))
    with pytest.raises(ValueError, match=f"{name}-compressed"):
        list(read_events(log))


def test_help_into_a_closed_pipe_ends_quietly():
    code = """
reading, writing = os.pipe()
os.close(reading)
os.dup2(writing, 1)
from agent_events.cli import main
main(["--help"])
"""
    assert run(code).stderr == b""
