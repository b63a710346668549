"""Markers for the parts of a schema that a type cannot express."""

from pydantic import GetCoreSchemaHandler, GetJsonSchemaHandler
from pydantic.json_schema import JsonSchemaValue
from pydantic_core import CoreSchema, PydanticCustomError, core_schema, to_jsonable_python

from agent_events.models.matching import holds

RULE_ERROR = "schema_rule"


class Rule:
    """A piece of JSON Schema that a value must satisfy as written, with its message.

    It marks a type, or stands in a model's `__rules__`. `subject` is the key to blame.
    """

    def __init__(self, requirement: str, schema: JsonSchemaValue, *, subject: str = "") -> None:
        self.requirement, self.schema, self.subject = requirement, schema, subject

    def enforce(self, document: object) -> None:
        if not holds(self.schema, document):
            message = f"{self.subject or 'Input'} {self.requirement}"
            raise PydanticCustomError(RULE_ERROR, message, {"subject": self.subject})

    def _validate(self, value: object) -> object:
        self.enforce(to_jsonable_python(value))
        return value

    def __get_pydantic_core_schema__(
        self, source: object, handler: GetCoreSchemaHandler
    ) -> CoreSchema:
        return core_schema.no_info_after_validator_function(self._validate, handler(source))

    def __get_pydantic_json_schema__(
        self, schema: CoreSchema, handler: GetJsonSchemaHandler
    ) -> JsonSchemaValue:
        described = handler(schema)
        if described.keys() & self.schema.keys():
            return {"allOf": [described, self.schema]}
        return described | self.schema


class Explain:
    """Replaces the error of a field whose type was narrowed by a rule."""

    def __init__(self, message: str) -> None:
        self.message = message

    def __get_pydantic_core_schema__(
        self, source: object, handler: GetCoreSchemaHandler
    ) -> CoreSchema:
        return core_schema.custom_error_schema(
            handler(source), "variant_rule", custom_error_message=self.message
        )
