"""One step from a version to the next, on the shipped classes with a table of its own."""

from agent_events import AgentEvent, parse, to_dict
from agent_events.runtime.codec import upgrade
from agent_events.runtime.sdk import Version
from tests.samples import AGENT


class Second(AgentEvent):
    """Stands for the class of a second version."""


def upgraded(payload, **changes):
    class TwoVersions:
        versions = (
            Version("agent", 1, AgentEvent, {}, {}, is_current=False),
            Version("agent", 2, Second, {}, {}, **changes),
        )

        def versions_of(self, kind):
            return list(self.versions)

    return to_dict(upgrade(TwoVersions(), parse(AGENT | {"own": payload})))["own"]


def test_a_default_fills_only_a_key_that_is_missing():
    defaults = {("own", "zone"): "north", ("own", "floor"): 1}
    assert upgraded({"zone": "south"}, defaults=defaults) == {"zone": "south", "floor": 1}


def test_a_key_is_renamed_in_each_item_of_an_array():
    items = [{"old": 1}, {"other": 2}, {"old": 3}]
    renames = {("own", "*", "new"): "old"}
    assert upgraded(items, renames=renames) == [{"new": 1}, {"other": 2}, {"new": 3}]
