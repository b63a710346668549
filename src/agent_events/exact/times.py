"""RFC 3339 dates and date-times, and none of the other spellings that Pydantic would take."""

import re
import sys
from collections.abc import Iterator
from contextlib import suppress
from datetime import UTC, date, datetime, timedelta, timezone
from typing import Annotated, Literal, TypeAlias

from pydantic import AwareDatetime
from pydantic_core import PydanticCustomError, core_schema

from agent_events.exact.scalars import ANY_OUTPUT, Scalar, first_match

_DATE = r"[0-9]{4}-[0-9]{2}-[0-9]{2}"
_LOCAL_TIME = rf"{_DATE}[Tt](?:[01][0-9]|2[0-3]):[0-5][0-9]:(?:[0-5][0-9]|60)(?:\.[0-9]+)?"
_ANY_ZONE = r"(?:[Zz]|[+-](?:[01][0-9]|2[0-3]):[0-5][0-9])"


class Timestamp(Scalar):
    """An RFC 3339 date-time, held as an aware `datetime` with a fixed offset."""

    def __init__(self, zone: Literal["any", "utc"]) -> None:
        self._utc_only = zone == "utc"
        self._pattern = f"{_LOCAL_TIME}{'Z' if self._utc_only else _ANY_ZONE}"
        self._expected = "an RFC 3339 date-time " + (
            "ending in Z" if self._utc_only else "with a zone"
        )
        self.json_schema = {"type": "string", "format": "date-time"}
        if self._utc_only:
            self.json_schema["pattern"] = "Z$"

        # The usual text is read without running any Python; `read` takes the rest.
        usual_text = core_schema.no_info_after_validator_function(
            datetime.fromisoformat, core_schema.str_schema(pattern=f"^{self._pattern}$")
        )
        anything = core_schema.no_info_plain_validator_function(self.read)
        expected = f"{self._expected}, from year 0001 and not a leap second"
        self.core = core_schema.json_or_python_schema(
            json_schema=first_match([usual_text, anything], "date_time", expected),
            python_schema=anything,
            serialization=ANY_OUTPUT,
        )

    def read(self, value: object) -> datetime:
        if type(value) is datetime and value.tzinfo is UTC:
            return value
        try:
            if isinstance(value, str) and re.fullmatch(self._pattern, value):
                return datetime.fromisoformat(value.upper())
            if isinstance(value, datetime) and (offset := value.utcoffset()) is not None:
                return self._with_fixed_offset(value, offset)
        except (ValueError, OverflowError) as error:
            expected = f"a date-time that Python can hold ({error})"
        else:
            expected = "an aware datetime" if isinstance(value, datetime) else self._expected
        raise PydanticCustomError("date_time", "Input should be {expected}", {"expected": expected})

    def _with_fixed_offset(self, moment: datetime, offset: timedelta) -> datetime:
        # orjson writes no subclass of datetime, and RFC 3339 has no seconds in an offset.
        plain = datetime.combine(moment.date(), moment.time(), timezone(offset))
        return plain.astimezone(UTC) if self._utc_only or offset % timedelta(minutes=1) else plain


class _CalendarDate(Scalar):
    def __init__(self) -> None:
        self.json_schema = {"type": "string", "format": "date"}
        self.core = core_schema.no_info_plain_validator_function(
            self.read, serialization=ANY_OUTPUT
        )

    def read(self, value: object) -> date:
        if type(value) is date:
            return value
        if isinstance(value, str) and re.fullmatch(_DATE, value):
            with suppress(ValueError):
                return date.fromisoformat(value)
        raise PydanticCustomError("date", "Input should be an RFC 3339 date, from year 0001")


class _AwareExamples:
    """Tells hypothesis, which cannot build an `AwareDatetime`, how to make one."""

    __is_annotated_types_grouped_metadata__ = True

    def __iter__(self) -> Iterator[object]:
        if strategies := sys.modules.get("hypothesis.strategies"):
            yield strategies.datetimes(timezones=strategies.just(UTC))


# To type checkers, an `AwareDatetime` is a `datetime`. polyfactory gives a zone only to the first.
Date: TypeAlias = Annotated[date, _CalendarDate()]
DateTime: TypeAlias = Annotated[AwareDatetime, _AwareExamples(), Timestamp("any")]
UtcDateTime: TypeAlias = Annotated[AwareDatetime, _AwareExamples(), Timestamp("utc")]
