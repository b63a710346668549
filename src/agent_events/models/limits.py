"""Keeps a released import path working.

Generated from codegen/sdk/exports.py by `make generate`. Do not edit.
"""

from agent_events.exact.values import MAX_VALUE_DEPTH
from agent_events.limits import MAX_EVENT_BYTES

__all__ = ["MAX_EVENT_BYTES", "MAX_VALUE_DEPTH"]
