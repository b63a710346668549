"""A call that is recorded by hand inside a span belongs to that span."""

from agent_events import AgentRecorder, UsageRecorder
from tests.samples import MODEL, RECORDER


def test_the_open_span_is_the_parent_unless_the_recorder_names_one():
    recorder = UsageRecorder(**RECORDER)
    with AgentRecorder(agent_id="planner").task("Plan") as task:
        assert recorder.model(**MODEL).unknown().parent_run_id == task.event_id
        assert recorder.model(**MODEL, parent_run_id="mine").unknown().parent_run_id == "mine"
