"""The calls of a log as an Arrow table, with their costs. Needs the extra `tables`."""

from agent_events.models.tables import read_table

__all__ = ["read_table"]
