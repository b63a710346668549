"""Prices one event: by the user's own rates, or else by those of the vendor that was paid."""

from decimal import Decimal
from functools import lru_cache

from genai_prices.types import Provider

from agent_events import marks
from agent_events.billing import catalogue, vendors
from agent_events.billing.rates import Basis, Rates, checked_rates
from agent_events.billing.tariffs import Listing, OwnTariff, usage_of
from agent_events.models.events import AnyUsageEvent
from agent_events.providers.bedrock import with_bedrock_prefix

_HUGGING_FACE = "router.huggingface.co"


class Pricer:
    def __init__(self, rates: Rates | None) -> None:
        self._own = {
            name: (_own_tariff(tuple(checked_rates(name, own).items())), Basis("own rate", name))
            for name, own in (rates or {}).items()
        }

    def price(self, event: AnyUsageEvent) -> tuple[Decimal | None, Basis | None]:
        """The cost in USD, or None if it is unknown, and what it rests on if that needs saying."""
        model_id, usage = event.upstream_model_id, usage_of(event)
        if own := self._own.get(model_id) or self._own.get(event.model_alias):
            return own[0].price(usage) if usage else None, own[1]
        if usage is None:
            return None, None
        listing, basis = _listing(
            event.provider_adapter,
            event.provider_profile_id,
            model_id,
            event.model_alias,
            tuple(event.input_token_details),
        )
        tariff = listing and listing.tariff(event.observed_at, usage["input_tokens"])
        return tariff.price(usage) if tariff else None, basis


_own_tariff = lru_cache(maxsize=4096)(OwnTariff)


@lru_cache(maxsize=16_384)
def _listing(
    adapter: str, profile: str, model_id: str, alias: str, detail_keys: tuple[str, ...]
) -> tuple[Listing | None, Basis | None]:
    def marked(prefix: str) -> list[str]:
        return [key.removeprefix(prefix) for key in detail_keys if key.startswith(prefix)]

    if vendors.is_self_hosted(adapter):
        return None, None
    vendor, name = _vendor(adapter, (*marked(marks.HOST), profile), model_id)
    basis = None
    if vendor is None:
        if not (found := catalogue.closed_model(name)):
            return None, Basis("no vendor", model_id)
        vendor, basis = found[0], Basis("list price", model_id)
        name = name.rpartition("/")[2]
    if vendor.id == "aws":  # older logs have the region prefix only in the alias
        name = with_bedrock_prefix(name, alias)
    if vendor.id == "openai" and "decisions" in marked(marks.OPERATION):
        vendor = vendors.vendor_with_id("openai-decisions")
    return _listing_at(vendor.id, name, tuple(marked(marks.TIER))) if vendor else None, basis


@lru_cache(maxsize=4096)
def _vendor(adapter: str, addresses: tuple[str, ...], model_id: str) -> tuple[Provider | None, str]:
    """The vendor, and its name for the model. Routers put the vendor in the model's id."""
    if adapter.lower() == "litellm" and "/" in model_id:
        adapter, _, model_id = model_id.partition("/")
    if addresses[0].startswith(_HUGGING_FACE) and ":" in model_id:
        model_id, _, served_by = model_id.rpartition(":")
        addresses = (*addresses, f"{_HUGGING_FACE}/{served_by}")
    by_address = next(filter(None, map(vendors.vendor_at, addresses)), None)
    return vendors.vendor_named(adapter) or by_address, model_id


@lru_cache(maxsize=4096)
def _listing_at(vendor_id: str, name: str, tiers: tuple[str, ...]) -> Listing | None:
    vendor = vendors.vendor_with_id(vendor_id)
    if vendor is None or (model := catalogue.model_at(vendor, name)) is None:
        return None
    if tiers and not any(model is own for own in vendor.models):
        return None  # a reseller, for which the maker's tiers do not hold
    context = {_context_key(tier, vendor.id): tier for tier in tiers}
    return Listing(model, context) if len(context) == len(tiers) else None


def _context_key(tier: str, vendor_id: str) -> str:
    """The key under which genai-prices looks for this tier."""
    if tier == "batch":
        return "processing"
    return "speed" if (tier, vendor_id) == ("fast", "anthropic") else "service_tier"
