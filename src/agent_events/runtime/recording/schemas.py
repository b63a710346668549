"""What recorders are told of a package's current schemas, and the checks of their keywords."""

from collections.abc import Mapping
from functools import cache
from typing import NamedTuple

from pydantic import TypeAdapter, ValidationError, with_config

from agent_events.exact.base import EXACT, Model
from agent_events.runtime.recording.renames import with_first_names


class UsageSchema(NamedTuple):
    """Two classes of events, and the `TypedDict` of the keywords that each builder takes."""

    confirmed: type[Model]
    unknown: type[Model]
    recorder_keywords: type
    model_keywords: type
    context_keywords: type
    """The fields that can hold for many calls."""
    unknown_keywords: type

    def checked(self, keywords: type, fields: Mapping[str, object]) -> dict[str, object]:
        return _checked(self.confirmed, keywords, fields)

    def accepts(self, name: str, value: object) -> bool:
        """Whether any event may have this value in this field, as the counts may not."""
        try:
            self.checked(self.unknown_keywords, {name: value})
        except ValidationError:
            return False
        return True

    def can_share(self, name: str) -> bool:
        """Whether this is a field that can hold for many calls."""
        return name in self.context_keywords.__annotations__

    def shareable(self, fields: Mapping[str, object]) -> dict[str, object]:
        names = self.context_keywords.__annotations__
        return {name: value for name, value in fields.items() if name in names}

    def required_fields(self) -> list[str]:
        """Those that can hold for many calls, and have no default."""
        required = {
            name: None
            for model in (self.confirmed, self.unknown)
            for name, field in model.__pydantic_fields__.items()
            if field.is_required() and self.can_share(name)
        }
        return list(with_first_names(self.confirmed, required))


class AgentSchema(NamedTuple):
    event: type[Model]
    data: type[Model]
    """The class of an event's payload."""
    recorder_keywords: type

    def checked(self, fields: Mapping[str, object]) -> dict[str, object]:
        return _checked(self.event, self.recorder_keywords, fields)


def _checked(model: type[Model], keywords: type, fields: Mapping[str, object]) -> dict[str, object]:
    """Return copies of `fields` that satisfy the TypedDict `keywords`, as `model` would."""
    validate, present = _adapter(keywords).validate_python, model.__layout__.with_present_names
    checked = validate(present(fields), by_name=True, by_alias=False, extra="forbid")
    return with_first_names(model, checked)


@cache
def _adapter(keywords: type) -> TypeAdapter[dict[str, object]]:
    return TypeAdapter(with_config(EXACT)(keywords))
