"""Keeps a released import path working.

Generated from codegen/sdk/exports.py by `make generate`. Do not edit.
"""

from agent_events.exact.rules import RULE_ERROR, Explain, Rule

__all__ = ["RULE_ERROR", "Explain", "Rule"]
