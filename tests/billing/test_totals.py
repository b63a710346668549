"""`summarize`, for what the command's own tests do not reach."""

from datetime import datetime
from decimal import Decimal, localcontext

import pytest

from agent_events import testing
from agent_events.totals import summarize

NOON = {"observed_at": "2026-03-01T12:00:00Z"}


def test_only_a_repeat_that_differs_is_a_conflict():
    first = testing.usage_event(**NOON)
    later = first.model_copy(update={"observed_at": "2026-03-01T12:00:01Z"})
    other = first.model_copy(update={"input_tokens": 1})
    conflicts = []
    assert summarize([first, later, other], on_conflict=conflicts.append).repeats == 2
    assert conflicts == [other]


def test_groups_rank_by_input_and_output_together():
    reader = testing.usage_event(turn_id="reader", input_tokens=9, output_tokens=1)
    writer = testing.usage_event(turn_id="writer", input_tokens=2, output_tokens=20)
    groups = summarize([reader, writer], by=["turn_id"]).groups
    assert [group.key["turn_id"] for group in groups] == ["writer", "reader"]


def test_the_overall_cost_is_that_of_every_group():
    events = [
        testing.usage_event(turn_id=turn, upstream_model_id="m", input_tokens=500, output_tokens=0)
        for turn in "ab"
    ]
    summary = summarize(events, by=["turn_id"], top=1, rates={"m": {"input_mtok": 2}})
    assert summary.overall.cost_usd == Decimal("0.002")
    assert summarize(events).unpriced_models == {}


@pytest.mark.parametrize(("hour", "calls"), [(12, 1), (13, 0)])
def test_since_keeps_the_time_of_day(hour, calls):
    since = datetime.fromisoformat(f"2026-03-01T{hour}:00")
    assert summarize([testing.usage_event(**NOON)], since=since).overall.calls == calls


def test_where_takes_a_number_as_text():
    events = [testing.usage_event(input_tokens=count) for count in (7, 8)]
    assert summarize(events, where={"input_tokens": "7"}).overall.input_tokens == 7


def test_mistakes_raise_even_with_no_event_to_meet_them():
    with pytest.raises(TypeError, match="expected a path or an event of this package, not dict"):
        summarize([{}])
    with pytest.raises(ValueError, match="'m': input_mtok is required"):
        summarize([], rates={"m": {}})


def test_a_cost_stays_exact_under_a_low_decimal_precision():
    events = [testing.usage_event(input_tokens=123_457, output_tokens=0) for _ in range(3)]
    with localcontext(prec=2):
        summary = summarize(events, by=["scope"], rates={"test-model": {"input_mtok": 1.234567}})
    assert summary.groups[0].totals.cost_usd == Decimal("0.457247814357")


def test_until_and_top_narrow_a_summary():
    events = [testing.usage_event(**NOON, model_alias=alias) for alias in "ab"]
    assert summarize(events, until=datetime.fromisoformat(NOON["observed_at"])).overall.calls == 0
    assert len(summarize(events, by=["model_alias"], top=1).groups) == 1
