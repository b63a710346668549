"""What generated models import. It knows no event, and only it leans on Pydantic's internals."""

from agent_events.exact.base import ClosedModel, Model, OpenModel
from agent_events.exact.containers import EMPTY_MAP, Frozen, FrozenMap, Positional
from agent_events.exact.keys import Omittable, OmittableOrNull
from agent_events.exact.rules import Explain, Rule
from agent_events.exact.scalars import (
    ExactLiteral,
    FiniteNumber,
    Integer,
    NotFloat,
    Number,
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
    "NotFloat",
    "Nothing",
    "Number",
    "Omittable",
    "OmittableOrNull",
    "OpenModel",
    "Positional",
    "Rule",
    "Tagged",
    "TaggedUnion",
    "UtcDateTime",
    "WholeNumber",
]
