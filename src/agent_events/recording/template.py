"""The one shortcut in building events: values that many events share are validated once."""

from collections.abc import Mapping
from functools import cache
from typing import Any, Generic, TypeVar

from pydantic import BaseModel, ValidationError
from typing_extensions import TypedDict

from agent_events.models.base import Model
from agent_events.recording.checks import keyword_validator

_Event = TypeVar("_Event", bound=Model)

_set_values, _set_given, _set_extra, _set_private = (
    vars(BaseModel)[slot].__set__
    for slot in (
        "__dict__",
        "__pydantic_fields_set__",
        "__pydantic_extra__",
        "__pydantic_private__",
    )
)


class EventTemplate(Generic[_Event]):
    """`build(fields)` gives what `model(**(shared | fields))` gives, only sooner."""

    def __init__(self, model: type[_Event], shared: Mapping[str, object]) -> None:
        self._model, self._shared = model, shared
        self._validate = keyword_validator(_any_fields_of(model))
        self._all_names = set(model.model_fields)
        self._values: dict[str, object] | None = None
        if model.__layout__.is_verbatim and not model.__rules__:  # so each field stands alone
            try:
                checked = self._validate({**model.__layout__.defaults, **shared})
            except ValidationError:
                return
            self._values = dict.fromkeys(model.model_fields) | checked
            self._needed = frozenset(self._all_names - checked.keys())

    def build(self, fields: Mapping[str, object]) -> _Event:
        if self._values is not None and fields.keys() >= self._needed:
            try:
                values = self._values | self._validate(fields)
            except ValidationError:
                pass  # the constructor words the error
            else:
                event = object.__new__(self._model)
                _set_values(event, values)
                _set_given(event, self._all_names)
                _set_extra(event, None)
                _set_private(event, None)
                return event
        return self._model(**{**self._shared, **fields})


@cache
def _any_fields_of(model: type[Model]) -> type:
    annotations = {name: field.rebuild_annotation() for name, field in model.model_fields.items()}
    make_typed_dict: Any = TypedDict
    keywords: type = make_typed_dict(model.__name__, annotations, total=False)
    return keywords
