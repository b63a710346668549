import gzip
import io
import json
import tracemalloc

import pytest

from agent_events import InvalidEventError, parse, read_events
from tests.samples import AGENT, USAGE

DOCUMENTS = [USAGE, AGENT | {"agentId": "caf\u00e9\u2028\u0085"}]
EVENTS = [parse(document) for document in DOCUMENTS]
FIRST, SECOND = (json.dumps(document, ensure_ascii=False).encode() for document in DOCUMENTS)
CLEAN = FIRST + b"\n" + SECOND + b"\n"
BOM = b"\xef\xbb\xbf"
ARRAY = json.dumps(DOCUMENTS, indent=2).encode()


@pytest.fixture
def read(tmp_path):
    def read(content, name="log.jsonl"):
        (tmp_path / name).write_bytes(content)
        errors = []
        return list(read_events(tmp_path / name, on_invalid=errors.append)), errors

    return read


SAME_AS_CLEAN = {
    "bom.jsonl": BOM + CLEAN,
    "joined-files.jsonl": BOM + FIRST + b"\n" + BOM + SECOND,
    "crlf.ndjson": CLEAN.replace(b"\n", b"\r\n"),
    "blank-lines.log": b"\n \n" + CLEAN.replace(b"\n", b" \n\t\n"),
    "no-final-newline": CLEAN[:-1],
    "packed.jsonl.gz": gzip.compress(CLEAN),
    "two-members.JSONL.GZ": gzip.compress(FIRST + b"\n") + gzip.compress(SECOND),
    "array.json": BOM + ARRAY.replace(b"\n", b"\r\n"),
    "array.json.gz": gzip.compress(ARRAY),
    "lines.json": CLEAN,
}


@pytest.mark.parametrize("name", SAME_AS_CLEAN)
def test_a_file_as_people_save_it(read, name):
    assert read(SAME_AS_CLEAN[name], name) == (EVENTS, [])


def test_one_event_or_none(read):
    assert read(json.dumps(USAGE, indent=2).encode(), "one.json") == (EVENTS[:1], [])
    assert read(b"") == read(b" [ ] ", "none.json") == ([], [])


# The name, the content, how many events are still read, and the one error.
FAULTS = [
    ("utf16.jsonl", CLEAN.decode().encode("utf-16"), 0, ":1: the file is UTF-16"),
    ("utf16-no-bom.json", ARRAY.decode().encode("utf-16-le"), 0, ":1: the file is UTF-16"),
    ("latin1.jsonl", CLEAN.replace("é".encode(), b"\xe9"), 1, ":2: not valid UTF-8"),
    ("cut.jsonl.gz", gzip.compress(CLEAN)[:-8], 2, ":3: the gzip file is cut short"),
    ("plain.jsonl.gz", CLEAN, 0, ":1: not a valid gzip file"),
    ("packed.jsonl", gzip.compress(CLEAN), 0, ":1: the file is gzip-compressed"),
    ("pretty.jsonl", json.dumps(AGENT, indent=2).encode() + b"\n" + CLEAN, 2, ":1: a pretty-print"),
    ("array.jsonl", ARRAY, 0, ":1: a JSON array"),
    ("cr.jsonl", CLEAN.replace(b"\n", b"\r"), 0, ":1: lines end in a bare carriage return"),
    ("torn.jsonl", FIRST[:50] + b"\n" + CLEAN, 2, ":1: not valid JSON"),
    ("cut.json", ARRAY[:-1], 2, "not valid JSON: expected ',' or a final ']'"),
    ("deep.jsonl", b'{"a":' * 100_000 + b"\n" + CLEAN, 2, ":1: nested more than 200 levels"),
    (
        "newer.jsonl",
        CLEAN.replace(b'version": 1', b'version": 2'),
        1,
        ":1: schema_version is newer",
    ),
    ("field.json", ARRAY.replace(b'"TOOL_COMPLETED"', b"7"), 1, ":40: eventType must be"),
]


@pytest.mark.parametrize(("name", "content", "kept", "message"), FAULTS, ids=[f[0] for f in FAULTS])
def test_a_fault_is_named_once(read, name, content, kept, message):
    events, [error] = read(content, name)
    assert len(events) == kept
    assert error.file.endswith(name)
    assert message in str(error)


def test_a_bad_line_raises_after_the_good_ones():
    events = read_events(io.BytesIO(FIRST + b"\n\n" + FIRST.replace(b"4100", b"-1")))
    assert next(events) == EVENTS[0]
    with pytest.raises(InvalidEventError) as raised:
        next(events)
    assert (raised.value.line, raised.value.problems[0].field) == (3, "input_tokens")


def test_a_huge_line_is_skipped_without_being_held(tmp_path):
    log, errors = tmp_path / "log.jsonl", []
    with log.open("wb") as stream:
        stream.writelines([b"x" * 2**20] * 100 + [b"\n", CLEAN, b"?"])
    tracemalloc.start()
    events = list(read_events(log, on_invalid=errors.append))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert (events, [error.line for error in errors]) == (EVENTS, [1, 4])
    assert "larger than 16 MiB" in str(errors[0])
    assert peak < 40 * 2**20


def test_events_are_streamed():
    stream = io.BytesIO(CLEAN)
    next(read_events(stream))
    assert stream.tell() == len(FIRST) + 1


def test_a_huge_item_of_an_array_is_refused_without_being_decoded(tmp_path, monkeypatch):
    limits = {"MAX_EVENT_BYTES": 2**17, "MAX_DOCUMENT_BYTES": 2**21, "_MOST_BRACKETS": 1000}
    for name, smaller in limits.items():  # tracing the real sizes takes a minute
        monkeypatch.setattr(f"agent_events.runtime.jsonl.records.{name}", smaller)
    log, errors = tmp_path / "log.json", []
    log.write_text("[[" + "{}," * 600_000 + "{}]]")
    tracemalloc.start()
    try:
        assert list(read_events(log, on_invalid=errors.append)) == []
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert [("16 MiB" in str(error), error.ends_file) for error in errors] == [(True, True)]
    assert peak < 10 * 2**20  # decoded, its objects alone would take 40 MB


def test_long_items_of_an_array_are_cut_at_the_right_places(tmp_path):
    notes = ['"]}\\' * 9000, "a" * 2**24, "b" * 16_000]
    log, errors = tmp_path / "log.json", []
    log.write_text(json.dumps([AGENT | {"note": [note]} for note in notes]))
    assert [e.note for e in read_events(log, on_invalid=errors.append)] == [notes[:1], notes[2:]]
    assert ["16 MiB" in str(error) for error in errors] == [True]
