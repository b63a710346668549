"""Which events a report is about."""

import re
from collections.abc import Collection, Mapping
from datetime import UTC, date, datetime, time
from typing import Literal, get_args, get_origin

from pydantic_core import to_jsonable_python

from agent_events.billing.fields import PERIODS, Fields, fields_of
from agent_events.runtime.marks import UNKNOWN_OUTCOMES
from agent_events.runtime.sdk import Sdk
from agent_events.runtime.shapes import UsageShape


class Selection:
    def __init__(
        self,
        sdk: Sdk,
        since: date | None,
        until: date | None,
        where: Mapping[str, str | Collection[str]],
    ) -> None:
        self.sdk = sdk
        self._since, self._until = _moment(since), _moment(until)
        if self._since and self._until and self._since >= self._until:
            raise ValueError("since must be before until, which is exclusive")
        self._where = {name: {v} if isinstance(v, str) else set(v) for name, v in where.items()}
        for name, texts in self._where.items():
            fields_of(sdk).check(name)
            for text in texts:
                _check_value(fields_of(sdk), name, text)
        self.is_partial = bool(since or until or where)
        self.fields = ["observed_at", *where] if self.is_partial else []
        """Those that `includes` reads."""

    def includes(self, event: UsageShape) -> bool:
        moment = event.observed_at
        if (self._since and moment < self._since) or (self._until and moment >= self._until):
            return False
        values = fields_of(self.sdk).getter(type(event), tuple(self._where))(event)
        return all(_text(v) in texts for v, texts in zip(values, self._where.values(), strict=True))


def _moment(when: date | None) -> datetime | None:
    if isinstance(when, datetime):
        return when if when.tzinfo else when.replace(tzinfo=UTC)
    return datetime.combine(when, time(), UTC) if when else None


def _text(value: object) -> str:
    if value is None or isinstance(value, str):
        return value or ""
    return str(value).lower() if isinstance(value, bool) else str(to_jsonable_python(value))


def _check_value(fields: Fields, name: str, text: str) -> None:
    """A value that no event can have is a mistake, not an empty report."""
    if name in PERIODS:
        try:
            is_day = re.fullmatch(re.sub("[YMD]", "[0-9]", PERIODS[name]), text)
            date.fromisoformat(f"{text}-01"[:10] if is_day else "")
        except ValueError:
            raise ValueError(f"{name} must be a date as {PERIODS[name]}, not {text!r}") from None
        return
    types = fields.types_of("usage_status" if name == "outcome" else name)
    if all(get_origin(type_) is Literal for type_ in types):
        known = dict.fromkeys(_text(value) for type_ in types for value in get_args(type_))
        if name == "outcome":
            known = dict.fromkeys(each for each in (*known, *UNKNOWN_OUTCOMES) if each != "unknown")
        if text and text not in known:
            raise ValueError(f"{name} is never {text!r}; it is one of {', '.join(known)}")
