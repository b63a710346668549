"""Masks the texts in the payload blocks that a program passes to a recorder."""

from collections.abc import Mapping
from functools import cache
from typing import Literal, TypeVar, get_args, get_origin

from agent_events.exact import Model
from agent_events.runtime.recording.capture import capture, is_plain_label
from agent_events.runtime.recording.masking import Masking

_Model = TypeVar("_Model", bound=Model)

# These fields name things, and traces are drawn by them, so the user's `redact` leaves them alone.
_LABELS = ("_id", "_name", "_type", "status")


def masked_fields(fields: Mapping[str, object], masking: Masking) -> dict[str, object]:
    """The fields of a block by their Python names, without those that are None."""
    masked: dict[str, object] = {}
    for name, value in fields.items():
        if type(value) is str and name.endswith(_LABELS) and is_plain_label(value):
            masked[name] = value
        elif isinstance(value, str) and masking.is_secret(
            name, value
        ):  # a field of your own schema
            masked[name] = masking.of_secret(value)
        elif value is not None:
            masked[name] = _masked(value, masking.of_labels if name.endswith(_LABELS) else masking)
    return masked


def _masked(value: object, masking: Masking) -> object:
    if isinstance(value, str):
        return masking.of_text(value)
    if isinstance(value, Model):
        return masked_model(value, masking)
    if isinstance(value, Mapping):
        return capture(value, masking, is_limited=False)
    return [_masked(item, masking) for item in value] if isinstance(value, (list, tuple)) else value


def masked_model(model: _Model, masking: Masking) -> _Model:
    values = {name: getattr(model, name) for name in _free_fields(model.__class__)}
    masked = masked_fields(values | {"model_extra": model.model_extra or None}, masking)
    is_changed = any(value != getattr(model, name) for name, value in masked.items())
    return model.model_copy(update=masked) if is_changed else model


@cache
def _free_fields(model: type[Model]) -> list[str]:
    """Those that can hold any text. One of a fixed list of values is no secret."""
    return [
        name
        for name, field in model.__pydantic_fields__.items()
        if not _is_listed(field.annotation)
    ]


def _is_listed(annotation: object) -> bool:
    return get_origin(annotation) is Literal or any(map(_is_listed, get_args(annotation)))
