"""Logs of events, one JSON object a line."""

from agent_events.runtime.jsonl.reader import LogSource, OnInvalid, read_events
from agent_events.runtime.jsonl.sink import JsonlSink

__all__ = ["JsonlSink", "LogSource", "OnInvalid", "read_events"]
