"""Validates the keywords of a builder, before any event exists."""

from collections.abc import Mapping
from functools import cache

from pydantic import TypeAdapter, ValidationError, with_config

from agent_events.exact.base import EXACT


def check_keywords(keywords: type, fields: Mapping[str, object]) -> dict[str, object]:
    """Return copies of `fields` that satisfy the TypedDict `keywords`, as a constructor would."""
    return _adapter(keywords).validate_python(fields, by_name=True, by_alias=False, extra="forbid")


def is_acceptable(keywords: type, name: str, value: object) -> bool:
    try:
        check_keywords(keywords, {name: value})
    except ValidationError:
        return False
    return True


@cache
def _adapter(keywords: type) -> TypeAdapter[dict[str, object]]:
    return TypeAdapter(with_config(EXACT)(keywords))
