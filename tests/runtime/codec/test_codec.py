import json
from importlib.resources import files
from types import MappingProxyType

import pytest
from pydantic import ValidationError

from agent_events import (
    AgentEvent,
    ConfirmedUsageEvent,
    InvalidEventError,
    dumps,
    loads,
    parse,
    read_events,
    to_dict,
)
from tests.samples import AGENT, SCHEMA_FILES, USAGE, schema


def with_result(json_text):
    document = AGENT | {"data": {"toolInfo": {"result": {"value": "HERE"}}}}
    return json.dumps(document).replace('"HERE"', json_text)


def test_an_event_is_one_line_of_utf8():
    written = dumps(parse(AGENT | {"agentId": "é\n"}))
    assert b"\n" not in written
    assert '"agentId":"é\\n"'.encode() in written


def test_the_kind_follows_the_keys_and_not_the_text():
    usage = {"scope": "main", "revision": 1, "source": "callback_final"} | USAGE
    usage["input_token_details"] = {"eventType": 1}
    assert isinstance(loads(json.dumps(usage)), ConfirmedUsageEvent)
    assert isinstance(loads(json.dumps({"usage_status": "unknown", **AGENT})), AgentEvent)
    assert isinstance(loads(json.dumps(AGENT).replace("eventType", r"\u0065ventType")), AgentEvent)


def test_parse_takes_any_mapping():
    assert parse(MappingProxyType(USAGE)) == parse(USAGE)


def test_events_share_no_container_with_parse_or_to_dict():
    document = json.loads(json.dumps(AGENT))
    event = parse(document)
    document["data"]["toolInfo"]["result"]["titles"].clear()
    to_dict(event)["data"]["toolInfo"]["result"]["titles"].clear()
    assert to_dict(event) == AGENT


def test_dumps_refuses_what_is_no_event():
    with pytest.raises(TypeError, match="not dict"):
        dumps(USAGE)


@pytest.mark.parametrize("number", [2**64, -(10**30)])
def test_integers_beyond_64_bits_keep_every_digit(number):
    assert f'"value":{number}'.encode() in dumps(loads(with_result(str(number))))


def test_digits_below_a_microsecond_are_dropped():
    event = parse(USAGE | {"observed_at": "2026-05-17T12:00:00.123456789Z"})
    assert to_dict(event)["observed_at"] == "2026-05-17T12:00:00.123456Z"


def test_free_form_values_nest_to_the_stated_depth():
    deepest = with_result("[" * 180 + "]" * 180)
    assert json.loads(dumps(loads(deepest))) == json.loads(deepest)


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (b"", "not valid JSON: EOF"),
        (b'{"a": 1,}', "not valid JSON: trailing comma at column 9"),
        (b"[]", "must be a JSON object"),
        (b'{"a": "\xff"}', "not valid UTF-8"),
        (b"\xef\xbb\xbf{}", "byte order mark"),
        ('{"a": "\ud800"}', "not valid UTF-8"),
        (with_result(r'"\ud800"'), "not valid JSON"),
        (with_result("NaN"), "result.value must be free of NaN"),
        (with_result('[{"a": -Infinity}]'), "result.value must be free of NaN"),
        (with_result("1e400"), "result.value must be free of NaN and infinity"),
        (with_result("[" * 181 + "]" * 181), "nested at most 180 levels"),
        (b"[" * 100_000, "nested more than 200 levels"),
        (
            json.dumps(AGENT | {"timestamp": "2016-12-31T23:59:60Z"}),
            "timestamp must be a date-time",
        ),
        (
            json.dumps(AGENT | {"timestamp": "0000-01-01T00:00:00Z"}),
            "timestamp must be a date-time",
        ),
    ],
    ids=range(14),
)
def test_a_refusal_is_a_value_error_that_names_the_cause(data, message):
    with pytest.raises(InvalidEventError, match=message) as refusal:
        loads(data)
    assert isinstance(refusal.value, ValueError)


@pytest.mark.parametrize("undeclared", [False, True])
@pytest.mark.parametrize(
    "value", ["NaN", '[1, {"a": [1e400]}]', "[" * 181 + "]" * 181], ids=range(3)
)
def test_pydantics_own_reader_checks_free_form_values_too(value, undeclared):
    def text(json_text):
        extended = json.dumps(AGENT | {"more": "HERE"}).replace('"HERE"', json_text)
        return extended if undeclared else with_result(json_text)

    assert AgentEvent.model_validate_json(text("[" * 180 + "1.5, null, true" + "]" * 180))
    with pytest.raises(ValidationError, match=r"free of NaN|at most 180 levels"):
        AgentEvent.model_validate_json(text(value))


@pytest.mark.parametrize(
    "document",
    [{"my_key": 1} | AGENT, {"scope": "main"} | USAGE, AGENT | {"agentId": "a" * 70_000}],
)
def test_the_order_and_length_of_a_line_do_not_decide_its_kind(document):
    text = json.dumps(document)
    assert loads(text) == loads(text.encode()) == parse(document)


def test_a_kind_narrows_what_is_read(tmp_path):
    assert parse(USAGE, kind="usage") == loads(json.dumps(USAGE), kind="usage")
    with pytest.raises(InvalidEventError, match="this is an agent event, not a usage event"):
        loads(json.dumps(AGENT), kind="usage")
    with pytest.raises(InvalidEventError, match="this is a usage event, not an agent event"):
        parse(USAGE, kind="agent")

    log = tmp_path / "log.jsonl"
    log.write_text(f"{json.dumps(USAGE)}\n{{}}\n{json.dumps(AGENT)}\n")
    errors = []
    assert list(read_events(log, kind="agent", on_invalid=errors.append)) == [parse(AGENT)]
    assert [error.line for error in errors] == [2]
    with pytest.raises(ValueError, match=r"kind must be 'usage' or 'agent'.*, not 'Usage'"):
        next(read_events(log, kind="Usage"))


def test_the_schemas_are_resources_of_the_package():
    for kind, name in SCHEMA_FILES.items():
        assert json.loads((files("agent_events") / "schemas" / name).read_bytes()) == schema(kind)
