"""Nothing inside an event can be changed in place, however the event was made."""

import copy
import json
import pickle

import pytest

from agent_events import AgentEvent, dumps, loads, parse, to_dict
from tests.samples import AGENT, PROJECT

NESTED = {"rows": [{"cells": [1, 2.5, None]}]}
TOOL = {"arguments": NESTED, "alternativeTools": [{"toolName": "ask", "note": NESTED}]}
DOCUMENT = AGENT | {"undeclared": NESTED, "data": {"toolInfo": TOOL}}
WAYS = {
    "loads": lambda: loads(json.dumps(DOCUMENT)),
    "parse": lambda: parse(DOCUMENT),
    "model_copy": lambda: parse(DOCUMENT).model_copy(deep=True),
    "deepcopy": lambda: copy.deepcopy(parse(DOCUMENT)),
    "pickle": lambda: pickle.loads(pickle.dumps(parse(DOCUMENT))),
    "an old pickle": lambda: pickle.loads(
        (PROJECT / "tests/data/pickled-by-0.1.pickle").read_bytes()
    )[2],
}
CHANGES = {
    list: [
        *(("append", 1), ("extend", [1]), ("insert", 0, 1), ("remove", 1), ("__imul__", 2)),
        *(("__setitem__", 0, 1), ("__delitem__", 0), ("__iadd__", [1])),
        *(("pop",), ("clear",), ("sort",), ("reverse",)),
    ],
    dict: [
        *(("__setitem__", "a", 1), ("__delitem__", "a"), ("__ior__", {}), ("update", {})),
        *(("setdefault", "a"), ("pop", "a"), ("popitem",), ("clear",)),
    ],
}


def containers_in(value):
    if hasattr(value, "model_extra"):
        members = [*vars(value).values(), value.model_extra]
    elif isinstance(value, (list, dict)):
        yield value
        members = value.values() if isinstance(value, dict) else value
    else:
        members = []
    for member in members:
        yield from containers_in(member)


@pytest.mark.parametrize("way", WAYS)
def test_every_list_and_object_refuses_every_change(way):
    event = WAYS[way]()
    written, containers = dumps(event), [*containers_in(event)]
    assert len(containers) > 8
    for container in containers:
        for method, *arguments in CHANGES[list if isinstance(container, list) else dict]:
            with pytest.raises(TypeError, match="frozen"):
                getattr(container, method)(*arguments)
    assert dumps(event) == written


def test_they_equal_plain_containers_and_dump_as_such():
    event = parse(DOCUMENT)
    assert event.data.tool_info.arguments == NESTED
    for dumped in (to_dict(event), event.model_dump()):
        assert {type(each) for each in containers_in(dumped)} == {list, dict}


def test_a_field_that_a_program_adds_stays_a_plain_list():
    class Noted(AgentEvent):
        notes: list[str]

    assert type(Noted.model_validate(AGENT | {"notes": []}).notes) is list
