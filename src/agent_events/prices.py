"""What a call cost, from genai-prices' bundled data. Needs the extra `prices`."""

from decimal import Decimal

from agent_events.runtime.extras import needs_extra

with needs_extra("prices"):
    from agent_events.billing.pricing import DATA_VERSION, Pricer

from agent_events.billing.rates import ModelRates, Rates
from agent_events.runtime.shapes import UsageShape

__all__ = ["DATA_VERSION", "ModelRates", "Rates", "cost"]


def cost(event: UsageShape, rates: Rates | None = None) -> Decimal | None:
    """The whole cost of a call in USD, at its own time and tier. None is unpriced, never free.

    `rates` are your own, by `upstream_model_id` or else by `model_alias`, and come first.
    """
    names = (event.upstream_model_id, event.model_alias)
    own = {name: rates[name] for name in names if name in rates} if rates else None
    return Pricer(own).price(event)[0]
