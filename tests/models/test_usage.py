import copy
import json
import pickle
from datetime import UTC, datetime, timedelta, timezone

import pytest
from pydantic import BaseModel, ValidationError

from agent_events import ConfirmedUsageEvent, UnknownUsageEvent, UsageEvent, dumps, loads, parse
from tests.samples import AGENT, MODEL, UNKNOWN_USAGE, USAGE, is_schema_valid

NOW = datetime(2026, 5, 17, 12, tzinfo=UTC)
SHORT = {
    "event_id": "e",
    "deployment_id": "d",
    "workspace_id": "w",
    "model_call_id": "c",
    "scope": "main",
    **MODEL,
    "observed_at": NOW,
    "completed_at": NOW,
}
TOKENS = {"input_tokens": 3, "output_tokens": 0}


def test_a_constructor_fills_in_constants_nulls_and_empty_maps():
    for event in ConfirmedUsageEvent(**SHORT, **TOKENS), UnknownUsageEvent(**SHORT):
        assert is_schema_valid(json.loads(dumps(event)))
        assert loads(dumps(event)) == event


@pytest.mark.parametrize("replaced", ["turn_id", "scope"])
def test_a_misspelt_keyword_is_named_though_the_count_is_right(replaced):
    fields = {name: value for name, value in USAGE.items() if name != replaced}
    with pytest.raises(ValidationError, match=r"trun_id\s+Extra inputs"):
        ConfirmedUsageEvent(**fields, trun_id="t")


def test_the_wire_needs_what_a_constructor_may_leave_out():
    class Invoice(BaseModel):
        usage: UsageEvent

    short = SHORT | {"usage_status": "unknown"}
    for way_in in UnknownUsageEvent.model_validate, lambda usage: Invoice(usage=usage):
        with pytest.raises(ValidationError, match=r"schema_version\s+Field required"):
            way_in(short)


def test_the_union_can_be_called_and_tested_for():
    event = UsageEvent(usage_status="confirmed", **SHORT, **TOKENS)
    assert type(event) is ConfirmedUsageEvent
    assert type(UsageEvent.model_validate(UNKNOWN_USAGE)) is UnknownUsageEvent
    assert isinstance(event, UsageEvent)
    assert not isinstance(parse(AGENT), UsageEvent)
    with pytest.raises(ValidationError, match="usage_status must be 'confirmed' or 'unknown'"):
        UsageEvent(**SHORT)


@pytest.mark.parametrize(
    ("field", "value"),
    [
        ("input_tokens", True),
        ("input_tokens", "3"),
        ("input_tokens", None),
        ("output_tokens", float("nan")),
        ("observed_at", NOW.replace(tzinfo=None)),
        ("thread_id", "\ud800"),
        ("thread_id", b"bytes"),
        ("input_token_details", {"audio": -1}),
        ("misspelt", 1),
    ],
)
def test_every_way_to_make_an_event_validates(field, value):
    fields = SHORT | TOKENS | {field: value}
    for make in (
        lambda: ConfirmedUsageEvent(**fields),
        lambda: ConfirmedUsageEvent.model_construct(**fields),
        lambda: parse(USAGE).model_copy(update={field: value}),
    ):
        with pytest.raises(ValidationError) as refusal:
            make()
        assert [error["loc"][0] for error in refusal.value.errors()] == [field]


def test_a_time_in_any_zone_is_written_in_utc():
    class Subclassed(datetime): ...

    in_delhi = Subclassed(2026, 5, 17, 17, 30, tzinfo=timezone(timedelta(hours=5, minutes=30)))
    event = UnknownUsageEvent(**SHORT, started_at=in_delhi)
    for written in dumps(event), event.model_dump_json():
        assert json.loads(written)["started_at"] == "2026-05-17T12:00:00Z"


def test_an_event_is_frozen_throughout():
    details = {"cache_read": 1}
    event = ConfirmedUsageEvent(**SHORT, **TOKENS, input_token_details=details)
    details.clear()
    with pytest.raises(ValidationError, match="frozen"):
        event.input_tokens = 0
    with pytest.raises(TypeError, match="frozen"):
        event.input_token_details["cache_read"] = 0
    with pytest.raises(TypeError, match="frozen"):
        event.output_token_details.update(reasoning=1)
    assert event.input_token_details == {"cache_read": 1}


@pytest.mark.parametrize(
    "duplicate",
    [
        copy.copy,
        copy.deepcopy,
        lambda e: pickle.loads(pickle.dumps(e)),
        lambda e: e.model_copy(deep=True),
    ],
)
def test_events_pickle_copy_and_compare(duplicate, model):
    for event in parse(USAGE), parse(AGENT | {"undeclared": [None]}), model.unknown():
        assert duplicate(event) == event
        assert dumps(duplicate(event)) == dumps(event)
    assert len({parse(USAGE), duplicate(parse(USAGE)), parse(UNKNOWN_USAGE)}) == 2


def test_a_subclass_writes_the_same_event():
    class Priced(ConfirmedUsageEvent):
        def price(self):
            return self.input_tokens * 2

    assert dumps(Priced(**SHORT, **TOKENS)) == dumps(ConfirmedUsageEvent(**SHORT, **TOKENS))
