"""By whatever route an event is made, what is written is valid, or there is a clear error."""

import json
import tracemalloc
from enum import Enum
from functools import cached_property

import pytest
from pydantic import ValidationError

from agent_events import (
    AgentEvent,
    AgentEventData,
    ConfirmedUsageEvent,
    InvalidEventError,
    TaskInfo,
    dumps,
    loads,
    parse,
)
from tests.samples import AGENT, NOON, USAGE


def step(task):
    data = AgentEventData(task_info=task)
    return AgentEvent(event_id="e", timestamp=NOON, event_type="GENERAL", agent_id="a", data=data)


def test_a_subclass_cannot_write_what_the_schema_refuses():
    class Priced(ConfirmedUsageEvent):
        cost: float = 0.5

    class Urgent(TaskInfo):
        priority: int = 9

    with pytest.raises(InvalidEventError, match="cost is not a field"):
        dumps(Priced(**USAGE))
    with pytest.raises(InvalidEventError, match="priority must be an integer from 1 to 5"):
        dumps(step(Urgent()))


def test_a_subclass_writes_what_the_schema_allows():
    class Owned(TaskInfo):
        team_name: str

    class Totalled(ConfirmedUsageEvent):
        @cached_property
        def tokens(self):
            return self.input_tokens + self.output_tokens

    written = json.loads(dumps(step(Owned(task_id="t", team_name="a"))))
    assert written["data"] == {"taskInfo": {"taskId": "t", "team_name": "a"}}
    event = Totalled(**USAGE)
    assert (event.tokens, json.loads(dumps(event))) == (4375, USAGE)
    assert event.model_copy(update={"output_tokens": 0}).tokens == 4100


def test_the_deprecated_copy_validates():
    event = parse(USAGE)
    assert event.copy(update={"input_tokens": 1}).input_tokens == 1
    with pytest.raises(ValidationError):
        event.copy(update={"input_tokens": -1})
    with pytest.raises(TypeError, match="cannot leave out"):
        event.copy(exclude={"scope"})


def test_a_str_enum_gives_its_value_in_the_id_too(model):
    Name = Enum("Name", {"A": "a:1"}, type=str)  # noqa: N806
    event = model.unknown(deployment_id=Name.A, model_call_id=Name.A)
    assert event.event_id == "a\\:1:a:1"


@pytest.mark.slow
def test_numpy_counts_are_read_from_a_response_and_refused_by_name_as_arguments(model):
    import numpy

    usage = {"input_tokens": numpy.int64(9), "output_tokens": numpy.float32(2)}
    event = model.record(
        {"type": "message", "usage": usage | {"cache_read_input_tokens": numpy.uint8(3)}}
    )
    assert (event.input_tokens, event.output_tokens) == (12, 2)
    with pytest.raises(ValidationError, match="input_tokens must be an integer"):
        model.confirmed(input_tokens=numpy.int64(9), output_tokens=2)


@pytest.mark.parametrize(
    "document",
    [
        AGENT | {"metadata": {"tags": [0] * 5000}},
        AGENT | {"data": {"memoryInfo": {"toolHistory": [{"usage": ""}] * 5000}}},
        USAGE | {"input_token_details": {str(n): -1 for n in range(5000)}},
    ],
)
def test_a_container_stops_at_its_first_fault(document):
    with pytest.raises(InvalidEventError) as raised:
        parse(document)
    assert len(raised.value.problems) == 1


def test_a_flood_of_undeclared_keys_costs_little_more_than_decoding_them():
    line = json.dumps(USAGE | {str(n): 0 for n in range(50_000)})
    parse(USAGE)
    tracemalloc.start()
    with pytest.raises(InvalidEventError, match="and 49980 more"):
        loads(line)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 12_000_000
