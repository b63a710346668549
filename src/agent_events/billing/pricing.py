"""Prices one event: by the user's own rates, or else by those of the vendor that was paid."""

from collections.abc import Mapping
from decimal import Decimal
from functools import lru_cache
from typing import NamedTuple

from genai_prices import __version__ as _version
from genai_prices.types import Provider

from agent_events.billing import catalogue, vendors
from agent_events.billing.rates import EXACT, Basis, Rates, checked_rates, tier_name
from agent_events.billing.tariffs import Listing, OwnTariff, usage_of
from agent_events.runtime import marks
from agent_events.runtime.providers.bedrock import with_bedrock_prefix
from agent_events.runtime.shapes import UsageShape

DATA_VERSION = f"genai-prices {_version}"
_HUGGING_FACE = "router.huggingface.co"


class _Terms(NamedTuple):
    """What the names in an event say about its price. Many events have the same."""

    listing: Listing | None
    """The model's list price, at the call's tier."""
    standard_listing: Listing | None
    basis: Basis | None
    tier: str
    fee_keys: tuple[str, ...]
    has_stated_cost: bool
    is_by_token: bool = False
    """Whether the list price of its tokens is all that it costs."""


class Pricer:
    def __init__(self, rates: Rates | None) -> None:
        self._own = {name: _OwnPrices(name, own) for name, own in (rates or {}).items()}

    def price(self, event: UsageShape) -> tuple[Decimal | None, Basis | None]:
        """The whole cost in USD, or None if it is unknown, and what it rests on if that needs saying."""
        own = self._own.get(event.upstream_model_id) or self._own.get(event.model_alias)
        inputs, outputs = event.input_tokens, event.output_tokens
        if inputs is None or outputs is None:
            return None, own.basis if own else None
        terms = _terms(
            event.provider_adapter,
            event.provider_profile_id,
            event.upstream_model_id,
            event.model_alias,
            tuple(event.input_token_details),
        )
        if terms.is_by_token and terms.listing and not own:
            tariff = terms.listing.tariff(event.observed_at, inputs)
            if tariff and (cost := tariff.price_of_usual(event, inputs, outputs)) is not None:
                return cost, terms.basis
        usage = usage_of(event, inputs, outputs)
        if own:
            return own.price(event, usage, terms)
        if terms.has_stated_cost:
            return Decimal(event.input_token_details[marks.STATED_COST]).scaleb(-12, EXACT), None
        listing = terms.listing
        tariff = listing.tariff(event.observed_at, usage["input_tokens"]) if listing else None
        if tariff is None:
            return None, terms.basis
        cost = tariff.price(usage)
        return _with_fees(cost, event, terms, tariff.fees) if terms.fee_keys else cost, terms.basis


class _OwnPrices:
    """The rates that a user gave for one model. The list shows which of them a call needs."""

    def __init__(self, name: str, rates: object) -> None:
        by_tier, self._fees = checked_rates(name, rates)
        self._tariffs = {tier: _own_tariff(tuple(own.items())) for tier, own in by_tier.items()}
        self.basis = Basis("own rate", name)

    def price(
        self, event: UsageShape, usage: dict[str, int], terms: _Terms
    ) -> tuple[Decimal | None, Basis]:
        tier, listing = terms.tier, terms.listing or terms.standard_listing
        if tier not in self._tariffs:
            if listing:
                return None, self.basis._replace(missing_key=f"tiers.{tier}")
            tier = ""  # a model in no list keeps its flat rate
        tariff = self._tariffs[tier]
        listings = filter(None, (terms.listing, terms.standard_listing))
        listed = (each.tariff(event.observed_at, usage["input_tokens"]) for each in listings)
        if key := tariff.missing_key(usage, next(filter(None, listed), None)):
            return None, self.basis._replace(missing_key=f"tiers.{tier}.{key}" if tier else key)
        if fee := next((fee for fee in _fees_of(event, terms) if fee not in self._fees), None):
            return None, self.basis._replace(missing_key=f"fees.{fee}")
        return _with_fees(tariff.price(usage), event, terms, self._fees), self.basis


_own_tariff = lru_cache(maxsize=4096)(OwnTariff)


def _fees_of(event: UsageShape, terms: _Terms) -> dict[str, int]:
    details = event.input_token_details
    return {key.removeprefix(marks.FEE): details[key] for key in terms.fee_keys if details[key]}


def _with_fees(
    cost: Decimal | None, event: UsageShape, terms: _Terms, rates: Mapping[str, Decimal]
) -> Decimal | None:
    for fee, number in _fees_of(event, terms).items():
        if cost is None or fee not in rates:
            return None
        cost = EXACT.fma(rates[fee], number, cost)
    return cost


@lru_cache(maxsize=16_384)
def _terms(
    adapter: str, profile: str, model_id: str, alias: str, detail_keys: tuple[str, ...]
) -> _Terms:
    def marked(prefix: str) -> list[str]:
        return [key.removeprefix(prefix) for key in detail_keys if key.startswith(prefix)]

    tiers, fee_keys = marked(marks.TIER), tuple(marks.FEE + fee for fee in marked(marks.FEE))
    unlisted = _Terms(None, None, None, tier_name(tiers), fee_keys, has_stated_cost=False)
    if vendors.is_self_hosted(adapter):
        return unlisted
    vendor, name = _vendor(adapter, (*marked(marks.HOST), profile), model_id)
    basis = None
    if vendor is None:
        if not (found := catalogue.closed_model(name)):
            return unlisted._replace(basis=Basis("no vendor", model_id))
        vendor, basis = found[0], Basis("list price", model_id)
        name = name.rpartition("/")[2]
    if vendor.id == "aws":  # older logs have the region prefix only in the alias
        name = with_bedrock_prefix(name, alias)
    is_decision = vendor.id == "openai" and "decisions" in marked(marks.OPERATION)
    vendor_id = "openai-decisions" if is_decision else vendor.id
    # Gateways put estimates under the same name.
    has_stated_cost = vendor_id == "openrouter" and marks.STATED_COST in detail_keys
    return unlisted._replace(
        listing=_listing_at(vendor_id, name, tuple(tiers)),
        standard_listing=_listing_at(vendor_id, name, ()),
        basis=basis,
        has_stated_cost=has_stated_cost,
        is_by_token=not (fee_keys or has_stated_cost),
    )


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
    if tier.startswith("geo_"):
        return "inference_geo"
    return "speed" if tier == "fast" and vendor_id in ("anthropic", "google") else "service_tier"
