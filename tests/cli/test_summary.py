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
    assert result.err.count("different event") == 1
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


def test_outcomes_group_and_select_and_a_partial_count_is_in_no_total(run):
    cut = {"event_id": "cut", "input_token_details": {"outcome_cut_short": 1, "partial": 900}}
    log = USAGE, UNKNOWN_USAGE | cut, UNKNOWN_USAGE | {"event_id": "from an older log"}
    rows = json.loads(run("summary --by outcome --format json", *log).out)
    assert {row["outcome"]: row["input_tokens"] for row in rows} == {
        "confirmed": 4100,
        "cut_short": None,
        "unreported": None,
    }
    assert (
        json.loads(run("summary --where outcome=cut_short --format json", *log).out)[0]["calls"]
        == 1
    )
    assert "one of confirmed, refused" in run("summary --where outcome=failed", *log).err


@pytest.mark.parametrize(("since", "calls"), [("+13:00", 1), ("-13:00", 0), ("-0100", 1), ("Z", 1)])
def test_a_date_with_an_offset_is_midnight_there(run, since, calls):
    result = run(f"summary --since 2026-05-17{since} --format json", USAGE)
    assert json.loads(result.out)[0]["calls"] == calls


def test_a_folder_gives_rotated_and_linked_logs_once(run, tmp_path):
    logs, elsewhere = tmp_path / "logs", tmp_path / "elsewhere"
    logs.mkdir(), elsewhere.mkdir()
    (logs / "a.json.1").write_text(json.dumps([USAGE | {"event_id": "array"}], indent=2))
    (logs / "a.json-2026").write_text(json.dumps(USAGE | {"event_id": "lines"}) + "\n")
    (elsewhere / "b.jsonl").write_text(json.dumps(USAGE | {"event_id": "linked"}))
    for name, target in {"host": elsewhere, "loop": logs, "b.jsonl": elsewhere / "b.jsonl"}.items():
        (logs / name).symlink_to(target)
    assert run("validate logs").out == "3 valid events, 0 invalid\n"
    (logs / "unmounted").symlink_to("nowhere")
    assert run("validate logs").status == 2
