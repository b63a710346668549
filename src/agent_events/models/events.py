"""The kinds of event, taken together.

Generated from schemas/ by `make generate`. Do not edit.
"""

from typing import Literal, TypeAlias, cast

from pydantic import BaseModel

from agent_events.exact import TaggedUnion
from agent_events.models import agent, usage
from agent_events.runtime.version import Version

Kind: TypeAlias = Literal["usage", "agent"]

AnyUsageEvent: TypeAlias = usage.UsageEvent
"""A usage event of any version."""

AnyAgentEvent: TypeAlias = agent.AgentEvent
"""An agent event of any version."""

Event: TypeAlias = AnyUsageEvent | AnyAgentEvent

CurrentEvent: TypeAlias = usage.UsageEvent | agent.AgentEvent
"""An event of any kind, in the version that the recorders write."""

USAGE_UNION = cast("type[TaggedUnion]", usage.UsageEvent)
"""`UsageEvent` as the class that it is at run time; type checkers see only a union."""


def _as_class(root: object) -> type[BaseModel]:
    return cast("type[BaseModel]", root)


VERSIONS = (
    Version(
        "usage",
        1,
        mark={"usage_status": None},
        version_mark={"schema_version": [1]},
        model=_as_class(usage.UsageEvent),
        is_current=True,
    ),
    Version(
        "agent",
        1,
        mark={"eventType": None},
        version_mark={},
        model=_as_class(agent.AgentEvent),
        is_current=True,
    ),
)
