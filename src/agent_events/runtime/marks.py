"""Facts about a call that the usage schema has no field for.

A mark is a key of `input_token_details` that states such a fact, such as `outcome_refused`.
"""

from agent_events.runtime.shapes import UsageShape

UNKNOWN_OUTCOMES = ("refused", "cut_short", "unreported")

HOST, OPERATION, OUTCOME, TIER = "host_", "operation_", "outcome_", "tier_"
FEE = "fee_"
"""Starts a detail that counts something other than tokens which is paid for, such as searches."""

BILLED = "billed"
"""The detail that holds the tokens which are charged, where they are fewer than the count."""

STATED_COST = "cost_pico_usd"
"""The detail that holds what the answer says the call cost, in millionths of a millionth of a USD."""

UNATTRIBUTED = "unattributed"
"""The value of a field such as `workspace_id`, when nobody gave one."""

PARTIAL = "partial"
"""The detail that holds the count which had been seen when an answer was cut short."""


def marked(event: UsageShape, prefix: str) -> str | None:
    """What follows `prefix` in the event's mark of that sort, if it has one."""
    keys = (key for key in event.input_token_details if key.startswith(prefix))
    return next((key.removeprefix(prefix) for key in keys), None)


def outcome_of(event: UsageShape) -> str:
    """The event's status, or, if that is `unknown`, the reason for it."""
    if event.usage_status != "unknown":
        return event.usage_status
    if f"{OUTCOME}refused" in event.input_token_details:
        return "refused"
    return "cut_short" if f"{OUTCOME}cut_short" in event.input_token_details else "unreported"
