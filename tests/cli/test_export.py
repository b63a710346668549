"""`export`, `read_table` and the cost in a trace."""

import csv
import json
from datetime import UTC, datetime
from decimal import Decimal
from pathlib import Path

import pyarrow as pa
import pytest
from pyarrow import parquet

from agent_events import InvalidEventError
from agent_events.tables import read_table
from tests.samples import AGENT, UNKNOWN_USAGE, USAGE

RATES = {"writer": {"input_mtok": 0.01, "output_mtok": 0.3}}
TINY = {
    "input_tokens": 1,
    "output_tokens": 0,
    "input_token_details": {},
    "output_token_details": {},
}
REFUSED = {"event_id": "refused", "input_token_details": {"outcome_refused": 1}}
LOG = [
    USAGE,
    AGENT,
    USAGE | TINY | {"event_id": "tiny", "provider_request_id": None, "turn_id": " =SUM(A1)"},
    UNKNOWN_USAGE | REFUSED,
    USAGE | {"event_id": "unpriced", "model_alias": "other", "provider_request_id": None},
    USAGE,
]
COSTS = [Decimal("0.0001235"), Decimal("0.00000001"), None, None]


@pytest.fixture
def export(run):
    Path("rates.json").write_text(json.dumps(RATES))
    return lambda options, *lines: run(f"export --prices rates.json {options}", *lines)


def test_each_call_is_one_typed_row_and_the_sums_are_the_summarys(export, run):
    result = export("--out calls.parquet", *LOG)
    table = parquet.read_table("calls.parquet")
    assert (result.status, result.out) == (0, "Wrote 4 calls to calls.parquet\n")
    assert table["cost_usd"].to_pylist() == COSTS
    assert table["outcome"].to_pylist() == ["confirmed", "confirmed", "refused", "confirmed"]
    first = table.to_pylist(maps_as_pydicts="strict")[0]
    moment = datetime(2026, 5, 17, 12, 0, 0, 250_000, UTC)
    times = dict.fromkeys(("started_at", "observed_at", "completed_at"), moment)
    assert {name: first[name] for name in USAGE} == USAGE | times

    printed = run("summary --prices rates.json --format json", *LOG).out
    [totals] = json.loads(printed, parse_float=Decimal)
    for name in totals.keys() & set(table.column_names):
        assert sum(filter(None, table[name].to_pylist())) == totals[name] > 0
    assert read_table("log.jsonl", RATES) == table


def test_an_empty_export_has_the_same_columns_and_says_that_it_is_empty(export):
    export("--out all.parquet", *LOG)
    assert "no call was found" in export("--out none.parquet --where scope=memory", *LOG).err
    schema = parquet.read_schema("none.parquet")
    assert schema == parquet.read_schema("all.parquet")
    assert schema.field("input_token_details").type == pa.map_(pa.string(), pa.int64())


def test_a_csv_has_no_formula_and_no_exponent(export):
    export("--out calls.csv", *LOG)
    rows = [*csv.DictReader(Path("calls.csv").read_text("utf-8-sig").splitlines())]
    assert [row["cost_usd"] for row in rows] == ["0.0001235", "0.00000001", "", ""]
    assert (rows[1]["turn_id"], rows[2]["input_tokens"]) == ("' =SUM(A1)", "")
    assert json.loads(rows[0]["input_token_details"]) == USAGE["input_token_details"]


def test_an_invalid_line_is_reported_and_the_rest_is_written(export):
    result = export("--out calls.parquet", USAGE, "{torn")
    assert (result.status, "log.jsonl:2:" in result.err) == (1, True)
    assert parquet.read_table("calls.parquet").num_rows == 1
    with pytest.raises(InvalidEventError, match=r"log\.jsonl:2:"):
        read_table("log.jsonl")


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ("--out calls.csv gone.jsonl", "could not be read to its end"),
        ("--out calls.csv calls.csv", "one of the inputs"),
        ("--out link.csv", "one of the inputs"),
        ("--out calls.xlsx", "must end in .parquet or .csv"),
        ("--out calls.csv --prices fine.json", "at most 18 decimal places"),
        ("--out calls.csv/a.csv", "cannot write"),
    ],
)
def test_a_failed_export_changes_no_file(export, options, cause):
    export("--out calls.csv", *LOG)
    Path("link.csv").symlink_to("log.jsonl")
    Path("fine.json").write_text('{"writer": {"input_mtok": 1e-25, "output_mtok": 1}}')
    before = {path: path.read_bytes() for path in Path().iterdir()}
    result = export(options, *LOG)
    assert (result.status, cause in result.err) == (2, True), result.err
    assert {path: path.read_bytes() for path in Path().iterdir()} == before


def test_a_trace_shows_each_tasks_cost_and_what_it_leaves_out(export, run):
    task = AGENT | {"eventId": USAGE["parent_run_id"], "eventType": "TASK_STARTED"}
    result = run("trace --prices rates.json", task, *LOG[:1], *LOG[2:])
    assert "0.0001 USD, 1 call unpriced, 1 call unknown" in result.out
    assert "no price for acme-large-2026-01 (1 call)" in result.err


def test_a_file_that_is_replaced_keeps_its_permissions(export):
    Path("calls.csv").touch(mode=0o640)
    assert export("--out calls.csv", USAGE).status == 0
    saved = Path("calls.csv").stat()
    assert (saved.st_mode & 0o777, saved.st_size > 0) == (0o640, True)
