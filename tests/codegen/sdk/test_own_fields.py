"""An SDK with fields of an application's own, beside the shipped one in one process."""

import re
import sys

import pytest

import agent_events as shipped
from agent_events.runtime.recording.adapters import OpenCall, UsageAdapter
from tests.samples import MODEL, RECORDER, make_model

COUNTS = {"input_tokens": 9, "output_tokens": 2}


def test_own_fields_go_from_a_recorder_to_a_bill(shop, tmp_path):
    from shop_events.totals import summarize

    with shop.JsonlSink(log := tmp_path / "log.jsonl") as sink:
        model = shop.UsageRecorder(**RECORDER, sink=sink).model(**MODEL)
        first = model.confirmed(**COUNTS, cost_center="maps")
        with shop.usage_context(cost_center="music"):
            model.estimated()
    assert next(shop.read_events(log)) == first
    groups = summarize(log, by=["cost_center", "outcome"]).groups
    assert [(*g.key.values(), g.totals.input_tokens, g.totals.unknown_calls) for g in groups] == [
        ("maps", "confirmed", 9, 0),
        ("music", "estimated", 0, 1),  # a status without counts is not zero either
    ]
    with pytest.raises(TypeError, match="of this package"):
        summarize([make_model().unknown()])
    with pytest.raises(shipped.InvalidEventError, match="cost_center"):
        shipped.loads(shipped.dumps(first))


def test_contexts_and_spans_are_shared(shop, model, warnings):
    own = shop.UsageRecorder(**RECORDER).model(**MODEL)
    with (
        shipped.usage_context(thread_id="t", scope="main"),
        shop.usage_context(cost_center="maps", scope="nightly"),
        shipped.AgentRecorder(agent_id="a").task("work") as task,
    ):
        ours, theirs, _ = own.unknown(), model.unknown(), model.unknown()
    assert (ours.cost_center, ours.thread_id, ours.scope) == ("maps", "t", "nightly")
    assert (ours.parent_run_id, theirs.scope) == (task.event_id, "unattributed")
    [warning] = warnings()
    assert "scope" in warning


def test_a_paid_call_without_a_required_field_is_still_recorded(shop, events, warnings):
    recorder = shop.UsageRecorder(**RECORDER, sink=events.append)
    adapter = UsageAdapter(recorder)
    for _ in range(2):
        OpenCall(adapter, vendor="acme", model="large").end(TimeoutError())
    assert [event.cost_center for event in events] == ["unattributed"] * 2
    [warning] = warnings()
    assert "cost_center" in warning
    with pytest.raises(ValueError, match="cost_center"):
        recorder.model(**MODEL).unknown()


def test_a_request_of_another_package_does_not_take_over_a_block(shop, events):
    adapter = UsageAdapter(shipped.UsageRecorder(**RECORDER, sink=events.append))
    with shop.UsageRecorder(**RECORDER, sink=events.append).model(**MODEL).call(cost_center="maps"):
        request = OpenCall(adapter, vendor="a", model=MODEL["model_alias"], is_request=True)
        request.end(TimeoutError())
    assert [*map(type, events)] == [shipped.UnknownUsageEvent, shop.UnknownUsageEvent]


def test_it_needs_neither_the_generator_nor_the_shipped_models(shop_application):
    program = """
import sys
sys.modules |= dict.fromkeys(["datamodel_code_generator", "jinja2", "agent_events.models"])
import shop_events as shop, shop_events.testing, agent_events.clients
from shop_events.__main__ import SDK, main
with shop.JsonlSink("log.jsonl") as sink:
    for n in range(1500):
        sink(shop.testing.usage_event(cost_center="maps" if n % 3 else "music"))
main("summary log.jsonl --by cost_center --format csv --jobs 2".split(), sdk=SDK)
"""
    rows = shop_application.output_of(program).splitlines()[1:]
    assert [row.split(",")[:2] for row in rows] == [["maps", "1000"], ["music", "500"]]


def test_the_package_imports_only_the_two_public_faces(shop_application):
    lines = "".join(code.decode() for code in shop_application.files().values()).splitlines()
    modules = {line.split()[1] for line in lines if line.strip().startswith("from agent_events")}
    assert modules == {"agent_events", "agent_events.exact", "agent_events.runtime"}


@pytest.mark.slow
@pytest.mark.parametrize("checker", ["mypy --strict", "pyright"])
def test_type_checkers_know_own_fields(shop_application, checker):
    lines = [
        "import agent_events as shipped, shop_events as shop",
        "from agent_events.clients import instrument",
        "recorder = shop.UsageRecorder(deployment_id='d', cost_center='maps')",
        "instrument([1], recorder, cost_center='music').append(2)",
        "instrument([1], recorder, cost_centre='music')  # wrong",
        "instrument([1], shipped.UsageRecorder(deployment_id='d'), cost_center='a')  # wrong",
        "shop.usage_context(cost_center=1)  # wrong",
        "shop.loads(b'', kind='usage').cost_center.upper()",
        "shop.loads(b'', kind='usgae')  # wrong",
    ]
    (shop_application.folder / "use.py").write_text("\n".join(lines))
    where = ["--pythonpath", sys.executable] if checker == "pyright" else []
    said = shop_application.python("-m", *checker.split(), *where, "use.py", "shop_events").stdout
    flagged = {(name, int(n)) for name, n in re.findall(r"(\w+\.py):(\d+)\S*(?: -)? error", said)}
    assert flagged == {("use.py", n) for n, line in enumerate(lines, 1) if "wrong" in line}, said
