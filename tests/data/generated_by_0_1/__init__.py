"""`Shipment` and its parts.

Generated from shipment.schema.json by `agent-events generate`. Do not edit.
"""

from .models import (
    AirRoute,
    Legs,
    NonNegativeNumber,
    RoadRoute,
    Route,
    Shipment,
    ShipmentId,
    Tags,
)

__all__ = [
    "AirRoute",
    "Legs",
    "NonNegativeNumber",
    "RoadRoute",
    "Route",
    "Shipment",
    "ShipmentId",
    "Tags",
]
