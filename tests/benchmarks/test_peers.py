import pytest

from agent_events import loads, parse
from agent_events.testing import deterministic
from tests.benchmarks.jobs import PLAIN_USAGE, emit_job
from tests.benchmarks.peers import stock_model
from tests.samples import USAGE


@pytest.mark.parametrize("document", [PLAIN_USAGE, USAGE])
def test_every_contestant_emits_the_same_event(tmp_path, document):
    sample = parse(document)
    call_id = "00000000-0000-4000-a000-000000000001"
    expected = sample.model_copy(update={"model_call_id": call_id, "event_id": f"eu-1:{call_id}"})
    for name, emit in emit_job(stock_model("usage", tmp_path), document).items():
        with deterministic(sample.observed_at):
            written = emit()
        # `isoformat` spells UTC as an offset, which costs that peer nothing to leave.
        assert loads(written.replace("+00:00", "Z") if "unchecked" in name else written) == expected
