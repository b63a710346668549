"""Every later version reads the logs of every release. Add files to data/; never edit one."""

import json

import pytest

from agent_events import read_events, to_dict
from tests.samples import PROJECT


@pytest.mark.parametrize("name", ["format-1.jsonl"])
def test_a_released_log_opens_whole(name):
    log = PROJECT / "tests" / "data" / name
    stored = [json.loads(line) for line in log.read_bytes().splitlines()]
    assert {"eventType" in document for document in stored} == {True, False}
    assert [to_dict(event) for event in read_events(log)] == stored
