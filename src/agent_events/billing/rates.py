"""A user's own rates. Those of tokens are in USD for a million."""

import json
import os
from collections.abc import Iterable, Mapping
from decimal import Context, Decimal
from pathlib import Path
from typing import Literal, NamedTuple, Required, TypeAlias, TypedDict

EXACT = Context(prec=80)
"""Sums are exact in it, whatever the program's own decimal context is."""

_HIGHEST_RATE = 10**9


class TokenRates(TypedDict, total=False):
    input_mtok: Required[Decimal | float]
    output_mtok: Decimal | float
    cache_read_mtok: Decimal | float
    cache_write_mtok: Decimal | float
    cache_write_1h_mtok: Decimal | float
    cache_write_12h_mtok: Decimal | float


class ModelRates(TokenRates, total=False):
    """The rates of one model, at the standard tier."""

    tiers: Mapping[str, TokenRates]
    """By the name of a tier, such as `batch`. Two at once are joined, as in `batch+geo_us`."""
    fees: Mapping[str, Decimal | float]
    """USD for each unit of a fee, such as `web_search`."""


class OwnRates(NamedTuple):
    """A model's rates, checked. The standard tier has an empty name."""

    by_tier: dict[str, dict[str, Decimal]]
    fees: dict[str, Decimal]


Rates: TypeAlias = Mapping[str, ModelRates]
"""By `upstream_model_id`, or else by `model_alias`."""


class Basis(NamedTuple):
    """What a price rests on, where that is not simply the list of the vendor that was paid."""

    sort: Literal["own rate", "list price", "no vendor"]
    name: str
    """That of the rate, or of the model."""
    missing_key: str | None = None
    """What the user's rate lacks, if that leaves the call unpriced."""


def in_full(number: Decimal | float) -> str:
    """Every digit of a number, with no exponent and no trailing zero."""
    return f"{EXACT.normalize(Decimal(str(number))):f}"


def checked_rates(model: str, rates: object) -> OwnRates:
    """Raises ValueError with the place of a mistake."""
    standard = _object(repr(model), rates, '{"input_mtok": 2, "output_mtok": 10}')
    tiers = _object(f"{model!r}: tiers", standard.pop("tiers", {}), '{"batch": {"input_mtok": 1}}')
    fees = _object(f"{model!r}: fees", standard.pop("fees", {}), '{"web_search": 0.01}')
    by_tier = {"": _token_rates(repr(model), standard, ModelRates)}
    for tier, own in tiers.items():
        place = f"{model!r}: tiers.{tier}"
        own = _object(place, own, '{"input_mtok": 1, "output_mtok": 5}')
        by_tier[tier_name(tier.split("+"))] = _token_rates(place, own, TokenRates)
    return OwnRates(by_tier, {fee: _rate(f"{model!r}: fees.{fee}", n) for fee, n in fees.items()})


def tier_name(tiers: Iterable[str]) -> str:
    return "+".join(sorted(tiers))


def _object(place: str, value: object, example: str) -> dict[str, object]:
    if not isinstance(value, Mapping):
        raise ValueError(f"{place} must be an object, such as {example}")
    return {str(key): member for key, member in value.items()}


def _token_rates(place: str, rates: dict[str, object], shape: type) -> dict[str, Decimal]:
    for key in rates:
        if key not in shape.__annotations__:
            raise ValueError(f"{place}: {key!r} is not one of {', '.join(shape.__annotations__)}")
    checked = {key: _rate(f"{place}: {key}", rate) for key, rate in rates.items()}
    if "input_mtok" not in checked:
        raise ValueError(f"{place}: input_mtok is required")
    return checked


def _rate(place: str, rate: object) -> Decimal:
    is_number = isinstance(rate, (int, float, Decimal)) and not isinstance(rate, bool)
    number = Decimal(str(rate) if is_number else "NaN")
    if not (number.is_finite() and 0 <= number <= _HIGHEST_RATE):
        raise ValueError(f"{place} must be a number from 0 to {_HIGHEST_RATE:,}")
    return number


def read_rates(path: str | os.PathLike[str]) -> Rates:
    try:
        content = Path(path).read_bytes()
        rates: Rates = json.loads(content, parse_float=Decimal, object_pairs_hook=_without_repeats)
        if not isinstance(rates, dict):
            raise ValueError("must be an object with the rates of each model")
        for model, own in rates.items():
            checked_rates(model, own)
    except OSError as error:
        raise ValueError(f"{path}: {error.strerror}") from None
    except json.JSONDecodeError as error:
        raise ValueError(f"{path}: not valid JSON: {error}") from None
    except (ValueError, RecursionError) as error:
        raise ValueError(f"{path}: {error}") from None
    return rates


def _without_repeats(pairs: list[tuple[str, object]]) -> dict[str, object]:
    members: dict[str, object] = {}
    for key, value in pairs:
        if key in members:
            raise ValueError(f"{key!r} stands twice")
        members[key] = value
    return members
