"""Calls and spans that are still open are ended once: by `flush`, at exit, and never by a child."""

import subprocess
import sys

from agent_events import AgentRecorder, UsageRecorder, flush, read_events, usage_context
from agent_events.runtime.marks import outcome_of
from tests.samples import MODEL

OPEN_WORK = f"""
import os
from agent_events import AgentRecorder, JsonlSink, UsageRecorder
sink = JsonlSink("log.jsonl")
model = UsageRecorder(deployment_id="d", workspace_id="w", sink=sink).model(**{MODEL})
task, call = AgentRecorder(agent_id="app", sink=sink).task("Sort"), model.call()
"""


def logged(program, folder):
    subprocess.run([sys.executable, "-c", OPEN_WORK + program], cwd=folder, check=True)
    return [event.event_type for event in read_events(folder / "log.jsonl")]


def test_flush_ends_the_innermost_first_and_leaving_the_blocks_adds_nothing(
    model, events, warnings
):
    agent = AgentRecorder(agent_id="app", sink=events.append)
    with agent.task("Sort"), agent.llm(model) as llm:
        flush()
        flush()
        flushed = [event.event_type for event in events]
        llm.observe({}), llm.observe({})
        assert agent.emit("GENERAL").parent_event_id is None
    assert flushed[2:] == ["usage_observed", "ERROR", "LLM_RESPONSE", "ERROR", "TASK_COMPLETED"]
    assert (len(events), outcome_of(events[2]), len(warnings())) == (8, "cut_short", 1)


def test_one_failure_does_not_stop_the_flush(model, events, warnings):
    def fail(*arguments):
        raise KeyError

    failing = UsageRecorder(deployment_id="d", workspace_id="w", sink=fail, on_error=fail)
    with model.call(), failing.model(**MODEL).call():
        flush()
        assert (len(events), len(warnings())) == (1, 1)


def test_exit_ends_calls_and_spans(tmp_path):
    types = logged("task.__enter__(), call.__enter__()", tmp_path)
    assert types == ["TASK_STARTED", "usage_observed", "ERROR", "TASK_COMPLETED"]


def test_a_forked_child_leaves_its_parents_blocks_alone(tmp_path):
    program = "with task, call:\n  if os.fork(): os.wait()"
    assert logged(program, tmp_path) == ["TASK_STARTED", "usage_observed", "TASK_COMPLETED"]


def test_a_call_without_a_workspace_is_unattributed_with_one_warning(events, warnings):
    model = UsageRecorder(deployment_id="d", sink=events.append).model(**MODEL)
    with usage_context(workspace_id="north"), model.call() as call:
        call.observe({"object": "list", "usage": {"prompt_tokens": 5}})
    assert warnings() == []
    model.unknown(), model.unknown()
    assert [event.workspace_id for event in events] == ["north", "unattributed", "unattributed"]
    assert ["workspace_id" in warning for warning in warnings()] == [True]
