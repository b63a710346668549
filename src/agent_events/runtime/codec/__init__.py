"""Turns events into JSON and back, and into the current version of their kind."""

from agent_events.runtime.codec.coding import dumps, loads, parse, to_dict
from agent_events.runtime.codec.upgrading import upgrade

__all__ = ["dumps", "loads", "parse", "to_dict", "upgrade"]
