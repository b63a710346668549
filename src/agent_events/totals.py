"""Totals usage over several logs, counting each call once."""

from agent_events.models.totals import Group, Summary, Totals, summarize

__all__ = ["Group", "Summary", "Totals", "summarize"]
