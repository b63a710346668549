"""The codec, the logs and `validate` take models from a program's own schema."""

import json
import subprocess
import sys

import pytest

from agent_events import InvalidEventError, JsonlSink, dumps, loads, read_events, to_dict
from agent_events.cli import main
from tests.codegen.edits import TEXT, WHOLE, record
from tests.codegen.generated import Generated

PAID = record("kind", "orderId", kind={"const": "paid"}, orderId=TEXT, cents=WHOLE)
SENT = record("kind", kind={"const": "sent"}, boxes={"type": "array", "items": WHOLE})
ORDERS = {"oneOf": [PAID, SENT]}


@pytest.fixture(scope="module")
def generated(tmp_path_factory):
    return Generated(tmp_path_factory.mktemp("orders"), ORDERS)


def test_a_log_of_a_union_is_read_back_with_its_faults(tmp_path, generated):
    models, log, errors = generated.module, tmp_path / "orders.jsonl", []
    events = [models.PaidRoot(order_id="o", cents=2**70), models.SentRoot(boxes=[1])]
    with JsonlSink(log) as sink:
        for event in events:
            sink(event)
    log.write_bytes(log.read_bytes() + b'{"kind": "paid"}\n{"kind": "paid", "orderId": NaN\n')
    assert list(read_events(log, model=models.Root, on_invalid=errors.append)) == events
    assert str(errors[0]) == f"{log}:3: orderId is required"
    assert str(errors[1]).startswith(f"{log}:4: not valid JSON")


def test_what_could_not_be_read_back_is_not_written(generated):
    sent = generated.module.SentRoot(boxes=[1])
    sent.boxes.append("two")
    with pytest.raises(InvalidEventError, match=r"boxes\[1\]"):
        dumps(sent)


@pytest.mark.parametrize("write", [dumps, to_dict])
def test_a_nan_that_was_put_in_later_is_not_written_as_null(generated, write):
    sent = generated.module.SentRoot(model_extra={"weights": [1]})
    sent.model_extra["weights"].append(float("nan"))
    with pytest.raises(InvalidEventError, match="NaN"):
        write(sent)


def test_a_model_excludes_the_options_for_the_shipped_kinds(generated):
    with pytest.raises(TypeError, match="kind or model"):
        loads("{}", kind="usage", model=generated.module.Root)
    with pytest.raises(TypeError, match="leave them out"):
        next(read_events("a.jsonl", upgrade=True, model=generated.module.Root))


@pytest.mark.parametrize("jobs", ["1", "2"])
def test_validate_takes_a_schema(tmp_path, capsys, jobs):
    schema, log = tmp_path / "orders.json", tmp_path / "orders.jsonl"
    schema.write_text(json.dumps({"$defs": {"Paid": PAID}}))
    log.write_text('{"kind": "paid", "orderId": "o"}\n{"kind": "paid"}\n')
    command = ["validate", str(log), "--jobs", jobs, "--schema"]
    assert main([*command, f"{schema}#/$defs/Paid"]) == 1
    assert capsys.readouterr().out == f"{log}:2: orderId: is required\n1 valid event, 1 invalid\n"
    assert main([*command, str(schema)]) == 2
    assert "the root accepts every document" in capsys.readouterr().err


@pytest.mark.slow
def test_mypy_sees_the_type_of_a_union_with_no_cast(generated):
    program = f"""
from typing import assert_type
from agent_events import loads, read_events
from {generated.folder.name} import PaidRoot, Root, SentRoot
assert_type(loads(b"", model=PaidRoot), PaidRoot)
assert_type(loads(b"", model=Root), PaidRoot | SentRoot)
assert_type(next(read_events("a", model=Root)), PaidRoot | SentRoot)
"""
    command = [sys.executable, "-m", "mypy", "--strict", "-c", program]
    result = subprocess.run(command, cwd=generated.folder.parent, capture_output=True, text=True)
    assert result.returncode == 0, result.stdout
