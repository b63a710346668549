"""Valid events from a few keywords, and a fixed clock, for the tests of your own code."""

from agent_events.models.testing import agent_event, deterministic, unknown_usage_event, usage_event

__all__ = ["agent_event", "deterministic", "unknown_usage_event", "usage_event"]
