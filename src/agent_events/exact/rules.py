"""Markers for the parts of a schema that a type cannot express."""

import json
import re
from collections.abc import Iterable, Mapping
from contextlib import suppress
from functools import cached_property, partial
from importlib.util import find_spec
from typing import TYPE_CHECKING

from pydantic import BaseModel, GetCoreSchemaHandler, GetJsonSchemaHandler
from pydantic.json_schema import JsonSchemaValue
from pydantic_core import CoreSchema, PydanticCustomError, core_schema, to_jsonable_python

if TYPE_CHECKING:
    import jsonschema_rs

RULE_ERROR = "schema_rule"
_LONGEST_DETAIL = 200
_MOST_BACKTRACKS = 50_000_000
_ABOUT_KEYS = {
    "type",
    "required",
    "minProperties",
    "maxProperties",
    "dependentRequired",
    "propertyNames",
}
_IN_PLACE = {"allOf", "anyOf", "oneOf", "not", "if", "then", "else"}
_WORD = "[A-Za-z0-9_]"
WORD_BOUNDARIES = {
    f"(?:(?<={_WORD})(?!{_WORD})|(?<!{_WORD})(?={_WORD}))": r"(?-u:\b)",
    f"(?:(?<={_WORD})(?={_WORD})|(?<!{_WORD})(?!{_WORD}))": r"(?-u:\B)",
}
"""ECMA-262's `\\b` and `\\B`, which know only ASCII: by look-around, and in Rust's own syntax."""


class Rule:
    """A piece of JSON Schema (2020-12) that a value must satisfy as written, with its message.

    It marks a type, or stands in a model's `__rules__`. `subject` is the key to blame, and
    `definitions` are the `$defs` that `schema` refers to. Needs the extra `rules`.
    """

    def __init__(
        self,
        requirement: str,
        schema: JsonSchemaValue,
        *,
        subject: str = "",
        definitions: Mapping[str, object] | None = None,
    ) -> None:
        if find_spec("jsonschema_rs") is None:
            raise ModuleNotFoundError(
                "these models need the extra `rules`: install agent-events[rules]",
                name="jsonschema_rs",
            )
        self.requirement, self.schema, self.subject = requirement, schema, subject
        self.is_self_contained = definitions is None
        self.reads_only_keys = _reads_only_keys(schema)
        """Whether it looks at which keys an object has, and at none of their values."""
        self._definitions = definitions or {}

    @cached_property
    def _validator(self) -> "jsonschema_rs.Validator":
        import jsonschema_rs

        schema = {**self.schema, "$defs": self._definitions}
        compiled = partial(
            jsonschema_rs.Draft202012Validator,
            validate_formats=True,
            offline=True,
            mask="the value",
        )
        if (linear := _with_plain_boundaries(schema)) != schema:
            with suppress(ValueError):  # another pattern needs the engine that backtracks
                return compiled(linear, pattern_options=jsonschema_rs.RegexOptions())
        limit = jsonschema_rs.FancyRegexOptions(backtrack_limit=_MOST_BACKTRACKS)
        return compiled(schema, pattern_options=limit)

    @cached_property
    def _may_give_up(self) -> bool:
        """Only look-around and back-references need the engine that backtracks."""
        text = json.dumps([self.schema, self._definitions])
        return bool(re.search(r"\(\?<?[=!]|\\[1-9k]", text))

    def enforce(self, document: object) -> None:
        if self._validator.is_valid(document):
            return
        message = f"{self.subject or 'Input'} {self.requirement}"
        if self._may_give_up and _has_given_up(self._validator.iter_errors(document)):
            cause = "a pattern reached its engine's limit on backtracking, so it may be valid"
            message = f"{self.subject or 'Input'} could not be checked: {cause}"
            raise PydanticCustomError(RULE_ERROR, message, {"subject": self.subject})
        if not self.is_self_contained:  # too large for one sentence to say what went wrong
            error = next(self._validator.iter_errors(document))
            place = "".join(f"/{step}" for step in error.instance_path)
            detail = f"at {place}, {error.message}" if place else error.message
            message += f": {detail[:_LONGEST_DETAIL]}"
        raise PydanticCustomError(RULE_ERROR, message, {"subject": self.subject})

    def _validate(self, value: object) -> object:
        self.enforce(_as_written(value))
        return value

    def __get_pydantic_core_schema__(
        self, source: object, handler: GetCoreSchemaHandler
    ) -> CoreSchema:
        return core_schema.no_info_after_validator_function(self._validate, handler(source))

    def __get_pydantic_json_schema__(
        self, schema: CoreSchema, handler: GetJsonSchemaHandler
    ) -> JsonSchemaValue:
        described = handler(schema)
        if not self.is_self_contained:  # Pydantic could not follow its references
            return described
        if described.keys() & {"$ref", *self.schema}:
            return {"allOf": [described, self.schema]}
        return described | self.schema


def _has_given_up(errors: "Iterable[jsonschema_rs.ValidationError]") -> bool:
    return any(
        "BacktrackLimit" in type(error.kind).__name__
        or any(map(_has_given_up, getattr(error.kind, "context", ())))
        for error in errors
    )


def _reads_only_keys(schema: object) -> bool:
    if isinstance(schema, list):
        return all(map(_reads_only_keys, schema))
    return not isinstance(schema, dict) or all(
        keyword in _ABOUT_KEYS or (keyword in _IN_PLACE and _reads_only_keys(value))
        for keyword, value in schema.items()
    )


def _with_plain_boundaries(schema: JsonSchemaValue) -> JsonSchemaValue:
    """Look-around backtracks, and gives up on a long string. The linear engine needs none here."""
    text = json.dumps(schema)
    for by_look_around, plain in WORD_BOUNDARIES.items():
        text = text.replace(by_look_around, json.dumps(plain)[1:-1])
    respelt: JsonSchemaValue = json.loads(text)
    return respelt


def _as_written(value: object) -> object:
    # Before Pydantic 2.14, `to_jsonable_python` fails on a model that was built only inside another.
    if isinstance(value, BaseModel):
        return value.model_dump(mode="json")
    if isinstance(value, dict):
        return {key: _as_written(member) for key, member in value.items()}
    if isinstance(value, (list, tuple)):
        return [_as_written(member) for member in value]
    return to_jsonable_python(value)


class Explain:
    """Replaces the error of a field whose type was narrowed by a rule."""

    def __init__(self, message: str) -> None:
        self.message = message

    if not TYPE_CHECKING:  # pyrefly would take the field to accept anything

        def __get_pydantic_core_schema__(
            self, source: object, handler: GetCoreSchemaHandler
        ) -> CoreSchema:
            return core_schema.custom_error_schema(
                handler(source), "variant_rule", custom_error_message=self.message
            )
