"""Code that both type checkers must accept, and that runs."""

from collections.abc import AsyncIterator, Iterator, Mapping
from datetime import UTC, datetime
from typing import assert_never, assert_type

from agent_events import (
    AgentEvent,
    AgentEventData,
    AgentRecorder,
    ConfirmedUsageEvent,
    Event,
    Metadata,
    Scope,
    ToolInfo,
    UnknownUsageEvent,
    UsageEvent,
    UsageFields,
    UsageRecorder,
    dumps,
    keep_context,
    loads,
    parse,
    to_dict,
    upgrade,
    usage_context,
)
from agent_events.clients import instrument
from agent_events.langchain import UsageCallbackHandler
from agent_events.otel import OtelSink


def billable(event: UsageEvent) -> int:
    assert_type(event.input_tokens, int | None)
    if event.usage_status == "confirmed":
        assert_type(event, ConfirmedUsageEvent)
        return event.input_tokens + event.output_tokens
    if event.usage_status == "unknown":
        assert_type(event.input_tokens, None)
        return 0
    assert_never(event)


def describe(event: Event) -> str:
    if isinstance(event, AgentEvent):
        assert_type(event.data.tool_info, ToolInfo | None)
        return event.event_type
    assert_type(event.scope, Scope)
    assert_type(event.input_token_details, Mapping[str, int])
    match event.usage_status:
        case "confirmed":
            return str(assert_type(event.output_tokens, int))
        case "unknown":
            return "?"


def fields_of(metadata: Mapping[str, object]) -> UsageFields:
    return {"scope": "memory"} if "memory" in metadata else {}


events: list[Event] = []
recorder = UsageRecorder(deployment_id="d", workspace_id="w", sink=events.append)
model = recorder.model(
    provider_profile_id="p", provider_adapter="a", model_alias="m", upstream_model_id="u"
)
confirmed = model.confirmed(input_tokens=1, output_tokens=2, input_token_details={"audio": 1})
assert_type(confirmed.model_copy(update={"scope": "main"}), ConfirmedUsageEvent)
assert_type(model.unknown(scope="main"), UnknownUsageEvent)
with usage_context(thread_id="t"), model.call(turn_id=None) as call:
    assert_type(call.observe({"done": False}), dict[str, bool])
assert billable(confirmed) == 3
assert isinstance(parse(to_dict(confirmed)), UsageEvent)

labels: dict[str, str] = {"q": "Tehanu"}
step = AgentEvent(
    event_id="e",
    timestamp=datetime.now(UTC),
    event_type="TOOL_STARTED",
    agent_id="a",
    data=AgentEventData(tool_info=ToolInfo(arguments=labels)),
)
assert describe(loads(dumps(step))) == "TOOL_STARTED"

agent = AgentRecorder(agent_id="a", metadata=Metadata(tags=["x"]), sink=OtelSink())
with agent.task("Shelve", priority=1) as task, agent.tool("find", arguments={1, 2}) as tool:
    tool.set_result(object())
    assert_type(agent.emit("WARNING", parent=task, tool_info=ToolInfo(status="slow")), AgentEvent)
UsageCallbackHandler(recorder, fields_of).flush()


def sinks_of_one_kind(usage: list[UsageEvent], steps: list[AgentEvent]) -> None:
    narrow = UsageRecorder(deployment_id="d", workspace_id="w", sink=usage.append)
    AgentRecorder(agent_id="a", sink=steps.append)
    assert_type(instrument(usage, narrow, scope="main"), list[UsageEvent])


def what_is_kept_keeps_its_type(chunks: Iterator[str], events: AsyncIterator[bytes]) -> None:
    assert_type(keep_context(billable)(confirmed), int)
    assert_type(keep_context(chunks), Iterator[str])
    assert_type(keep_context(events), AsyncIterator[bytes])


def upgraded_events_and_own_models_have_their_types(line: bytes) -> None:
    assert_type(upgrade(loads(line, kind="agent")), AgentEvent)
    assert_type(loads(line, model=Metadata), Metadata)
