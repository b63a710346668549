"""Keeps a released import path working.

Generated from codegen/sdk/exports.py by `make generate`. Do not edit.
"""

from agent_events.exact.containers import EMPTY_MAP, Frozen, FrozenMap
from agent_events.exact.values import (
    JSON_VALUE_SCHEMA,
    FrozenJsonObject,
    FrozenJsonValue,
    JsonObject,
    JsonValue,
)

__all__ = [
    "EMPTY_MAP",
    "JSON_VALUE_SCHEMA",
    "Frozen",
    "FrozenJsonObject",
    "FrozenJsonValue",
    "FrozenMap",
    "JsonObject",
    "JsonValue",
]
