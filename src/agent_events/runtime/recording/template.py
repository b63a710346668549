"""The one shortcut in building events: values that many events share are validated once."""

from collections.abc import Callable, Mapping
from functools import lru_cache
from typing import Any, Generic, Self, TypeVar

from pydantic import TypeAdapter, ValidationError, with_config
from typing_extensions import TypedDict

from agent_events.exact.base import EXACT, Model, is_open
from agent_events.exact.containers import EMPTY_MAP
from agent_events.exact.slots import set_extra, set_given, set_private, set_values

_Event = TypeVar("_Event", bound=Model)
_Validate = Callable[[Mapping[str, object]], dict[str, object]]
_Names = tuple[tuple[str, ...], int]
_Plan = tuple[_Validate, set[str]]


class EventTemplate(Generic[_Event]):
    """`build(fields)` gives what `model(**(shared | fields))` gives, only sooner."""

    def __init__(self, model: type[_Event], shared: Mapping[str, object]) -> None:
        self._model, self._shared = model, shared
        self._values: dict[str, object] = {}
        self._plans: dict[_Names, _Plan] = {}

    def __reduce__(self) -> tuple[type[Self], tuple[type[_Event], Mapping[str, object]]]:
        return type(self), (self._model, self._shared)  # without its validators

    def build(self, fields: Mapping[str, object], made: Mapping[str, object] = EMPTY_MAP) -> _Event:
        """`made` are the same further fields each time, which are valid if they are the first time."""
        names = tuple(fields), len(made)
        try:
            if plan := self._plans.get(names) or self._prepare(names, fields, made):
                validate, given = plan
                values = self._values | validate(fields)
                values |= made
                event = object.__new__(self._model)
                set_values(event, values)
                set_given(event, given)
                set_extra(event, None)
                set_private(event, None)
                return event
        except ValidationError:
            pass  # the constructor has the last word, and words the error
        return self._model(**{**self._shared, **fields, **made})

    def _prepare(
        self, names: _Names, fields: Mapping[str, object], made: Mapping[str, object]
    ) -> _Plan | None:
        """A validator for just these fields, if with the shared values they make an event."""
        layout = self._model.__layout__
        shared = {**layout.defaults, **self._shared}
        given = {*shared, *fields, *made}
        optional = layout.omitted_when_none | layout.written_when_given.keys()
        if not _fields_stand_alone(self._model) or given | optional != set(layout.wire_names):
            return None
        if _validator(self._model, frozenset(made))(dict(made)) != made:
            return None
        if not self._values:
            checked = _validator(self._model, frozenset(shared))(shared)
            self._values = dict.fromkeys(layout.wire_names) | checked
        self._plans[names] = _validator(self._model, frozenset(fields)), given
        return self._plans[names]


@lru_cache(maxsize=256)
def _validator(model: type[Model], names: frozenset[str]) -> _Validate:
    annotations = {name: model.__pydantic_fields__[name].rebuild_annotation() for name in names}
    make_typed_dict: Any = TypedDict
    keywords = with_config(EXACT)(make_typed_dict(model.__name__, annotations))
    return TypeAdapter(keywords).validator.validate_python


def _fields_stand_alone(model: type[Model]) -> bool:
    """Whether validating each field is all that the constructor would do."""
    return not is_open(model) and not model.__rules__ and model.__layout__.is_flat
