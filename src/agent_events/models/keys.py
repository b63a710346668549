"""Keeps a released import path working.

Generated from codegen/sdk/exports.py by `make generate`. Do not edit.
"""

from agent_events.exact.keys import Key, Layout, OptionalKey

__all__ = ["Key", "Layout", "OptionalKey"]
