"""`redact` sees each captured text before any sink does."""

from contextlib import suppress
from pathlib import PurePosixPath

import pytest

from agent_events import AgentRecorder, ToolInfo, dumps
from agent_events.runtime.recording.capture import MAX_CAPTURE_BYTES

SECRET = "sesame-4711"


def recorder(events, redact=lambda text: text.replace(SECRET, "[key]")):
    return AgentRecorder(agent_id="app", sink=events.append, redact=redact)


def test_no_route_lets_a_secret_through(events):
    class Shown:
        def __repr__(self):
            return f"Shown({SECRET})"

    agent = recorder(events)
    values = [
        SECRET,
        SECRET.encode(),
        PurePosixPath(SECRET),
        Shown(),
        {SECRET: 1},
        KeyError(SECRET),
    ]
    with suppress(ValueError), agent.task("Open the door"), agent.llm():
        with agent.tool("knock", arguments=values) as tool:
            tool.set_result(values)
        given = {"key": SECRET}
        agent.emit("GENERAL", tool_info=ToolInfo(arguments=given, result=given, error=given))
        raise ValueError(SECRET)
    log = b"".join(map(dumps, events))
    assert (log.count(b"sesame"), log.count(b"[key]")) == (0, 17)


def test_a_secret_is_redacted_before_the_text_is_cut(events):
    with recorder(events).tool("read", arguments="." * (MAX_CAPTURE_BYTES - 8) + SECRET):
        pass
    assert b"sesame" not in dumps(events[0])


@pytest.mark.parametrize("redact", [int, len], ids=["raises", "returns no text"])
def test_a_failing_redact_costs_the_text_and_not_the_event(events, warnings, redact):
    with recorder(events, redact).tool("knock", arguments=[SECRET, SECRET]):
        pass
    assert events[0].data.tool_info.arguments == {"value": ["<redaction failed>"] * 2}
    assert [SECRET in warning for warning in warnings()] == [False]
