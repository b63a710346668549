"""Finds a model in a vendor's price list, and takes no near match for it.

genai-prices matches many models by a part of their id, so it would give a new model such as
`claude-sonnet-4-5-mini` the price of `claude-sonnet-4-5`.
"""

import re
from collections.abc import Iterator

from genai_prices import types
from genai_prices.types import ModelInfo, Provider

from agent_events.billing.vendors import vendor_with_id

# What may follow a model's name without making it another model: a date or a version.
_SUFFIXES = re.compile(
    r"([-@](\d{4}-\d\d-\d\d|\d\d-\d{4}|\d\d-\d\d|\d{8}|\d{3,4}|latest|default|preview|exp)"
    r"|[-@]v\d+|\.\d|:\d+k?)+$"
)
_FINE_TUNE_NAME = re.compile(r"(?<=^ft:)([^:]+):.*|\.ft-.*")
# What may stand before it: a path or an ARN, and Bedrock's region and maker.
_PREFIX = re.compile(r"(.*/)?([a-z-]+\.)*")
# The makers of models with closed weights, and which models in their lists those are.
_CLOSED_MODELS = {
    "openai": re.compile(r"(?!gpt-oss|whisper)"),
    "anthropic": re.compile(r"claude"),
    "x-ai": re.compile(r"grok(?!-2)"),
    "google": re.compile(r"gemini"),
}


def model_at(vendor: Provider, model_id: str) -> ModelInfo | None:
    """A cloud's list may defer to those of the makers whose models it resells."""
    makers = filter(None, map(vendor_with_id, vendor.fallback_model_providers or ()))
    models = [model for each in (vendor, *makers) for model in each.models]
    name = model_id.lower()
    with_dashes = re.sub(r"-(20\d\d)(\d\d)(\d\d)\b", r"-\1-\2-\3", name)
    found = (m for spelling in (name, with_dashes) for m in models if _is_same(m, spelling))
    return next(found, None)


def closed_model(model_id: str) -> tuple[Provider, ModelInfo] | None:
    """A model that only its maker can serve, with that maker. A gateway may prefix its name."""
    prefix, _, name = model_id.lower().rpartition("/")
    for maker_id, is_closed in _CLOSED_MODELS.items():
        maker = vendor_with_id(maker_id)
        if maker and prefix in ("", maker_id, "xai", "gemini", "models"):
            model = model_at(maker, name)
            if model and is_closed.match(model.id):
                return maker, model
    return None


def _is_same(model: ModelInfo, name: str) -> bool:
    if not model.is_match(name):
        return False
    stem = _SUFFIXES.sub("", _FINE_TUNE_NAME.sub(r"\1", name))
    return (name.startswith(model.id.lower()) and len(model.id) >= len(stem)) or any(
        _PREFIX.fullmatch(name[:start]) and end >= len(stem)
        for start, end in _matched_parts(model.match, name)
    )


def _matched_parts(clause: types.MatchLogic, name: str) -> Iterator[tuple[int, int]]:
    """Where each clause that matches `name` starts and ends in it."""
    if not clause.is_match(name):
        return
    match clause:
        case types.ClauseOr(members) | types.ClauseAnd(members):
            for member in members:
                yield from _matched_parts(member, name)
        case types.ClauseRegex(pattern):
            yield from (found.span() for found in re.finditer(pattern, name))
        case types.ClauseEquals():
            yield 0, len(name)
        case types.ClauseStartsWith(text) | types.ClauseEndsWith(text) | types.ClauseContains(text):
            start = name.rindex(text := text.lower().removeprefix("/"))
            yield start, start + len(text)
