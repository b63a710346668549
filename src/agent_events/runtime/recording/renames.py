"""Lets the recorders follow a field that a later version of a schema renames.

The recorders and adapters know each field by the name that it had in the first version. The names
that a program gives are turned into those on the way in, and the models take either.
"""

from collections.abc import Mapping
from functools import cache
from typing import get_args

from agent_events.exact import Model


def with_first_names(model: type[Model], fields: Mapping[str, object]) -> dict[str, object]:
    first = _first_names(model)
    return {first.get(name, name): value for name, value in fields.items()}


def with_present_names_throughout(
    model: type[Model], fields: dict[str, object]
) -> dict[str, object]:
    """For keywords whose values are plain dicts of further keywords."""
    present = model.__layout__.with_present_names(fields)
    for name, field in model.__pydantic_fields__.items():
        inner, value = _model_in(field.annotation), present.get(name)
        if inner and isinstance(value, dict):
            present[name] = with_present_names_throughout(inner, value)
    return present


@cache
def _first_names(model: type[Model]) -> dict[str, str]:
    first: dict[str, str] = {}
    for earlier, name in model.__layout__.renamed.items():  # the oldest comes first
        first[earlier] = first.setdefault(name, earlier)
    return first


def _model_in(annotation: object) -> type[Model] | None:
    if isinstance(annotation, type) and issubclass(annotation, Model):
        return annotation
    return next(filter(None, map(_model_in, get_args(annotation))), None)
