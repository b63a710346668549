"""Which events a bill takes for one call, and when it is no clean bill."""

import json

import pytest

from agent_events import InvalidEventError, parse
from agent_events.billing import repeats
from agent_events.tables import read_table
from agent_events.totals import summarize
from tests.samples import UNKNOWN_USAGE, USAGE

LONG = "req_4b8e1d7c90a2f3e65c1d"


def calls(*changes):
    ids = ({"event_id": f"e-{n}", "provider_request_id": LONG} for n in range(len(changes)))
    return [USAGE | own | change for own, change in zip(ids, changes, strict=True)]


@pytest.mark.parametrize(
    ("changes", "counted"),
    [
        ([{}, {"model_alias": "other", "input_token_details": {}}], 1),
        ([{"workspace_id": "unattributed"}, {}], 1),
        ([{}, {"input_tokens": 5}, {"input_tokens": 5}, {"output_tokens": 5}], 3),
        ([UNKNOWN_USAGE | {"event_id": e, "provider_request_id": LONG} for e in "ab"] + [{}], 2),
        (
            [
                {"input_tokens": 0, "output_tokens": 0},
                UNKNOWN_USAGE | {"provider_request_id": LONG},
            ],
            2,
        ),
        ([{"provider_request_id": LONG[:-1]}] * 2, 2),
        ([{"provider_request_id": "chatcmpl-373"}] * 2, 2),
        ([{"provider_request_id": "chatcmpl-1790000000"}] * 2, 2),
        ([{"provider_request_id": "00000000-0000-0000-0000-000000000000"}] * 2, 2),
        ([{"provider_request_id": None}] * 2, 2),
    ],
)
def test_only_a_unique_request_id_with_the_same_counts_is_a_repeat(changes, counted):
    events = [*map(parse, calls(*changes))]
    keys = {read_table([event])["call_key"][0].as_py() for event in events}
    assert (summarize(events).overall.calls, len(read_table(events)), len(keys)) == (counted,) * 3


def test_a_repeat_is_found_among_many_other_ids(monkeypatch):
    monkeypatch.setattr(repeats, "_BUCKETS", 1)
    events = [*map(parse, calls(*({"input_tokens": number} for number in range(5))))]
    assert summarize(events * 2).repeats == 5


def test_two_ids_with_one_hash_are_two_calls(monkeypatch):
    def colliding(value):
        return 7 if value in ("north", "south") else hash(value)

    monkeypatch.setattr(repeats, "hash", colliding, raising=False)
    events = [USAGE | {"event_id": e, "provider_request_id": None} for e in ("north", "south")]
    assert summarize(map(parse, events)).overall.calls == 2


def test_the_notes_are_about_the_calls_that_are_counted():
    short = {"provider_request_id": "7", "upstream_model_id": "unlisted", "scope": "main"}
    unknown = [UNKNOWN_USAGE | short | {"event_id": name} for name in "ab"]
    first, other = calls(short, short | {"scope": "memory"})
    events = map(parse, [*unknown, first, first, other])
    bill = summarize(events, where={"scope": "main"}, cost=True)
    assert (bill.shared_request_ids, bill.unpriced_models) == (0, {"unlisted": 1})


def test_a_repeat_is_compared_with_the_event_that_has_its_counts():
    later = {"input_tokens": 5, "workspace_id": "north"}
    assert summarize(map(parse, calls({}, later, later))).repeats == 1


def test_a_request_id_that_is_also_a_workspace_is_no_repeat(monkeypatch):
    monkeypatch.setattr(repeats, "_BUCKETS", 1)  # as crowded as in a large log
    events = calls({"workspace_id": "42"}, {"provider_request_id": "42"})
    summary = summarize(map(parse, events))
    assert (summary.overall.calls, summary.shared_request_ids) == (2, 0)


def test_a_request_is_in_only_one_of_two_selections():
    events = [*map(parse, calls({"scope": "main"}, {"scope": "memory"}))]
    assert [summarize(events, where={"scope": s}).overall.calls for s in ("main", "memory")] == [
        1,
        0,
    ]


@pytest.mark.parametrize("alias", ["plain", "écrit"])  # the scanner leaves the second to `loads`
def test_details_in_another_order_are_no_conflict(alias):
    first = USAGE | {"model_alias": alias}
    details = dict(reversed(USAGE["input_token_details"].items()))
    assert summarize([parse(first), parse(first | {"input_token_details": details})]).repeats == 1


CONFLICTS = {
    "this event_id": calls({}, {"event_id": "e-0", "input_tokens": 9}),
    "another workspace": calls({}, {"workspace_id": "north"}),
}


@pytest.mark.parametrize("reason", CONFLICTS)
@pytest.mark.parametrize("command", ["summary", "export --out calls.csv", "trace"])
def test_a_conflict_is_no_clean_exit(run, command, reason):
    result = run(command, *CONFLICTS[reason])
    assert (result.status, "log.jsonl:2: " in result.err, reason in result.err) == (1, True, True)


@pytest.mark.parametrize("reason", CONFLICTS)
@pytest.mark.parametrize("read", [summarize, read_table])
def test_a_conflict_raises_unless_a_function_takes_it(tmp_path, read, reason):
    log, taken = tmp_path / "log.jsonl", []
    log.write_text("\n".join(map(json.dumps, CONFLICTS[reason])))
    with pytest.raises(InvalidEventError, match=f"log.jsonl:2: .*{reason}"):
        read(log, on_invalid=taken.append)
    read(log, on_conflict=taken.append)
    assert taken == [parse(CONFLICTS[reason][1])]


@pytest.mark.parametrize("read", [summarize, read_table])
def test_an_invalid_line_raises_unless_a_function_takes_it(tmp_path, read):
    (log := tmp_path / "log.jsonl").write_text(f"{json.dumps(USAGE)}\n{{}}\n")
    with pytest.raises(InvalidEventError):
        read(log)
    read(log, on_invalid=(errors := []).append)
    assert [error.line for error in errors] == [2]
