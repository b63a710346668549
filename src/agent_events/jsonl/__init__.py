"""Logs of events, one JSON object a line."""

from agent_events.jsonl.reader import read_events
from agent_events.jsonl.sink import JsonlSink

__all__ = ["JsonlSink", "read_events"]
