"""Every later version reads the logs of every release. Add files to data/; never edit one."""

import json
import pickle

import pytest

from agent_events import dumps, parse, read_events, to_dict
from tests.samples import AGENT, PROJECT, UNKNOWN_USAGE, USAGE


@pytest.mark.parametrize("name", ["format-1.jsonl"])
def test_a_released_log_opens_whole(name):
    log = PROJECT / "tests" / "data" / name
    stored = [json.loads(line) for line in log.read_bytes().splitlines()]
    assert {"eventType" in document for document in stored} == {True, False}
    assert [to_dict(event) for event in read_events(log)] == stored


def test_events_that_a_release_pickled_still_load():
    stored = pickle.loads((PROJECT / "tests/data/pickled-by-0.1.pickle").read_bytes())
    documents = [USAGE, UNKNOWN_USAGE, AGENT | {"undeclared": [1]}]
    assert stored == [parse(document) for document in documents]
    assert [json.loads(dumps(event)) for event in stored] == documents
