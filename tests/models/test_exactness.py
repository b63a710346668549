"""The SDK accepts what jsonschema-rs accepts and nothing else, and a round trip loses nothing."""

import json
from datetime import datetime

import pytest
from hypothesis import given, settings
from pydantic import TypeAdapter

from agent_events import AgentEvent, Event, UsageEvent, dumps, loads, parse, to_dict
from tests.samples import AGENT, UNKNOWN_USAGE, USAGE, is_schema_valid
from tests.strategies import DOCUMENTS, EDGE_VALUES, REMOVED, changed, mutated, places

EITHER_KIND = TypeAdapter(Event)


def model_of(document):
    return AgentEvent if "eventType" in document else UsageEvent


WAYS_IN = {
    "loads": lambda document: loads(json.dumps(document).encode()),
    "loads, from text": lambda document: loads(json.dumps(document, ensure_ascii=False)),
    "parse": parse,
    "model_validate": lambda document: model_of(document).model_validate(document),
    "model_validate_json": lambda d: model_of(d).model_validate_json(json.dumps(d)),
    "a field of type Event": EITHER_KIND.validate_python,
}


def comparable(value):
    """Equal where JSON values are, with date-times compared as moments and offsets."""
    match value:
        case dict():
            return {key: comparable(member) for key, member in value.items()}
        case list():
            return [comparable(member) for member in value]
        case bool():
            return ("boolean", value)
        case str() if value[10:11] in ("T", "t") and value[:4].isdigit():
            try:
                return datetime.fromisoformat(value.upper()).isoformat()
            except ValueError:
                return value
    return value


def assert_exact(document):
    is_valid = is_schema_valid(document)
    for name, way_in in WAYS_IN.items():
        if not is_valid:
            with pytest.raises(ValueError):  # noqa: PT011 (test_errors.py has the messages)
                way_in(document)
            continue
        event = way_in(document)
        for written in (
            json.loads(dumps(event)),
            json.loads(event.model_dump_json()),
            to_dict(event),
        ):
            assert comparable(written) == comparable(document), name
            assert is_schema_valid(written), name
        assert loads(dumps(event)) == event, name


@given(DOCUMENTS)
def test_valid_documents_round_trip(document):
    assert is_schema_valid(document)
    assert_exact(document)


@settings(max_examples=400)
@given(mutated(DOCUMENTS))
def test_mutated_documents_get_the_schemas_verdict(document):
    assert_exact(document)


@pytest.mark.parametrize(
    "document", [USAGE, UNKNOWN_USAGE, AGENT], ids=["usage", "unknown", "agent"]
)
def test_every_edge_value_in_every_place_gets_the_schemas_verdict(document):
    for path in places(document):
        for value in [REMOVED, *EDGE_VALUES]:
            assert_exact(changed(document, path, value))


@pytest.mark.parametrize("value", [None, "x", 7])
def test_an_undeclared_key_spelt_like_a_python_name_is_kept(value):
    assert_exact(changed(AGENT | {"event_id": value}, ["data", "toolInfo", "tool_name"], value))
