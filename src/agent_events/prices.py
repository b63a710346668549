"""What a call cost, from genai-prices' bundled data. Needs the extra `prices`."""

from bisect import bisect_left
from collections.abc import Mapping
from datetime import datetime
from decimal import Decimal
from functools import lru_cache

try:
    from genai_prices import Usage, __version__ as _version
    from genai_prices.data_snapshot import find_provider_by_id, get_snapshot
    from genai_prices.types import ModelInfo, ModelPrice, TieredPrices
except ImportError as error:
    raise ImportError(
        "agent_events.prices needs the extra `prices`: agent-events[prices]"
    ) from error

from agent_events.models.events import AnyUsageEvent
from agent_events.rates import EXACT, ModelRates, Rates, checked_rates

__all__ = ["DATA_VERSION", "ModelRates", "Rates", "cost"]

DATA_VERSION = f"genai-prices {_version}"

_MEDIA = ("audio", "image", "video")
_INPUT_UNITS = {
    "cache_read": "cache_read_tokens",
    "cache_creation": "cache_write_tokens",
    "ephemeral_1h_input_tokens": "cache_write_1h_tokens",
    **{kind: f"input_{kind}_tokens" for kind in _MEDIA},
    **{f"cache_read_{kind}": f"cache_{kind}_read_tokens" for kind in _MEDIA},
}
_OUTPUT_UNITS = {kind: f"output_{kind}_tokens" for kind in ("reasoning", *_MEDIA)}
# Each unit and those that it is a part of, the narrowest first.
_WHOLES = {
    **{
        f"cache_{k}_read_tokens": (f"input_{k}_tokens", "cache_read_tokens", "input_tokens")
        for k in _MEDIA
    },
    "cache_write_1h_tokens": ("cache_write_tokens", "input_tokens"),
    **{f"input_{kind}_tokens": ("input_tokens",) for kind in _MEDIA},
    **dict.fromkeys(("cache_read_tokens", "cache_write_tokens"), ("input_tokens",)),
    **dict.fromkeys(_OUTPUT_UNITS.values(), ("output_tokens",)),
    "input_tokens": (),
    "output_tokens": (),
}
# Other vendors speak these APIs, so the adapter says little about who is paid.
_PROTOCOLS = ("openai", "anthropic")
_SELF_HOSTED = ("ollama", "vllm", "llama.cpp", "llamacpp", "lmstudio", "sglang")


def cost(event: AnyUsageEvent, rates: Rates | None = None) -> Decimal | None:
    """The price of a call's tokens in USD, at its own time and tier. None is unpriced, never free.

    `rates` are your own, by `upstream_model_id`, and come first.
    """
    if event.input_tokens is None or event.output_tokens is None:
        return None
    model_id, inputs, outputs = (
        event.upstream_model_id,
        event.input_token_details,
        event.output_token_details,
    )
    usage = {"input_tokens": event.input_tokens, "output_tokens": event.output_tokens}
    usage |= {_INPUT_UNITS[key]: n for key, n in inputs.items() if key in _INPUT_UNITS}
    usage |= {_OUTPUT_UNITS[key]: n for key, n in outputs.items() if key in _OUTPUT_UNITS}

    if rates and model_id in rates:
        own = checked_rates(model_id, rates[model_id])
        is_covered = "output_mtok" in own or not event.output_tokens
        return _own_tariff(tuple(own.items())).price(usage) if is_covered else None
    tiers = tuple([key.removeprefix("tier_") for key in inputs if key.startswith("tier_")])
    listing = _listing(event.provider_adapter, model_id, tiers)
    tariff = listing and listing.tariff(event.observed_at, event.input_tokens)
    return tariff.price(usage) if tariff else None


class _Tariff:
    """Flat rates. genai-prices is too slow to ask for each call, so it prices one token of each sort."""

    def __init__(self, rates: ModelPrice) -> None:
        self._rates = rates
        self._per_call = self._ask({})
        nothing = dict.fromkeys(_WHOLES, 0)
        self._per_token = {
            unit: self._ask(nothing | dict.fromkeys((unit, *wholes), 1)) - self._per_call
            for unit, wholes in _WHOLES.items()
        }

    def price(self, usage: dict[str, int]) -> Decimal | None:
        if (parts := _disjoint_parts(usage)) is None:
            try:
                return self._ask(usage)  # it knows whether the doubt changes this model's price
            except ValueError:
                return None
        total = self._per_call
        for unit, count in parts.items():
            total = EXACT.fma(self._per_token[unit], count, total)
        return total

    def _ask(self, usage: Mapping[str, int]) -> Decimal:
        return self._rates.calc_price(Usage(**usage))["total_price"]


