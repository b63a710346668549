"""What generated models import. It knows nothing of events."""

from agent_events.exact.base import ClosedModel, Model, OpenModel
from agent_events.exact.containers import EMPTY_MAP, Frozen, FrozenMap, Positional
from agent_events.exact.keys import Defaulted, Omittable, OmittableOrNull, from_json
from agent_events.exact.recursion import Recursive
from agent_events.exact.rules import Explain, Rule
from agent_events.exact.scalars import (
    ExactLiteral,
    FiniteNumber,
    Integer,
    NoneOf,
    NotFloat,
    Number,
    OrUuid,
    WholeNumber,
)
from agent_events.exact.times import Date, DateTime, UtcDateTime
from agent_events.exact.unions import Tagged, TaggedUnion
from agent_events.exact.values import (
    FrozenJsonObject,
    FrozenJsonValue,
    FrozenNonObject,
    JsonObject,
    JsonValue,
    NonObject,
    Nothing,
)

__all__ = [
    "EMPTY_MAP",
    "ClosedModel",
    "Date",
    "DateTime",
    "Defaulted",
    "ExactLiteral",
    "Explain",
    "FiniteNumber",
    "Frozen",
    "FrozenJsonObject",
    "FrozenJsonValue",
    "FrozenMap",
    "FrozenNonObject",
    "Integer",
    "JsonObject",
    "JsonValue",
    "Model",
    "NonObject",
    "NoneOf",
    "NotFloat",
    "Nothing",
    "Number",
    "Omittable",
    "OmittableOrNull",
    "OpenModel",
    "OrUuid",
    "Positional",
    "Recursive",
    "Rule",
    "Tagged",
    "TaggedUnion",
    "UtcDateTime",
    "WholeNumber",
    "from_json",
]
