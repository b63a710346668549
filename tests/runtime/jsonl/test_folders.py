"""Every log of a folder is read, or the reader says that it could not be."""

import gzip
import json
import lzma

import pytest

from agent_events import InvalidEventError
from agent_events.totals import summarize
from tests.samples import USAGE


def line(name):
    return json.dumps(USAGE | {"event_id": name}).encode() + b"\n"


def test_a_log_is_known_by_what_it_holds(tmp_path):
    (tmp_path / ".worker").mkdir()
    for name in ("a.jsonl", "worker.log", "usage", ".late.log", ".worker/b.jsonl"):
        (tmp_path / name).write_bytes(line(name))
    (tmp_path / "old.log.2.gz").write_bytes(gzip.compress(line("old")))
    (tmp_path / "server.log").write_text('INFO started\n{"level": "info"}\n')
    (tmp_path / "calls.csv").write_text('"usage_status","scope"\n')
    (tmp_path / ".a.jsonl.swp").write_bytes(b"b0VIM" + line("swap"))
    assert summarize(tmp_path).overall.calls == 6


def test_events_late_in_a_programs_output_are_found(tmp_path):
    (tmp_path / "out.txt").write_bytes(b"x" * ((1 << 20) - 30) + b"\n" + line("a"))
    errors = []
    assert (summarize(tmp_path, on_invalid=errors.append).overall.calls, len(errors)) == (1, 1)


@pytest.mark.parametrize(
    ("content", "cause"),
    [(lzma.compress(line("a")), "xz"), (line("a").decode().encode("utf-16"), "UTF-16")],
    ids=["xz", "UTF-16"],
)
def test_a_log_that_cannot_be_read_is_not_passed_over(tmp_path, content, cause):
    (tmp_path / "worker.log.1").write_bytes(content)
    with pytest.raises(InvalidEventError, match=cause):
        summarize(tmp_path)


def rotate(folder):
    (folder / "a.log.1").rename(folder / "a.log.2")
    (folder / "a.log").rename(folder / "a.log.1")
    (folder / "a.log").touch()


def truncate(folder):
    (folder / "a.log.1").write_bytes(b"")


@pytest.mark.parametrize("change", [rotate, truncate])
@pytest.mark.parametrize("names", [[""], ["a.log", "a.log.1"]], ids=["a folder", "files"])
def test_a_rotation_during_the_read_gives_no_short_bill(tmp_path, change, names):
    (tmp_path / "a.log").write_bytes(line("new") + b"torn\n")
    (tmp_path / "a.log.1").write_bytes(line("old"))
    changes = iter([change, print])
    with pytest.raises(OSError, match="rotated"):
        summarize([tmp_path / name for name in names], on_invalid=lambda _: next(changes)(tmp_path))
