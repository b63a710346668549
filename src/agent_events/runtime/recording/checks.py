"""Validates the keywords of a builder, before any event exists."""

from collections.abc import Mapping
from functools import cache

from pydantic import TypeAdapter, ValidationError, with_config

from agent_events.exact.base import EXACT, Model
from agent_events.models import ConfirmedUsageEvent
from agent_events.runtime.recording.renames import with_first_names


def check_keywords(
    keywords: type, fields: Mapping[str, object], model: type[Model] = ConfirmedUsageEvent
) -> dict[str, object]:
    """Return copies of `fields` that satisfy the TypedDict `keywords`, as `model` would."""
    validate, present = _adapter(keywords).validate_python, model.__layout__.with_present_names
    checked = validate(present(fields), by_name=True, by_alias=False, extra="forbid")
    return with_first_names(model, checked)


def is_acceptable(keywords: type, name: str, value: object) -> bool:
    try:
        check_keywords(keywords, {name: value})
    except ValidationError:
        return False
    return True


@cache
def _adapter(keywords: type) -> TypeAdapter[dict[str, object]]:
    return TypeAdapter(with_config(EXACT)(keywords))
