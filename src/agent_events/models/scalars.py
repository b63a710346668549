"""JSON's numbers, constants and date-times, as JSON Schema defines them and Pydantic does not."""

import re
from copy import copy
from datetime import UTC, datetime, timedelta, timezone
from typing import Annotated, Literal, TypeAlias, get_args

from pydantic import GetCoreSchemaHandler, GetJsonSchemaHandler
from pydantic.json_schema import JsonSchemaValue
from pydantic_core import CoreSchema, PydanticCustomError, core_schema

_ANY_OUTPUT = core_schema.simple_ser_schema("any")
_LOCAL_TIME = (
    r"[0-9]{4}-[0-9]{2}-[0-9]{2}[Tt](?:[01][0-9]|2[0-3]):[0-5][0-9]:(?:[0-5][0-9]|60)(?:\.[0-9]+)?"
)
_ANY_ZONE = r"(?:[Zz]|[+-](?:[01][0-9]|2[0-3]):[0-5][0-9])"


class Scalar:
    """A marker that replaces Pydantic's validation of a type, and its JSON Schema."""

    core: CoreSchema
    json_schema: JsonSchemaValue

    def __get_pydantic_core_schema__(
        self, source: object, handler: GetCoreSchemaHandler
    ) -> CoreSchema:
        return copy(self.core)

    def __get_pydantic_json_schema__(
        self, schema: CoreSchema, handler: GetJsonSchemaHandler
    ) -> JsonSchemaValue:
        return self.json_schema.copy()


def first_match(choices: list[CoreSchema], error_type: str, expected: str) -> CoreSchema:
    """Try `choices` in order, and report one error instead of one for each."""
    return core_schema.union_schema(
        list(choices),
        mode="left_to_right",
        auto_collapse=False,
        custom_error_type=error_type,
        custom_error_message=f"Input should be {expected}",
        serialization=_ANY_OUTPUT,
    )


class WholeNumber(Scalar):
    """A JSON Schema integer: 1.0 is one; true and "1" are not."""

    def __init__(self, *, minimum: int | None = None, maximum: int | None = None) -> None:
        bounds = {"minimum": minimum, "maximum": maximum}
        self.json_schema = {"type": "integer"} | {k: v for k, v in bounds.items() if v is not None}
        expected = "an integer"
        if minimum is not None:
            expected += (
                f" of at least {minimum}" if maximum is None else f" from {minimum} to {maximum}"
            )
        elif maximum is not None:
            expected += f" of at most {maximum}"

        exact = core_schema.int_schema(strict=True, ge=minimum, le=maximum)
        converted = core_schema.no_info_before_validator_function(_whole_float_to_int, exact)
        self.core = first_match([exact, converted], "integer", expected)


class FiniteNumber(Scalar):
    """A JSON number. An integer stays an int, since a float would round a large one."""

    def __init__(self) -> None:
        self.json_schema = {"type": "number"}
        whole = core_schema.int_schema(strict=True)
        finite = core_schema.float_schema(strict=True, allow_inf_nan=False)
        self.core = first_match([whole, finite], "number", "a finite number")


class ExactLiteral:
    """Makes a `Literal` of integers or booleans compare as JSON does: 1 is 1.0, but not true."""

    def __get_pydantic_core_schema__(
        self, source: object, handler: GetCoreSchemaHandler
    ) -> CoreSchema:
        values = get_args(source)
        choices = [_only(value) for value in values]
        choices += [
            core_schema.no_info_before_validator_function(_whole_float_to_int, _only(value))
            for value in values
        ]
        schema = first_match(choices, "literal", " or ".join(map(repr, values)))
        described = {"const": values[0]} if len(values) == 1 else {"enum": list(values)}
        schema["metadata"] = {"pydantic_js_functions": [lambda *_: described.copy()]}  # type: ignore[index]
        return schema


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
            serialization=_ANY_OUTPUT,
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


def _whole_float_to_int(value: object) -> object:
    return int(value) if isinstance(value, float) and value.is_integer() else value


def _only(value: str | int) -> CoreSchema:
    if isinstance(value, str):
        return core_schema.literal_schema([value])
    if isinstance(value, bool):
        only_bool = core_schema.bool_schema(strict=True)
        return core_schema.chain_schema([only_bool, core_schema.literal_schema([value])])
    return core_schema.int_schema(strict=True, ge=value, le=value)


Integer: TypeAlias = Annotated[int, WholeNumber()]
Number: TypeAlias = Annotated[float, FiniteNumber()]
DateTime: TypeAlias = Annotated[datetime, Timestamp("any")]
UtcDateTime: TypeAlias = Annotated[datetime, Timestamp("utc")]
