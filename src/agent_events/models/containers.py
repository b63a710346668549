"""Keeps a released import path working.

Generated from codegen/sdk/settings.py by `make generate`. Do not edit.
"""

from agent_events.exact.containers import FrozenMap

__all__ = ["FrozenMap"]