def _disjoint_parts(usage: dict[str, int]) -> dict[str, int] | None:
    """Each count less the narrower ones. None if they overlap by an unknown or impossible amount."""
    parts = usage.copy()
    if len(parts) == 2:
        return parts
    for unit, wholes in _WHOLES.items():
        if count := parts.get(unit):
            for whole in wholes:
                parts[whole] = parts.get(whole, 0) - count
    is_cached = usage.get("cache_read_tokens") or usage.get("cache_write_tokens")
    if is_cached and any(
        usage.get(f"input_{kind}_tokens") and f"cache_{kind}_read_tokens" not in usage
        for kind in _MEDIA
    ):
        return None
    return parts if min(parts.values()) >= 0 else None


class _Listing:
    """One model at one tier, whose rates may change with the time and with the size of the input."""

    def __init__(self, model: ModelInfo, context: dict[str, str]) -> None:
        self._model, self._context = model, context
        dated = [] if isinstance(model.prices, ModelPrice) else model.prices
        self._variants = [
            v for v in model.price_variants or () if v.when.items() <= context.items()
        ]
        constraints = [
            *(each.constraint for each in dated),
            *(v.constraint for v in self._variants),
        ]
        self._constraints = [constraint for constraint in constraints if constraint]
        self._bands: dict[tuple[bool, ...], tuple[list[int], list[_Tariff | None]]] = {}

    def tariff(self, moment: datetime, input_tokens: int) -> _Tariff | None:
        period = tuple([constraint.active(moment) for constraint in self._constraints])
        if period not in self._bands:
            self._bands[period] = self._bands_at(moment)
        thresholds, tariffs = self._bands[period]
        return tariffs[bisect_left(thresholds, input_tokens)]

    def _bands_at(self, moment: datetime) -> tuple[list[int], list[_Tariff | None]]:
        rates = vars(self._model.get_prices(moment, self._context))
        rates = {key: rate for key, rate in rates.items() if rate is not None}
        active = (v for v in self._variants if not v.constraint or v.constraint.active(moment))
        # genai-prices would give the standard price for a tier that it does not know.
        knows_tier = self._context.keys() <= {key for variant in active for key in variant.when}
        if not knows_tier or (rates and not any(key.endswith("_mtok") for key in rates)):
            return [], [None]
        tiered = (rate for rate in rates.values() if isinstance(rate, TieredPrices))
        thresholds = sorted({tier.start for rate in tiered for tier in rate.tiers})
        return thresholds, [
            _Tariff(ModelPrice(**{key: _rate_above(rate, start) for key, rate in rates.items()}))
            for start in [-1, *thresholds]
        ]


def _rate_above(rate: Decimal | TieredPrices, threshold: int) -> Decimal:
    if not isinstance(rate, TieredPrices):
        return rate
    return next((tier.price for tier in reversed(rate.tiers) if tier.start <= threshold), rate.base)


@lru_cache(maxsize=4096)
def _listing(adapter: str, model_id: str, tiers: tuple[str, ...]) -> _Listing | None:
    if any(name in adapter.lower() for name in _SELF_HOSTED):
        return None
    snapshot = get_snapshot()
    named = find_provider_by_id(snapshot.providers, adapter)
    for provider_id in [adapter] if named and named.id not in _PROTOCOLS else [adapter, None]:
        try:
            provider, model = snapshot.find_provider_model(model_id, None, provider_id, None)
        except LookupError:
            continue
        if tiers and not any(model is own for own in provider.models):
            return None  # a reseller, for which the maker's tiers do not hold
        context = {_context_key(tier, provider.id): tier for tier in tiers}
        return _Listing(model, context) if len(context) == len(tiers) else None
    return None


def _context_key(tier: str, provider: str) -> str:
    if tier == "batch":
        return "processing"
    return "speed" if (tier, provider) == ("fast", "anthropic") else "service_tier"


@lru_cache(maxsize=4096)
def _own_tariff(rates: tuple[tuple[str, Decimal], ...]) -> _Tariff:
    return _Tariff(ModelPrice(**dict(rates)))
