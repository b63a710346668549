"""The models of `Shipment`.

Generated from shipment.schema.json by `agent-events generate`. Do not edit.
"""

from __future__ import annotations

from typing import Annotated, Literal, TypeAlias

from agent_events.exact import (
    ClosedModel,
    DateTime,
    FiniteNumber,
    Integer,
    Omittable,
    OmittableOrNull,
    OpenModel,
    Positional,
    Rule,
    Tagged,
)
from pydantic import Field
from pydantic.alias_generators import to_camel

ShipmentId: TypeAlias = Annotated[str, Field(pattern="^s-[0-9]+$")]


Tags: TypeAlias = Annotated[
    list[str], Rule("must be free of repeated items", {"uniqueItems": True})
]


NonNegativeNumber: TypeAlias = Annotated[float, FiniteNumber(minimum=0)]


Legs: TypeAlias = Annotated[
    tuple[()] | tuple[Integer] | tuple[Integer, str], Positional()
]


class RoadRoute(ClosedModel):
    kind: Literal["road"] = "road"
    miles: Omittable[NonNegativeNumber] = None


class AirRoute(OpenModel):
    kind: Literal["air"] = "air"
    legs: Omittable[Legs] = None


Route: TypeAlias = Annotated[RoadRoute | AirRoute, Tagged("kind")]


class Shipment(OpenModel, keys=to_camel):
    shipment_id: ShipmentId
    sent_at: Omittable[DateTime] = None
    note: OmittableOrNull[str | None] = None
    tags: Omittable[Tags] = None
    inner: Omittable[Shipment] = None
    route: Omittable[Route] = None
