"""Markers that tie a field to its JSON key, and the table that a model keeps of them."""

from collections.abc import Mapping

from pydantic import GetCoreSchemaHandler
from pydantic.fields import FieldInfo
from pydantic_core import CoreSchema


class Key:
    """A required key, spelt `wire_name` in JSON."""

    def __init__(self, wire_name: str) -> None:
        self.wire_name = wire_name


class OptionalKey(Key):
    """A key that may be absent, which reads as None. JSON null is refused unless `nullable`."""

    def __init__(self, wire_name: str, *, nullable: bool = False) -> None:
        super().__init__(wire_name)
        self.nullable = nullable

    def __get_pydantic_core_schema__(
        self, source: object, handler: GetCoreSchemaHandler
    ) -> CoreSchema:
        schema = handler(source)
        if schema["type"] == "nullable" and not self.nullable:
            present: CoreSchema = schema["schema"]
            return present
        return schema


class Layout:
    """How the fields of one model map onto a JSON object."""

    def __init__(self, fields: Mapping[str, FieldInfo]) -> None:
        self.wire_names: dict[str, str] = {}
        self.defaults: dict[str, object] = {}  # required keys that a constructor may leave out
        self.omitted_when_none: set[str] = set()
        self.written_when_given: set[str] = set()

        for name, field in fields.items():
            key = next((marker for marker in field.metadata if isinstance(marker, Key)), Key(name))
            self.wire_names[name] = key.wire_name
            if isinstance(key, OptionalKey):
                (self.written_when_given if key.nullable else self.omitted_when_none).add(name)
            elif not field.is_required():
                self.defaults[name] = field.get_default(call_default_factory=True)

        # The generator gives every required nullable field the default None.
        self.never_writes_null = not self.written_when_given and None not in self.defaults.values()
        self.renames = any(name != wire_name for name, wire_name in self.wire_names.items())
        self.is_verbatim = not (self.renames or self.omitted_when_none or self.written_when_given)
        """Whether every field is always written, under its own name."""
