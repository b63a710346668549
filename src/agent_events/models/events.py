"""The kinds of event, taken together.

Generated from schemas/ by `make generate`. Do not edit.
"""

from typing import TypeAlias, cast

from agent_events.exact import TaggedUnion
from agent_events.models.agent import AgentEvent
from agent_events.models.usage import UsageEvent

Event: TypeAlias = UsageEvent | AgentEvent

USAGE_UNION = cast("type[TaggedUnion]", UsageEvent)
"""`UsageEvent` as the class that it is at run time; type checkers see only a union."""
