import json
from datetime import datetime, timedelta, timezone

import pytest
from pydantic import ValidationError

from agent_events import (
    AgentEvent,
    AgentEventData,
    Metrics,
    TaskInfo,
    ToolInfo,
    dumps,
    parse,
    to_dict,
)
from tests.samples import AGENT


def event_with(timestamp="2026-05-17T12:00:00Z", **blocks):
    data = AgentEventData(**blocks)
    return AgentEvent(
        event_id="e", timestamp=timestamp, event_type="GENERAL", agent_id="a", data=data
    )


def test_python_is_snake_case_and_the_wire_camel_case_without_absent_keys():
    event = event_with(task_info=TaskInfo(task_id="t", requires_tools=False, status=None))
    assert json.loads(dumps(event)) == {
        "eventId": "e",
        "timestamp": "2026-05-17T12:00:00Z",
        "eventType": "GENERAL",
        "agentId": "a",
        "data": {"taskInfo": {"taskId": "t", "requiresTools": False}},
    }


@pytest.mark.parametrize("keyword", ["taskID", "task_idd"])
def test_constructors_and_copies_refuse_undeclared_keywords(keyword):
    with pytest.raises(ValidationError, match=keyword):
        TaskInfo(**{keyword: "t"})
    with pytest.raises(ValidationError, match=keyword):
        TaskInfo().model_copy(update={keyword: "t"})


def test_an_undeclared_key_that_is_spelt_like_a_field_stays_apart_from_it():
    document = AGENT | {"data": {"toolInfo": {"tool_name": 7, "toolName": "find"}}}
    event = parse(document)
    assert event.data.tool_info.tool_name == "find"
    assert json.loads(dumps(event)) == document


def test_undeclared_keys_survive_copying_and_nesting():
    event = parse(AGENT | {"region": None, "data": {"toolInfo": {"score": [1]}}})
    copied = event.model_copy(update={"agent_id": "other"})
    assert to_dict(copied) == to_dict(event) | {"agentId": "other"}
    rebuilt = event_with(tool_info=event.data.tool_info)
    assert to_dict(rebuilt)["data"] == {"toolInfo": {"score": [1]}}


def test_a_time_keeps_its_offset():
    moment = datetime(2026, 5, 17, 8, tzinfo=timezone(timedelta(hours=-4)))
    assert to_dict(event_with(moment))["timestamp"] == "2026-05-17T08:00:00-04:00"


def test_a_large_integer_in_a_number_field_is_not_rounded():
    assert b"9007199254740993" in dumps(event_with(metrics=Metrics(response_time=2**53 + 1)))


@pytest.mark.parametrize("value", [float("inf"), {1: 2}, {"a"}, b"x", "\ud800", [object()]])
def test_a_free_form_object_takes_only_json(value):
    with pytest.raises(ValidationError, match=r"arguments\.key"):
        ToolInfo(arguments={"key": value})
