"""The shortcut in building events equals full validation."""

import json
import pickle
from datetime import UTC, datetime
from typing import Annotated

import pytest
from hypothesis import given, settings, strategies as st
from pydantic import Field, ValidationError

from agent_events import ConfirmedUsageEvent, UnknownUsageEvent, dumps, parse
from agent_events.exact import Omittable, OmittableOrNull, Rule
from agent_events.models.usage_keywords import ConfirmedKeywords, ModelKeywords
from agent_events.runtime.recording.template import EventTemplate
from agent_events.testing import deterministic
from tests.samples import USAGE, is_schema_valid, make_recorder
from tests.strategies import mutated, usage_documents

ANY_FIELDS = usage_documents() | mutated(usage_documents())


def outcome(build):
    try:
        event = build()
    except ValidationError as error:
        return error.errors(include_input=False)
    types = [type(value) for value in vars(event).values()]
    return (
        pickle.loads(pickle.dumps(event)),
        hash(event),
        event.model_dump_json(),
        event.model_fields_set,
        types,
    )


@settings(max_examples=300)
@given(ANY_FIELDS, ANY_FIELDS, st.data())
def test_a_template_gives_what_the_constructor_gives(first, second, data):
    model = UnknownUsageEvent if first.get("usage_status") == "unknown" else ConfirmedUsageEvent
    names = st.sets(st.sampled_from(list(first)), max_size=6)
    own_names, dropped = data.draw(names), data.draw(st.just(set()) | names)
    shared = {name: value for name, value in first.items() if name not in own_names | dropped}
    overridden = {name: second[name] for name in data.draw(names) if name in second}
    own = {name: first[name] for name in sorted(own_names)}

    template = EventTemplate(model, shared)
    for fields in (own, own | overridden, own):
        expected = outcome(lambda fields=fields: model(**shared | fields))
        assert outcome(lambda fields=fields: template.build(fields)) == expected


class WithOptionalFields(ConfirmedUsageEvent):
    """As a schema edit would make it."""

    zone: Omittable[str] = None
    cost_centre: Annotated[OmittableOrNull[str], Field(alias="costCentre")] = None


OPTIONAL_FIELDS = st.dictionaries(
    st.sampled_from(["zone", "cost_centre", "costCentre"]), st.sampled_from(["eu", None, 7])
)


@given(OPTIONAL_FIELDS, OPTIONAL_FIELDS)
def test_it_does_so_with_optional_fields_too(shared, own):
    expected = outcome(lambda: WithOptionalFields(**USAGE | shared | own))
    assert outcome(lambda: EventTemplate(WithOptionalFields, USAGE | shared).build(own)) == expected


class WithRule(ConfirmedUsageEvent):
    __rules__ = (Rule("must have a turn", {"properties": {"turn_id": {"type": "string"}}}),)


def test_a_template_enforces_the_rules():
    template = EventTemplate(WithRule, USAGE)
    assert template.build({"turn_id": "t"}).turn_id == "t"
    with pytest.raises(ValidationError, match="must have a turn"):
        template.build({"turn_id": None})


@pytest.mark.skipif(bool(ConfirmedUsageEvent.__rules__), reason="a rule needs the whole event")
def test_the_usual_call_takes_the_shortcut(model, monkeypatch):
    monkeypatch.setattr(ConfirmedUsageEvent, "__init__", lambda *_, **__: pytest.fail("slow path"))
    assert model.confirmed(input_tokens=1, output_tokens=2, observed_at=datetime.now(UTC))


@settings(max_examples=300)
@given(st.just(USAGE) | ANY_FIELDS)
def test_whatever_a_recorder_builds_is_valid_by_the_schema(document):
    def taken_by(keywords):
        return {name: document[name] for name in keywords.__annotations__ if name in document}

    try:
        event = (
            make_recorder()
            .model(**taken_by(ModelKeywords))
            .confirmed(**taken_by(ConfirmedKeywords))
        )
    except ValidationError:
        assert not is_schema_valid(document) or document["usage_status"] != "confirmed"
    else:
        assert is_schema_valid(json.loads(dumps(event)))
        assert not is_schema_valid(document) or event == parse(document)


def test_an_event_does_not_follow_the_callers_dict(model):
    details = {"cache_read": 1}
    event = model.confirmed(input_tokens=1, output_tokens=2, input_token_details=details)
    details["cache_read"] = 9
    assert event.input_token_details == {"cache_read": 1}


def test_what_a_recorder_makes_itself_is_checked_when_a_clock_is_replaced(model):
    model.unknown()
    with deterministic(datetime(2026, 1, 1)), pytest.raises(ValidationError):  # noqa: DTZ001
        model.unknown()


def test_an_id_that_the_schema_has_no_room_for_is_refused_every_time():
    shared = {name: value for name, value in USAGE.items() if name != "model_call_id"}
    template = EventTemplate(ConfirmedUsageEvent, shared)
    for _ in range(2):
        with pytest.raises(ValidationError, match="model_call_id"):
            template.build({}, {"model_call_id": "x" * 257})
