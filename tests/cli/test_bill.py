"""Cost, periods, conditions, the largest groups and folders."""

import gzip
import json
from datetime import date
from decimal import Decimal
from pathlib import Path

import pytest

from agent_events import parse
from agent_events.cli import main
from agent_events.totals import summarize
from tests.samples import AGENT, UNKNOWN_USAGE, USAGE

RATES = {
    "dear": {"input_mtok": 1000, "output_mtok": 0},
    "cheap": {"input_mtok": 0.1, "output_mtok": 0},
}


def call(event_id, model="cheap", day="2026-03-15T12:00:00Z", **more):
    plain = {
        "input_tokens": 1,
        "output_tokens": 0,
        "input_token_details": {},
        "output_token_details": {},
    }
    return (
        USAGE
        | plain
        | {"event_id": event_id, "upstream_model_id": model, "observed_at": day}
        | more
    )


LOG = [
    call("1", "dear", "2026-02-28T23:59:59.999999Z"),
    call("2", day="2026-03-01T00:00:00Z", input_tokens=3, scope="memory"),
    call("3", "unheard-of", input_tokens=900, turn_id=None),
    call("4", day="2026-04-01T00:00:00Z"),
    UNKNOWN_USAGE | {"event_id": "5", "upstream_model_id": "dear"},
    AGENT,
]


@pytest.fixture(autouse=True)
def _rates(tmp_path):
    (tmp_path / "rates.json").write_text(json.dumps(RATES), encoding="utf-8-sig")


def column(run, options, *names, log=LOG):
    rows = json.loads(run(f"summary --format json {options}", *log).out, parse_float=Decimal)
    return [tuple(row[name] for name in names) for row in rows]


def test_cost_is_exact_ranks_the_rows_and_keeps_unpriced_apart_from_free(run):
    options = "--prices rates.json --by upstream_model_id"
    assert column(run, options, "upstream_model_id", "cost_usd", "unpriced_calls") == [
        ("dear", Decimal("0.001"), 0),
        ("cheap", Decimal("0.0000004"), 0),
        ("unheard-of", None, 1),
    ]
    assert ",0.0000004,0\n" in run(f"summary {options} --format csv", *LOG).out
    table = run(f"summary {options}", *LOG)
    assert "<0.0001" in table.out
    assert "no price for unheard-of (1 call)" in table.err
    assert "rates.json, then genai-prices 0." in table.err


@pytest.mark.parametrize(
    ("options", "ids"),
    [
        ("--since 2026-03-01 --until 2026-04-01", "23"),
        ("--until 2026-03-01T01:00+01:00", "1"),
        ("--where month=2026-03 --where scope=main", "3"),
        ("--where upstream_model_id=dear --where upstream_model_id=unheard-of", "135"),
        ("--where turn_id=", "3"),
        ("--where input_tokens=3", "2"),
    ],
)
def test_a_selection(run, options, ids):
    assert sorted(column(run, f"--by event_id {options}", "event_id")) == [(each,) for each in ids]


def test_a_repeat_is_in_one_period_only(run):
    log = [call("1", day="2026-03-31T23:59:59Z"), call("1", day="2026-04-01T00:00:01Z")]
    assert column(run, "--since 2026-04-01", "calls", log=log) == [(0,)]


def test_top_keeps_the_largest_and_the_total_covers_all(run):
    assert column(run, "--by month --top 2", "month") == [("2026-02",), ("2026-03",)]
    total = run("summary --by event_id --top 1", *LOG).out.splitlines()[-1]
    assert total.split()[:4] == ["total", "5", "1", "905"]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("--since 2026-02-30", "is not a date or a time"),
        ("--since 2026-03-01 --until 2026-03-01", "since must be before until"),
        ("--where scop=main", "'scop' is not a field"),
        ("--where scope=mian", "scope is never 'mian'"),
        ("--where month=2026-3", "month must be a date as YYYY-MM"),
        ("--where scope", "is not FIELD=VALUE"),
        ("--top 0", "at least 1"),
        ("--prices lost.json", "lost.json: No such file"),
    ],
)
def test_a_mistake_is_an_error_and_never_an_empty_report(run, options, message):
    result = run(f"summary {options}", *LOG)
    assert (result.status, result.out, message in result.err) == (2, "", True)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('{"m": {"input_mtok": 1, "ouput_mtok": 1}}', "'m': 'ouput_mtok' is not one of"),
        ('{"m": {"input_mtok": -1}}', "'m': input_mtok must be a number from 0"),
        ('{"m": {"input_mtok": NaN}}', "'m': input_mtok must be a number"),
        ('{"m": {"input_mtok": "1"}}', "'m': input_mtok must be a number"),
        ('{"m": {"output_mtok": 1}}', "'m': input_mtok is required"),
        ('{"m": 1, "m": 2}', "'m' stands twice"),
        ("[]", "must be an object"),
        ('{"m": {"input_mtok": true}}', "'m': input_mtok must be a number"),
        ('{"m": 1}', "'m' must be an object"),
        ("{", "not valid JSON: Expecting property name"),
    ],
)
def test_bad_rates_are_refused_with_their_place(run, text, message):
    Path("rates.json").write_text(text)
    result = run("summary --prices rates.json", *LOG)
    assert (result.status, f"rates.json: {message}" in result.err) == (2, True)


def test_a_folder_stands_for_its_logs_rotated_ones_too(run, capsys):
    run("validate", LOG[0])
    Path("old").mkdir()
    Path("old/log.jsonl.1").write_text(json.dumps(LOG[1]))
    Path("old/log.jsonl.2.gz").write_bytes(gzip.compress(json.dumps(LOG[2]).encode()))
    Path("notes.txt").write_text("not a log")
    assert main(["summary", ".", "--prices", "rates.json", "--format", "json"]) == 0
    assert json.loads(capsys.readouterr().out)[0]["calls"] == 3
    Path("empty").mkdir()
    assert main(["summary", "empty"]) == 2

    summary = summarize(
        ["old", "log.jsonl", parse(LOG[1])], by=["month"], since=date(2026, 3, 1), rates=RATES
    )
    [march] = summary.groups
    assert (march.key, march.totals.cost_usd) == ({"month": "2026-03"}, Decimal("0.0000003"))
    assert (summary.repeats, summary.unpriced_models) == (1, {"unheard-of": 1})
