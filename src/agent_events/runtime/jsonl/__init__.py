"""Logs of events, one JSON object a line."""

from agent_events.runtime.jsonl.reader import read_events
from agent_events.runtime.jsonl.sink import JsonlSink

__all__ = ["JsonlSink", "read_events"]
