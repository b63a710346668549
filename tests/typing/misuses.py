"""Both type checkers must refuse each marked line, and no other."""

from datetime import datetime
from typing import assert_never

import agent_events
from agent_events import (
    AgentEvent,
    AgentRecorder,
    ConfirmedUsageEvent,
    ModelRecorder,
    StrategyInfo,
    TaskInfo,
    UnknownUsageEvent,
    UsageEvent,
    UsageRecorder,
    dumps,
    usage_context,
)


def constructing(now: datetime) -> None:
    ConfirmedUsageEvent(input_tokens=1, output_tokens=2)  # wrong
    UnknownUsageEvent(
        event_id="e",
        deployment_id="d",
        workspace_id="w",
        model_call_id="c",
        scope="mian",  # wrong
        provider_profile_id="p",
        provider_adapter="a",
        model_alias="m",
        upstream_model_id="u",
        input_tokens=1,  # wrong
        observed_at="now",  # wrong
        completed_at=now,
    )
    TaskInfo(taskId="t")  # wrong
    TaskInfo(priority="1")  # wrong
    StrategyInfo()  # wrong


def recording(recorder: UsageRecorder, model: ModelRecorder, agent: AgentRecorder) -> None:
    UsageRecorder(workspace_id="w")  # wrong
    UsageRecorder(deployment_id="d", workspace_id="w", sink="usage.jsonl")  # wrong
    agent_events.UsageRecorders()  # wrong
    recorder.model(model_alias="m")  # wrong
    model.confirmed(input_tokens=1)  # wrong
    model.confirmed(input_tokens=1, output_tokens=None)  # wrong
    model.confirmed(input_tokens=1, output_tokens=2, thraed_id="t")  # wrong
    model.unknown(input_tokens=1)  # wrong
    model.record({}, scope="mian")  # wrong
    model.call(input_tokens=1)  # wrong
    usage_context(scope="mian")  # wrong
    usage_context(event_id="e")  # wrong
    agent.emit("LUNCH")  # wrong
    agent.emit("GENERAL", tool_info=TaskInfo())  # wrong
    agent.task("Shelve", priorty=1)  # wrong
    dumps({"event_id": "e"})  # wrong


def reading(event: UsageEvent, confirmed: ConfirmedUsageEvent, step: AgentEvent) -> None:
    print(event.input_tokens + 1)  # wrong
    confirmed.input_tokens = 0  # wrong
    confirmed.thread_id = "t"  # wrong
    confirmed.input_token_details["audio"] = 1  # wrong
    step.agent_id = "b"  # wrong
    print(step.agentId)  # wrong
    if event.usage_status != "confirmed":
        assert_never(event)  # wrong
