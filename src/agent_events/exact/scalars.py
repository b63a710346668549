"""JSON's numbers and constants, as JSON Schema defines them and Pydantic does not."""

import math
from collections.abc import Callable, Iterator
from copy import copy
from typing import Annotated, TypeAlias, get_args
from uuid import UUID

import annotated_types
from pydantic import GetCoreSchemaHandler, GetJsonSchemaHandler
from pydantic.json_schema import JsonSchemaValue
from pydantic_core import CoreSchema, PydanticCustomError, core_schema

ANY_OUTPUT = core_schema.simple_ser_schema("any")
_CONSTRAINTS: dict[str, Callable[[float], object]] = {
    "ge": annotated_types.Ge,
    "gt": annotated_types.Gt,
    "le": annotated_types.Le,
    "lt": annotated_types.Lt,
    "multiple_of": annotated_types.MultipleOf,
}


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


class Bounded(Scalar):
    """A number's marker, which also shows its bounds to libraries that make up test data.

    polyfactory reads the attributes `ge`, `gt`, `le`, `lt` and `multiple_of`. hypothesis reads what
    the marker yields. So does Pydantic, for which the last one replaces the others.
    """

    __is_annotated_types_grouped_metadata__ = True

    def _show(self, **bounds: float | None) -> None:
        self._bounds = {name: bound for name, bound in bounds.items() if bound is not None}
        vars(self).update(self._bounds)

    def __iter__(self) -> Iterator[object]:
        yield from (_CONSTRAINTS[name](bound) for name, bound in self._bounds.items())
        validation = Scalar()
        validation.core, validation.json_schema = self.core, self.json_schema
        yield validation


def first_match(choices: list[CoreSchema], error_type: str, expected: str) -> CoreSchema:
    """Try `choices` in order, and report one error instead of one for each."""
    return core_schema.union_schema(
        list(choices),
        mode="left_to_right",
        auto_collapse=False,
        custom_error_type=error_type,
        custom_error_message=f"Input should be {expected}",
        serialization=ANY_OUTPUT,
    )


class WholeNumber(Bounded):
    """A JSON Schema integer: 1.0 is one; true and "1" are not."""

    def __init__(
        self,
        *,
        minimum: int | None = None,
        maximum: int | None = None,
        multiple_of: int | None = None,
    ) -> None:
        limits = {"minimum": minimum, "maximum": maximum, "multipleOf": multiple_of}
        self.json_schema = {"type": "integer"} | {k: v for k, v in limits.items() if v is not None}
        self._show(ge=minimum, le=maximum, multiple_of=multiple_of)
        expected = "an integer"
        if minimum is not None:
            expected += (
                f" of at least {minimum}" if maximum is None else f" from {minimum} to {maximum}"
            )
        elif maximum is not None:
            expected += f" of at most {maximum}"
        if multiple_of:
            expected += f" that is a multiple of {multiple_of}"

        exact = core_schema.int_schema(strict=True, ge=minimum, le=maximum, multiple_of=multiple_of)
        converted = core_schema.no_info_before_validator_function(_whole_float_to_int, exact)
        self.core = first_match([exact, converted], "integer", expected)


class FiniteNumber(Bounded):
    """A JSON number. An integer stays an int, since a float would round a large one.

    Limits are compared as floats, so each must be within 2**53 of zero.
    """

    def __init__(
        self,
        *,
        minimum: float | None = None,
        above: float | None = None,
        maximum: float | None = None,
        below: float | None = None,
    ) -> None:
        limits = {
            ("minimum", "at least"): minimum,
            ("exclusiveMinimum", "greater than"): above,
            ("maximum", "at most"): maximum,
            ("exclusiveMaximum", "less than"): below,
        }
        given = {names: limit for names, limit in limits.items() if limit is not None}
        self.json_schema = {"type": "number"} | {key: limit for (key, _), limit in given.items()}
        self._show(ge=minimum, gt=above, le=maximum, lt=below)
        whole = core_schema.int_schema(strict=True)
        finite = core_schema.float_schema(strict=True, allow_inf_nan=False)
        self.core = first_match([whole, finite], "number", "a finite number")
        if given:
            whole_within = core_schema.int_schema(
                strict=True,
                ge=None if minimum is None else math.ceil(minimum),
                gt=None if above is None else math.floor(above),
                le=None if maximum is None else math.floor(maximum),
                lt=None if below is None else math.ceil(below),
            )
            within = core_schema.float_schema(ge=minimum, gt=above, le=maximum, lt=below)
            expected = " and ".join(f"{words} {limit}" for (_, words), limit in given.items())
            in_range = first_match([whole_within, within], "number_range", expected)
            self.core = core_schema.chain_schema([self.core, in_range])


class NotFloat:
    """Draft 4's integers: there, 1.0 is not one."""

    def __get_pydantic_core_schema__(
        self, source: object, handler: GetCoreSchemaHandler
    ) -> CoreSchema:
        return core_schema.no_info_before_validator_function(_refuse_float, handler(source))


class OrUuid:
    """Lets a program give a `uuid.UUID` for a string. The field holds its text."""

    def __get_pydantic_core_schema__(
        self, source: object, handler: GetCoreSchemaHandler
    ) -> CoreSchema:
        return core_schema.no_info_before_validator_function(_uuid_to_text, handler(source))


class NoneOf:
    """Marks a string that may be anything but these, as the tag of the variant for all others."""

    def __init__(self, *values: str) -> None:
        self._values = values

    def __get_pydantic_core_schema__(
        self, source: object, handler: GetCoreSchemaHandler
    ) -> CoreSchema:
        return core_schema.no_info_after_validator_function(self._check, handler(source))

    def __get_pydantic_json_schema__(
        self, schema: CoreSchema, handler: GetJsonSchemaHandler
    ) -> JsonSchemaValue:
        return handler(schema) | {"not": {"enum": list(self._values)}}

    def _check(self, value: str) -> str:
        if value in self._values:
            raise PydanticCustomError(
                "none_of", "Input should not be {value}", {"value": repr(value)}
            )
        return value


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


def _whole_float_to_int(value: object) -> object:
    return int(value) if isinstance(value, float) and value.is_integer() else value


def _uuid_to_text(value: object) -> object:
    return str(value) if isinstance(value, UUID) else value


def _refuse_float(value: object) -> object:
    if isinstance(value, float):
        raise PydanticCustomError("integer", "Input should be written without a fraction")
    return value


def _only(value: str | int) -> CoreSchema:
    if isinstance(value, str):
        return core_schema.literal_schema([value])
    if isinstance(value, bool):
        only_bool = core_schema.bool_schema(strict=True)
        return core_schema.chain_schema([only_bool, core_schema.literal_schema([value])])
    return core_schema.int_schema(strict=True, ge=value, le=value)


Integer: TypeAlias = Annotated[int, WholeNumber()]
Number: TypeAlias = Annotated[float, FiniteNumber()]
