import gc
import json
import weakref
from datetime import UTC, datetime, timedelta, timezone
from uuid import UUID

import pytest
from pydantic import ValidationError

from agent_events import AgentRecorder, dumps, loads
from tests.samples import MODEL, make_model, make_recorder

RESPONSE = {"type": "message", "id": "msg_1", "usage": {"input_tokens": 90, "output_tokens": 12}}


def test_ids_times_and_scope_are_filled_in(model, events):
    before = datetime.now(UTC)
    event = model.confirmed(input_tokens=90, output_tokens=12)
    assert events == [event]
    assert UUID(event.model_call_id).version == 4
    assert (event.event_id, event.scope) == (f"eu-1:{event.model_call_id}", "unattributed")
    assert before <= event.observed_at == event.completed_at <= datetime.now(UTC)


def test_two_deployments_never_share_an_event_id():
    pairs = [("a:b", "c"), ("a", "b:c"), ("a\\", "b:c")]
    ids = [make_model(deployment_id=d).unknown(model_call_id=c).event_id for d, c in pairs]
    assert ids == ["a\\:b:c", "a:b:c", "a\\\\:b:c"]
    assert make_model().unknown(deployment_id="us", model_call_id="c").event_id == "us:c"


def test_a_time_in_any_zone_is_written_in_utc(model):
    started = datetime(2026, 5, 17, 14, tzinfo=timezone(timedelta(hours=2)))
    written = json.loads(dumps(model.unknown(started_at=started)))
    assert written["started_at"] == "2026-05-17T12:00:00Z"


MISTAKES = {
    "workspace_id": lambda model: make_recorder(workspace_id=""),
    "model_alias": lambda model: make_recorder().model(**MODEL | {"model_alias": 7}),
    "provider_adapter": lambda model: make_recorder().model(model_alias="a"),
    "output_tokens": lambda model: model.confirmed(input_tokens=1),
    "input_tokens": lambda model: model.unknown(input_tokens=1),
    "thraed_id": lambda model: model.record(RESPONSE, thraed_id="t"),
    "scope": lambda model: model.call(scope="other").__enter__(),
}


@pytest.mark.parametrize("field", MISTAKES)
def test_the_callers_mistake_raises_at_once_and_emits_nothing(model, events, field):
    with pytest.raises(ValidationError, match=field):
        MISTAKES[field](model)
    assert not events


def test_arguments_beat_the_responses_ids(model):
    event = model.record(RESPONSE | {"model": "x"}, upstream_model_id="y", provider_request_id="r")
    assert (event.upstream_model_id, event.provider_request_id) == ("y", "r")


@pytest.mark.parametrize("error", [ValueError(), KeyboardInterrupt(), GeneratorExit()], ids=repr)
@pytest.mark.parametrize(("seen", "tokens"), [([], None), ([RESPONSE], 90)])
def test_a_call_emits_once_however_it_ends(model, events, error, seen, tokens):
    def fail():
        with model.call() as call:
            list(map(call.observe, seen))
            raise error

    with pytest.raises(type(error)) as raised:
        fail()
    [event] = events
    assert raised.value is error
    assert event.input_tokens == tokens
    assert event.started_at <= event.completed_at


def test_a_call_keeps_no_chunk(model):
    class Chunk(dict):
        pass

    with model.call() as call:
        reference = weakref.ref(call.observe(Chunk(type="content_block_delta")))
        gc.collect()
        assert reference() is None


def test_a_second_response_in_one_call_has_ids_of_its_own(model, events):
    with model.call(model_call_id="c") as call:
        call.observe(RESPONSE)
        call.observe(RESPONSE | {"id": "msg_2", "usage": {"input_tokens": 5, "output_tokens": 1}})
    assert call.event.input_tokens == 5
    assert [(e.model_call_id, e.input_tokens) for e in events] == [("c", 90), ("c#2", 5)]


def test_a_call_is_used_once(model, events, caplog):
    with model.call() as call:
        call.observe(RESPONSE)
    call.observe(RESPONSE)
    with pytest.raises(RuntimeError, match="only once"):
        call.__enter__()
    assert len(events) == 1
    assert "outside its `with` block" in caplog.text


def broken_sink(event):
    raise OSError("disk on fire")


@pytest.mark.parametrize(
    "emit",
    [
        lambda **delivery: make_model(**delivery).unknown(),
        lambda **delivery: AgentRecorder(agent_id="a", **delivery).emit("GENERAL"),
    ],
    ids=["usage", "agent"],
)
class TestDelivery:
    def test_a_failing_sink_reaches_on_error(self, emit):
        failures = []
        event = emit(sink=broken_sink, on_error=lambda *failure: failures.append(failure))
        assert [(str(error), lost) for error, lost in failures] == [("disk on fire", event)]

    def test_it_is_logged_by_default(self, emit, caplog):
        assert emit(sink=broken_sink).event_id in caplog.text

    def test_an_async_sink_is_never_dropped_in_silence(self, emit, caplog):
        async def send(event): ...

        with pytest.raises(TypeError, match="cannot be async"):
            emit(sink=send)
        emit(sink=lambda event: send(event))
        assert "cannot be async" in caplog.text


def test_an_undelivered_usage_event_can_be_recovered_from_the_log(caplog):
    event = make_model(broken_sink).confirmed(input_tokens=90, output_tokens=12)
    assert loads(caplog.messages[0].partition(": ")[2]) == event


def test_on_error_may_raise_but_never_hides_the_applications_exception():
    def reraise(error, event):
        raise error

    model = make_model(broken_sink, on_error=reraise)
    with pytest.raises(OSError, match="disk on fire"), model.call():
        pass
    with pytest.raises(KeyError), model.call():
        raise KeyError
