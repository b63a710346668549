"""The fields that usage can be grouped by, and which events a report is about."""

import re
from collections.abc import Callable, Collection, Mapping, Sequence
from datetime import UTC, date, datetime, time
from functools import cache
from operator import itemgetter
from typing import Literal, get_args, get_origin

from pydantic_core import to_jsonable_python

from agent_events.exact import Model
from agent_events.models import ConfirmedUsageEvent
from agent_events.models.events import VERSIONS, AnyUsageEvent
from agent_events.runtime.marks import Outcome, outcome_of

_VARIANTS = [model for version in VERSIONS if version.kind == "usage" for model in version.classes]
_RENAMED = {old: new for model in _VARIANTS for old, new in model.__layout__.renamed.items()}
_CURRENT = ConfirmedUsageEvent.model_fields


def _spellings(name: str) -> list[str]:
    """All the names that a field has had. The current version's comes first."""
    latest = _RENAMED.get(name, name)
    names = [latest, *(old for old, new in _RENAMED.items() if new == latest)]
    return sorted(names, key=lambda each: each not in _CURRENT)


def _types_of(name: str) -> list[object]:
    owners = (model.model_fields for model in _VARIANTS)
    return [
        fields[each].annotation for fields in owners for each in _spellings(name) if each in fields
    ]


FIELD_TYPES = {
    _spellings(name)[0]: _types_of(name) for model in _VARIANTS for name in model.model_fields
}
"""The types of each field, in every variant and version that has it."""
PERIODS = {"day": "YYYY-MM-DD", "month": "YYYY-MM"}
GROUP_FIELDS = [
    *PERIODS,
    "outcome",
    *(
        spelling
        for name, types in FIELD_TYPES.items()
        if get_origin(types[0]) not in (Mapping, Sequence)
        for spelling in _spellings(name)
    ),
]


def value_of(event: AnyUsageEvent, name: str) -> object:
    if name in PERIODS:
        return event.observed_at.date().isoformat()[: len(PERIODS[name])]
    return outcome_of(event) if name == "outcome" else vars(event).get(_own_name(type(event), name))


@cache
def _own_name(model: type[Model], name: str) -> str:
    return next((each for each in _spellings(name) if each in model.model_fields), name)


@cache
def getter(
    model: type[Model], names: tuple[str, ...]
) -> Callable[[AnyUsageEvent], tuple[object, ...]]:
    """A function that gives the values of these fields, for the events of one class."""
    own = [_own_name(model, name) for name in names]
    if not own or not model.model_fields.keys() >= set(own) or {*PERIODS, "outcome"} & {*names}:
        return lambda event: tuple([value_of(event, name) for name in names])
    get = itemgetter(*own)  # this runs for every event, and is several times as fast
    if len(own) == 1:
        return lambda event: (get(event.__dict__),)
    return lambda event: get(event.__dict__)


def check_field(name: str) -> None:
    if name not in GROUP_FIELDS:
        raise ValueError(f"{name!r} is not a field; use one of {', '.join(GROUP_FIELDS)}")


class Selection:
    def __init__(
        self, since: date | None, until: date | None, where: Mapping[str, str | Collection[str]]
    ) -> None:
        self._since, self._until = _moment(since), _moment(until)
        if self._since and self._until and self._since >= self._until:
            raise ValueError("since must be before until, which is exclusive")
        self._where = {name: {v} if isinstance(v, str) else set(v) for name, v in where.items()}
        for name, texts in self._where.items():
            check_field(name)
            for text in texts:
                _check_value(name, text)
        self.is_partial = bool(since or until or where)

    def includes(self, event: AnyUsageEvent) -> bool:
        moment = event.observed_at
        if (self._since and moment < self._since) or (self._until and moment >= self._until):
            return False
        return all(_text(value_of(event, name)) in texts for name, texts in self._where.items())


def _moment(when: date | None) -> datetime | None:
    if isinstance(when, datetime):
        return when if when.tzinfo else when.replace(tzinfo=UTC)
    return datetime.combine(when, time(), UTC) if when else None


def _text(value: object) -> str:
    if value is None or isinstance(value, str):
        return value or ""
    return str(value).lower() if isinstance(value, bool) else str(to_jsonable_python(value))


def _check_value(name: str, text: str) -> None:
    """A value that no event can have is a mistake, not an empty report."""
    if name in PERIODS:
        try:
            is_day = re.fullmatch(re.sub("[YMD]", "[0-9]", PERIODS[name]), text)
            date.fromisoformat(f"{text}-01"[:10] if is_day else "")
        except ValueError:
            raise ValueError(f"{name} must be a date as {PERIODS[name]}, not {text!r}") from None
        return
    types = _types_of(name) or [Outcome]
    if all(get_origin(type_) is Literal for type_ in types):
        known = dict.fromkeys(_text(value) for type_ in types for value in get_args(type_))
        if text and text not in known:
            raise ValueError(f"{name} is never {text!r}; it is one of {', '.join(known)}")
