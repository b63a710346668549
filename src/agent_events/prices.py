"""What a call cost, from genai-prices' bundled data. Needs the extra `prices`."""

from decimal import Decimal

try:
    from genai_prices import __version__ as _version
except ImportError as error:
    raise ImportError(
        "agent_events.prices needs the extra `prices`: agent-events[prices]"
    ) from error

from agent_events.billing.pricing import Pricer
from agent_events.billing.rates import ModelRates, Rates
from agent_events.models.events import AnyUsageEvent

__all__ = ["DATA_VERSION", "ModelRates", "Rates", "cost"]

DATA_VERSION = f"genai-prices {_version}"


def cost(event: AnyUsageEvent, rates: Rates | None = None) -> Decimal | None:
    """The whole cost of a call in USD, at its own time and tier. None is unpriced, never free.

    `rates` are your own, by `upstream_model_id` or else by `model_alias`, and come first.
    """
    names = (event.upstream_model_id, event.model_alias)
    own = {name: rates[name] for name in names if name in rates} if rates else None
    return Pricer(own).price(event)[0]
