"""Keeps a released import path working.

Generated from codegen/sdk/exports.py by `make generate`. Do not edit.
"""

from agent_events.exact.base import EXACT, ClosedModel, Model, OpenModel, wire_items
from agent_events.exact.building import BuiltOnFirstUse

__all__ = ["EXACT", "BuiltOnFirstUse", "ClosedModel", "Model", "OpenModel", "wire_items"]
