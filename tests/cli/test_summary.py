import csv
import json

import pytest

from tests.samples import AGENT, UNKNOWN_USAGE, USAGE

LOG = [
    USAGE | {"event_id": "1"},
    USAGE | {"event_id": "2", "observed_at": "2026-05-16T23:59:59Z"},
    UNKNOWN_USAGE | {"event_id": "3"},
    UNKNOWN_USAGE | {"event_id": "4", "scope": "memory", "turn_id": None},
    AGENT,
]


def rows(run, options, *log):
    return json.loads(run(f"summary --format json {options}", *log).out)


def test_totals_keep_unknown_apart_from_zero(run):
    tokens = {
        "input_tokens": 8200,
        "output_tokens": 550,
        "cache_read_tokens": 6000,
        "cache_creation_tokens": 128,
        "reasoning_tokens": 180,
    }
    assert rows(run, "", *LOG) == [{"calls": 4, "unknown_calls": 2, **tokens}]
    assert rows(run, "--by scope", *LOG) == [
        {"scope": "main", "calls": 3, "unknown_calls": 1, **tokens},
        {"scope": "memory", "calls": 1, "unknown_calls": 1, **dict.fromkeys(tokens)},
    ]


def test_grouping_by_day_and_a_nullable_field(run):
    found = [(r["day"], r["turn_id"], r["calls"]) for r in rows(run, "--by day --by turn_id", *LOG)]
    assert found == [
        ("2026-05-16", "turn-3", 1),
        ("2026-05-17", "turn-3", 2),
        ("2026-05-17", None, 1),
    ]


def test_every_scalar_field_groups(run):
    for name, value in USAGE.items():
        if isinstance(value, dict):
            assert run(f"summary --by {name}").status == 2
        else:
            [row] = rows(run, f"--by {name}", USAGE)
            assert (next(iter(row.values())), row["input_tokens"]) == (value, 4100)


def test_repeats_count_once_and_are_reported(run):
    later = USAGE | {"observed_at": "2026-05-17T12:00:01Z", "started_at": None}
    result = run("summary --format json", USAGE, later, USAGE | {"input_tokens": 1}, "{}")
    assert [(row["calls"], row["input_tokens"]) for row in json.loads(result.out)] == [(1, 4100)]
    assert result.err.count("disagree") == 1
    assert "left out 2 repeats" in result.err
    assert "skipped 1 invalid event" in result.err


def test_the_table_shows_shares_and_never_shortens_a_number(run, monkeypatch):
    monkeypatch.setenv("COLUMNS", "30")
    huge = USAGE | {"event_id": "5", "scope": "scheduler", "input_tokens": 2**53 - 1}
    lines = [line.split() for line in run("summary --by scope", *LOG, huge).out.splitlines()]
    assert lines[-4][:4] == ["scheduler", "1", "0", "9,007,199,254,740,991"]
    assert lines[-4][-2:] == ["100%", "████████"]
    assert lines[-2] == ["memory", "1", "1", *"?????"]
    assert lines[-1][:4] == ["total", "5", "2", "9,007,199,254,749,191"]


@pytest.mark.parametrize("text", ["=1+1", "+1", "-1", "@A1", " =1", "\uff1d1"])
def test_no_csv_cell_opens_as_a_formula(run, text):
    out = run("summary --format csv --by thread_id", USAGE | {"thread_id": text}).out
    [row] = csv.DictReader(out.splitlines())
    assert (row["thread_id"], row["input_tokens"]) == (f"'{text}", "4100")


def test_different_events_of_one_request_get_a_warning(run):
    other = USAGE | {"event_id": "2"}
    assert "1 event with the provider_request_id of another" in run("summary", USAGE, other).err
    assert not run("summary", USAGE, other | {"provider_request_id": "another"}).err
