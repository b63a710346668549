"""The scanner may pass any line on to `loads`, but what it takes it must read as `loads` does."""

import json
import random
from datetime import date, timedelta

import orjson
import pytest
from hypothesis import given

from agent_events import dumps, loads, parse
from agent_events.billing.repeats import checksum_of
from agent_events.billing.scanning import scanner_of
from agent_events.models.events import SDK
from agent_events.runtime import codec
from agent_events.runtime.sdk import Sdk, Version
from tests.codegen.generated import Generated
from tests.samples import UNKNOWN_USAGE, USAGE
from tests.strategies import EDGE_VALUES, usage_documents

WRITTEN = [json.loads(dumps(parse(document))) for document in (USAGE, UNKNOWN_USAGE)]
"""With their keys in the order that `dumps` gives them."""


def is_scanned(line, sdk=SDK):
    """Fails if the scanner takes a line that `loads` refuses or reads otherwise."""
    names = sdk.classes[0].__pydantic_fields__
    if (scanned := scanner_of(sdk, frozenset(names))(line)) is None:
        return False
    event = codec.loads(sdk, line)
    assert {name: repr(getattr(scanned, name)) for name in names} == {
        name: repr(value) for name, value in vars(event).items()
    }
    assert scanned[-1] == checksum_of(event)
    return True


def test_what_a_recorder_writes_is_scanned(model):
    events = model.confirmed(input_tokens=0, output_tokens=10), model.unknown(thread_id="a b/c")
    assert all(is_scanned(dumps(event)) for event in events)


@given(usage_documents())
def test_any_valid_event_is_read_alike(document):
    is_scanned(dumps(parse(document)))


@pytest.mark.parametrize("document", WRITTEN)
def test_an_edge_value_in_any_field_is_read_alike_or_passed_on(document):
    values = [*EDGE_VALUES, 10**15 - 1, 10**16, "x" * 256, {"x" * 128: 10**16}, {"a": 1, "b": "2"}]
    lines = [orjson.dumps(document | {key: value}) for key in document for value in values]
    assert 100 < sum(map(is_scanned, lines)) < len(lines) / 2


def test_a_line_with_any_byte_changed_is_read_alike_or_passed_on():
    chance, line, taken = random.Random(7), orjson.dumps(WRITTEN[0]), 0
    for place in range(len(line) + 1):
        for byte in (b"", *(bytes([b]) for b in chance.sample(b'0139",:\\{}.-e Z\0\n\x7f\xff', 8))):
            taken += is_scanned(line[:place] + byte + line[place + 1 :])
            taken += is_scanned(line[:place] + byte + line[place:])
    assert taken > 1000


def test_exactly_the_days_of_the_calendar_are_scanned():
    years = (0, 1, 1900, 2000, 2024, 2026, 2100)
    days = [f"{y:04}-{m:02}-{d:02}" for y in years for m in range(14) for d in range(33)]
    real = {str(date(y, 1, 1) + timedelta(n)) for y in years[1:] for n in range(366)}
    for day in days:
        line = orjson.dumps(WRITTEN[0] | {"started_at": f"{day}T23:59:59Z"})
        assert bool(scanner_of(SDK)(line)) == (day in real), day
    assert not is_scanned(orjson.dumps(WRITTEN[0] | {"started_at": "2016-12-31T23:59:60Z"}))


@pytest.mark.parametrize("key", WRITTEN[0])
def test_the_checksum_covers_each_field_but_the_times(key):
    others = ("memory", 7, {"other": 1}, "2027-01-01T00:00:00Z")
    lines = [orjson.dumps(WRITTEN[0] | {key: value}) for value in (WRITTEN[0][key], *others)]
    checksums = [checksum_of(loads(line)) for line in filter(is_scanned, lines)]
    assert len(set(checksums)) == (1 if key.endswith("_at") else len(checksums))


FIELDS = [
    {"type": "string", "pattern": "^[a-z]*$", "maxLength": 4},
    {"type": "string", "pattern": "^[a-z]+[0-9]$"},
    {"type": "string", "pattern": "[a-z]+", "minLength": 2},
    {"type": "string", "not": {"enum": ["main"]}},
    {"type": "string", "format": "uuid"},
    {"type": "string", "format": "date"},
    {"type": "string", "format": "date-time"},
    {"type": "string", "format": "date-time", "pattern": "^2027"},
    {"type": "integer", "minimum": 1, "maximum": 99},
    {"type": "integer", "minimum": 2},
    {"type": "integer", "maximum": 5},
    {"type": "integer", "multipleOf": 2},
    {"type": "integer", "not": {"const": 5}},
    {"type": ["number", "null"]},
    {"type": ["string", "integer"]},
    {"enum": [2, 5, "main", 'a"']},
    {"type": "object", "additionalProperties": {"type": "integer"}, "maxProperties": 1},
    {"type": "object", "additionalProperties": {"type": "string", "minLength": 2}},
    {"type": "array", "items": {"type": "string"}},
    {},
]


def test_the_fields_of_an_applications_schema_are_read_alike_or_passed_on(tmp_path):
    properties = {"own_id": {"type": "string"}} | {f"f{n}": f for n, f in enumerate(FIELDS)}
    own = {"type": "object", "properties": properties, "required": ["own_id"]}
    root = Generated(tmp_path, own | {"additionalProperties": False}).module.Root
    sdk = Sdk("nowhere", Version("usage", 1, root, {"own_id": None}, {}))
    values = [*EDGE_VALUES, "abcd", "abcde", 99, 2**63, {"a": 1, "b": 2}, {"a": "x"}, {"a": "xy"}]
    lines = [orjson.dumps({"own_id": "a", key: value}) for key in properties for value in values]
    assert sum(is_scanned(line, sdk) for line in lines) > 30


def test_a_rule_between_fields_leaves_every_line_to_loads(tmp_path):
    properties = {"own_id": {"type": "string"}, "a": {"type": "integer"}, "b": {"type": "integer"}}
    own = {"properties": properties, "required": ["own_id"], "dependentRequired": {"a": ["b"]}}
    root = Generated(tmp_path, own | {"type": "object"}).module.Root
    sdk = Sdk("nowhere", Version("usage", 1, root, {"own_id": None}, {}))
    assert not is_scanned(b'{"own_id":"x","a":1}', sdk)


def test_a_default_is_never_scanned_as_null(tmp_path):
    properties = {"own_id": {"type": "string"}, "a": {"type": ["integer", "null"], "default": 3}}
    own = {"properties": properties, "required": ["own_id"], "additionalProperties": False}
    root = Generated(tmp_path, own | {"type": "object"}, has_defaults=True).module.Root
    sdk = Sdk("nowhere", Version("usage", 1, root, {"own_id": None}, {}))
    assert not is_scanned(b'{"own_id":"x"}', sdk)
