"""The arithmetic of a price: which tokens are charged at which rate."""

from bisect import bisect_left
from collections.abc import Mapping
from datetime import datetime
from decimal import Decimal, localcontext

from genai_prices import Usage
from genai_prices.types import ModelInfo, ModelPrice, TieredPrices

from agent_events.billing.rates import EXACT
from agent_events.runtime.marks import BILLED
from agent_events.runtime.providers.openai_responses import TWELVE_HOUR_CACHE
from agent_events.runtime.shapes import UsageShape

_TWELVE_HOUR_WRITES = "cache_write_12h_tokens"  # a unit that genai-prices does not have
_MEDIA = ("audio", "image", "video")
_INPUT_UNITS = {
    "cache_read": "cache_read_tokens",
    "cache_creation": "cache_write_tokens",
    "ephemeral_1h_input_tokens": "cache_write_1h_tokens",
    TWELVE_HOUR_CACHE: _TWELVE_HOUR_WRITES,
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
_NO_TOKENS = {"input_tokens": 0, "output_tokens": 0}
_USUAL_UNITS = (
    *("input_tokens", "cache_read_tokens", "cache_write_tokens"),
    *("output_tokens", "output_reasoning_tokens"),
)
_UNUSUAL_DETAILS = {
    BILLED,
    *(key for key, unit in (_INPUT_UNITS | _OUTPUT_UNITS).items() if unit not in _USUAL_UNITS),
}


_FEE_UNITS = {
    "web_search": ("web_searches_kcount", "web_searches"),
    "file_search": ("storage_searches_kcount", "storage_searches"),
    "page": ("input_document_kpages", "input_document_pages"),
    "annotated_page": (
        *("input_annotated_document_kpages", "input_annotated_document_pages"),
        "input_document_pages",
    ),
}
"""For each fee that a list may have: the key of its rate, and the units that it counts toward."""


def usage_of(event: UsageShape, inputs: int, outputs: int) -> dict[str, int]:
    """The counts of an event, by the names that genai-prices gives to its units."""
    if BILLED in event.input_token_details:  # the other details are parts of the larger counts
        billed_output = event.output_token_details.get(BILLED, outputs)
        return {"input_tokens": event.input_token_details[BILLED], "output_tokens": billed_output}
    usage = {"input_tokens": inputs, "output_tokens": outputs}
    for key, count in event.input_token_details.items():
        # Only a zero of cached media says something: that none of those tokens were cached.
        if key in _INPUT_UNITS and (count or key.startswith("cache_read_")):
            usage[_INPUT_UNITS[key]] = count
    for key, count in event.output_token_details.items():
        if count and key in _OUTPUT_UNITS:
            usage[_OUTPUT_UNITS[key]] = count
    return usage


class Tariff:
    """Flat rates. genai-prices is too slow to ask for each call, so it prices one token of each sort."""

    def __init__(self, rates: ModelPrice) -> None:
        self._rates = rates
        self._per_call = self._ask({})
        listed = vars(rates)
        self._is_by_token = not listed or any(key.endswith("_mtok") for key in listed)
        self.fees = {
            fee: EXACT.subtract(self._ask(dict.fromkeys(units, 1)), self._per_call)
            for fee, (key, *units) in _FEE_UNITS.items()
            if key in listed
        }
        nothing = dict.fromkeys(_WHOLES, 0)
        self._per_token = {
            unit: EXACT.subtract(
                self._ask(nothing | dict.fromkeys((unit, *wholes), 1)), self._per_call
            )
            for unit, wholes in _WHOLES.items()
        }

        usual = [self._per_call, *(self._per_token[unit] for unit in _USUAL_UNITS)]
        places = max(-int(EXACT.normalize(rate).as_tuple().exponent) for rate in usual)
        self._smallest_amount = Decimal(1).scaleb(-places, EXACT)
        self._whole_rates = [int(rate.scaleb(places, EXACT)) for rate in usual]

    def price_of_usual(self, event: UsageShape, inputs: int, outputs: int) -> Decimal | None:
        """What `price` gives for nearly every call, in a third of the time. None leaves it to that."""
        of_input, of_output = event.input_token_details, event.output_token_details
        if not (_UNUSUAL_DETAILS.isdisjoint(of_input) and _UNUSUAL_DETAILS.isdisjoint(of_output)):
            return None
        read, written = of_input.get("cache_read", 0), of_input.get("cache_creation", 0)
        reasoning = of_output.get("reasoning", 0)
        fresh, answer = inputs - read - written, outputs - reasoning
        if fresh < 0 or answer < 0 or not self._is_by_token:
            return None
        per_call, of_fresh, of_read, of_written, of_answer, of_reasoning = self._whole_rates
        amount = per_call + fresh * of_fresh + read * of_read + written * of_written
        amount += answer * of_answer + reasoning * of_reasoning
        return EXACT.multiply(self._smallest_amount, amount)

    def price(self, usage: dict[str, int]) -> Decimal | None:
        if usage.pop(_TWELVE_HOUR_WRITES, 0) or not (self._is_by_token or usage == _NO_TOKENS):
            return None
        if not self._is_by_token and not self.fees:
            return None
        if (parts := _disjoint_parts(usage)) is None:
            try:  # These counts may overlap. genai-prices raises if that would change the price.
                return self._ask(usage)
            except ValueError:
                return None
        total = self._per_call
        for unit, count in parts.items():
            total = EXACT.fma(self._per_token[unit], count, total)
        return total

    def keys_priced_apart(self, usage: Mapping[str, int]) -> list[str]:
        """The keys of the rates for those cached tokens of a call that do not cost what others do."""
        counts = dict(usage)
        counts["cache_write_tokens"] = counts.get("cache_write_tokens", 0) - sum(
            counts.get(unit, 0) for unit in ("cache_write_1h_tokens", _TWELVE_HOUR_WRITES)
        )
        rates = self._per_token
        keys = [
            unit.replace("_tokens", "_mtok")
            for unit in ("cache_read_tokens", "cache_write_tokens", "cache_write_1h_tokens")
            if counts.get(unit, 0) > 0 and rates[unit] != rates["input_tokens"]
        ]
        if rates["cache_write_1h_tokens"] == rates["cache_write_tokens"]:
            return [key.replace("_1h", "") for key in keys]
        return keys

    def _ask(self, usage: Mapping[str, int]) -> Decimal:
        with localcontext(EXACT):
            return self._rates.calc_price(Usage(**usage))["total_price"]


class OwnTariff(Tariff):
    """The rates that a user gave for one model."""

    def __init__(self, given: tuple[tuple[str, Decimal], ...]) -> None:
        rates = dict(given)
        self._keys = set(rates)
        if (
            "cache_write_1h_mtok" in rates
        ):  # genai-prices wants a rate for the whole of a priced part
            rates.setdefault("cache_write_mtok", rates["input_mtok"])
        self._twelve_hour_rate = rates.pop("cache_write_12h_mtok", None)
        super().__init__(ModelPrice(**rates))

    def missing_key(self, usage: Mapping[str, int], listed: Tariff | None) -> str | None:
        """A rate that this call needs and the user has not given. `listed` is the model's list price."""
        needed = ["output_mtok"] if usage["output_tokens"] else []
        needed += ["cache_write_12h_mtok"] if usage.get(_TWELVE_HOUR_WRITES) else []
        needed += listed.keys_priced_apart(usage) if listed else []
        return next((key for key in needed if key not in self._keys), None)

    def price(self, usage: dict[str, int]) -> Decimal | None:
        if self._twelve_hour_rate is None or not (count := usage.pop(_TWELVE_HOUR_WRITES, 0)):
            return super().price(usage)
        for whole in _WHOLES["cache_write_1h_tokens"]:
            usage[whole] = usage.get(whole, 0) - count
        rest = super().price(usage)
        per_token = self._twelve_hour_rate.scaleb(-6, EXACT)
        return None if rest is None else EXACT.fma(per_token, count, rest)


def _disjoint_parts(usage: dict[str, int]) -> dict[str, int] | None:
    """Each count less the narrower ones. None if they overlap by an unknown or impossible amount."""
    parts = usage.copy()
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


class Listing:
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
        self._bands: dict[tuple[bool, ...], tuple[list[int], list[Tariff | None]]] = {}

    def tariff(self, moment: datetime, input_tokens: int) -> Tariff | None:
        constraints = self._constraints
        period = tuple([each.active(moment) for each in constraints]) if constraints else ()
        if period not in self._bands:
            self._bands[period] = self._bands_at(moment)
        thresholds, tariffs = self._bands[period]
        return tariffs[bisect_left(thresholds, input_tokens)]

    def _bands_at(self, moment: datetime) -> tuple[list[int], list[Tariff | None]]:
        rates = vars(self._model.get_prices(moment, self._context))
        rates = {key: rate for key, rate in rates.items() if rate is not None}
        active = (v for v in self._variants if not v.constraint or v.constraint.active(moment))
        # genai-prices would give the standard price for a tier that it does not know.
        knows_tier = self._context.keys() <= {key for variant in active for key in variant.when}
        if not knows_tier:
            return [], [None]
        tiered = (rate for rate in rates.values() if isinstance(rate, TieredPrices))
        thresholds = sorted({tier.start for rate in tiered for tier in rate.tiers})
        return thresholds, [
            Tariff(ModelPrice(**{key: _rate_above(rate, start) for key, rate in rates.items()}))
            for start in [-1, *thresholds]
        ]


def _rate_above(rate: Decimal | TieredPrices, threshold: int) -> Decimal:
    if not isinstance(rate, TieredPrices):
        return rate
    return next((tier.price for tier in reversed(rate.tiers) if tier.start <= threshold), rate.base)
