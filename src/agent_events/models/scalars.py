"""Keeps a released import path working.

Generated from codegen/sdk/exports.py by `make generate`. Do not edit.
"""

from agent_events.exact.scalars import (
    ExactLiteral,
    FiniteNumber,
    Integer,
    Number,
    Scalar,
    WholeNumber,
    first_match,
)
from agent_events.exact.times import DateTime, Timestamp, UtcDateTime

__all__ = [
    "DateTime",
    "ExactLiteral",
    "FiniteNumber",
    "Integer",
    "Number",
    "Scalar",
    "Timestamp",
    "UtcDateTime",
    "WholeNumber",
    "first_match",
]
