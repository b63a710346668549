"""The kinds of event, taken together.

Generated from schemas/ by `agent-events generate`. Do not edit.
"""

from collections.abc import Callable
from typing import Literal, TypeAlias

from agent_events.runtime import Sdk, Version

from . import agent, usage

Kind: TypeAlias = Literal["usage", "agent"]

AnyUsageEvent: TypeAlias = usage.UsageEvent
"""A usage event of any version."""

AnyAgentEvent: TypeAlias = agent.AgentEvent
"""An agent event of any version."""

Event: TypeAlias = AnyUsageEvent | AnyAgentEvent

CurrentEvent: TypeAlias = usage.UsageEvent | agent.AgentEvent
"""An event of any kind, in the version that the recorders write."""

Sink: TypeAlias = Callable[[Event], object]
"""Any callable that takes an event, such as `events.append`."""

SDK = Sdk(
    __name__,
    Version(
        "usage",
        1,
        usage.UsageEvent,
        kind_signature={"usage_status": None},
        version_signature={"schema_version": [1]},
        is_current=True,
    ),
    Version(
        "agent",
        1,
        agent.AgentEvent,
        kind_signature={"eventType": None},
        version_signature={},
        is_current=True,
    ),
)
