from agent_events import AgentRecorder, dumps, testing, to_dict
from tests.samples import is_schema_valid, make_model


def test_a_few_keywords_give_valid_events():
    events = (
        testing.usage_event(input_tokens=7),
        testing.unknown_usage_event(),
        testing.agent_event(),
    )
    assert all(is_schema_valid(to_dict(event)) for event in events)
    assert events[0].input_tokens == 7


def test_a_run_is_the_same_each_time_but_only_within_the_block():
    def run():
        events = []
        agent = AgentRecorder(agent_id="a", sink=events.append)
        with agent.task("t"), agent.tool("u"), agent.llm(make_model(events.append)):
            events.append(testing.usage_event())
        assert len({event.event_id for event in events}) == len(events)
        return [dumps(event) for event in events]

    with testing.deterministic():
        first = run()
    with testing.deterministic():
        assert run() == first
    assert not set(run()) & set(first)
