"""A user's own rates, in USD for a million tokens."""

import json
import os
from collections.abc import Mapping
from decimal import Context, Decimal
from pathlib import Path
from typing import Literal, NamedTuple, Required, TypeAlias, TypedDict

EXACT = Context(prec=80)
"""Sums are exact in it, whatever the program's own decimal context is."""

_HIGHEST_RATE = 10**9


class ModelRates(TypedDict, total=False):
    """Without a rate of their own, cached tokens cost what input does."""

    input_mtok: Required[Decimal | float]
    output_mtok: Decimal | float
    cache_read_mtok: Decimal | float
    cache_write_mtok: Decimal | float
    cache_write_1h_mtok: Decimal | float
    cache_write_12h_mtok: Decimal | float


Rates: TypeAlias = Mapping[str, ModelRates]
"""By `upstream_model_id`, or else by `model_alias`."""


class Basis(NamedTuple):
    """What a price rests on, where that is not simply the list of the vendor that was paid."""

    sort: Literal["own rate", "list price", "no vendor"]
    name: str
    """That of the rate, or of the model."""


def in_full(number: Decimal | float) -> str:
    """Every digit of a number, with no exponent and no trailing zero."""
    return f"{EXACT.normalize(Decimal(str(number))):f}"


def checked_rates(model: str, rates: object) -> dict[str, Decimal]:
    """Raises ValueError with the place of a mistake."""
    if not isinstance(rates, Mapping):
        raise ValueError(
            f'{model!r} must be an object, such as {{"input_mtok": 2, "output_mtok": 10}}'
        )
    checked = {}
    for key, rate in rates.items():
        if key not in ModelRates.__annotations__:
            raise ValueError(
                f"{model!r}: {key!r} is not one of {', '.join(ModelRates.__annotations__)}"
            )
        is_number = isinstance(rate, (int, float, Decimal)) and not isinstance(rate, bool)
        checked[key] = Decimal(str(rate) if is_number else "NaN")
        if not (checked[key].is_finite() and 0 <= checked[key] <= _HIGHEST_RATE):
            raise ValueError(f"{model!r}: {key} must be a number from 0 to {_HIGHEST_RATE:,}")
    if "input_mtok" not in checked:
        raise ValueError(f"{model!r}: input_mtok is required")
    if "cache_write_1h_mtok" in checked:  # genai-prices wants a rate for the whole of a priced part
        checked.setdefault("cache_write_mtok", checked["input_mtok"])
    return checked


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
