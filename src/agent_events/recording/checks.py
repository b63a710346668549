"""Validates some fields of an event before the event exists."""

from collections.abc import Callable, Mapping
from functools import cache, partial

from pydantic import ConfigDict, TypeAdapter, ValidationError, with_config

from agent_events.models.base import EXACT


@cache
def keyword_validator(keywords: type) -> Callable[[Mapping[str, object]], dict[str, object]]:
    """`keywords` is a TypedDict. Values are judged as a model's constructor judges them."""
    adapter: TypeAdapter[object] = TypeAdapter(
        with_config(EXACT | ConfigDict(extra="forbid"))(keywords)
    )
    return partial(adapter.validator.validate_python, by_name=True, by_alias=False, extra="forbid")


def check_keywords(keywords: type, fields: Mapping[str, object]) -> dict[str, object]:
    """Return validated copies of `fields`, or raise `ValidationError`."""
    return keyword_validator(keywords)(fields)


def is_acceptable(keywords: type, name: str, value: object) -> bool:
    try:
        check_keywords(keywords, {name: value})
    except ValidationError:
        return False
    return True
