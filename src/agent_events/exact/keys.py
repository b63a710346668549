"""Ties fields to the keys of a JSON object: how each is spelt, and whether it may be absent."""

import operator
from collections.abc import Mapping
from functools import partial
from typing import (
    Annotated,
    Any,
    NamedTuple,
    TypeAlias,
    TypeVar,
    get_args,
)

from pydantic import BaseModel, Field, GetCoreSchemaHandler
from pydantic.fields import FieldInfo
from pydantic_core import CoreSchema

_Value = TypeVar("_Value")

ABSENT = object()
"""Stands for a key that was left out, until the model is finished."""

is_none = partial(operator.is_, None)
is_absent = partial(operator.is_, ABSENT)


class _NotNull:
    def __get_pydantic_core_schema__(
        self, source: object, handler: GetCoreSchemaHandler
    ) -> CoreSchema:
        schema = handler(source)
        present: CoreSchema = schema["schema"] if schema["type"] == "nullable" else schema
        return present


Omittable: TypeAlias = Annotated[_Value | None, Field(exclude_if=is_none), _NotNull()]
"""A key that may be absent, which reads as None. JSON null is refused."""

OmittableOrNull: TypeAlias = Annotated[_Value | None, Field(exclude_if=is_absent)]
"""A key that may be absent or null. Both read as None, and each is written back as it came."""

Defaulted: TypeAlias = Annotated[_Value, Field(exclude_if=is_absent)]
"""A key that may be absent. It then reads as the field's default, and is still not written."""


class JsonDefault(NamedTuple):
    document: object


def from_json(document: object) -> Any:
    """A default that is read like outside data, since it is an object, an array or a time."""
    return JsonDefault(document)


def wire_name(name: str, field: FieldInfo) -> str:
    return name if field.alias is None else field.alias


def needs_a_fill(default: object, *, can_be_confused: bool) -> bool:
    """Whether Pydantic alone could not make a field right when its key is absent.

    Its default must be read from JSON, or it can be confused with an undeclared key that is spelt
    like its name.
    """
    return isinstance(default, JsonDefault) or can_be_confused


class Layout:
    """How the fields of one model map onto a JSON object."""

    def __init__(
        self,
        fields: Mapping[str, FieldInfo],
        *,
        is_open: bool,
        is_extension: bool,
        renamed: Mapping[str, str],
        has_rules_on_values: bool,
    ) -> None:
        self.is_extension, self.renamed = is_extension, dict(renamed)
        self.has_rules_on_values = has_rules_on_values
        self.wire_names = {name: wire_name(name, field) for name, field in fields.items()}
        self._names_by_key = {k: name for name, k in self.wire_names.items() if k not in fields}
        self.defaults: dict[str, object] = {}  # required keys that a constructor may leave out
        self.omitted_when_none: set[str] = set()
        self.written_when_given: dict[str, object] = {}  # with what each reads as when absent

        for name, field in fields.items():
            if field.exclude_if is is_none:
                self.omitted_when_none.add(name)
            elif field.exclude_if is is_absent:
                self.written_when_given[name] = field.default
            elif not field.is_required():
                self.defaults[name] = field.get_default(call_default_factory=True)
        self.filled_in_when_absent = [
            name
            for name, default in self.written_when_given.items()
            if needs_a_fill(default, can_be_confused=is_open and self.wire_names[name] != name)
        ]

        # The generator gives every required nullable field the default None.
        writes_null = self.written_when_given or None in self.defaults.values()
        self.is_plain = not (writes_null or is_extension)
        self.renames = any(name != wire_name for name, wire_name in self.wire_names.items())
        self.is_verbatim = not (self.renames or self.omitted_when_none or self.written_when_given)
        """Whether every field is always written, under its own name."""
        self.is_flat = not any(mentions(field.annotation, BaseModel) for field in fields.values())
        is_counted = self.is_verbatim and self.is_flat and not is_extension
        self.key_count = len(fields) if is_counted else None
        """How many keys every object has, where that alone shows that none is undeclared."""

    def with_defaults(self, fields: dict[str, object]) -> dict[str, object]:
        """What a constructor validates: there, None also stands for a key that is left out."""
        if self.renamed:
            fields = self.with_present_names(fields)
        if omitted := self.omitted_when_none:
            fields = {k: v for k, v in fields.items() if v is not None or k not in omitted}
        return self.defaults | fields

    def with_names_for_keys(self, fields: Mapping[str, object]) -> dict[str, object]:
        """A key whose field is also given by its name stays, to be refused."""
        names = {key: name for key, name in self._names_by_key.items() if name not in fields}
        return {names.get(key, key): value for key, value in fields.items()}

    def with_present_names(self, fields: Mapping[str, object]) -> dict[str, object]:
        return {self.renamed.get(name, name): value for name, value in fields.items()}


def mentions(annotation: object, kind: type) -> bool:
    """Whether a type is `kind` or holds it. A lazy alias is not looked into, and so may."""
    is_kind = isinstance(annotation, type) and issubclass(annotation, kind)
    is_lazy_alias = hasattr(annotation, "__value__")
    return is_kind or is_lazy_alias or any(mentions(arg, kind) for arg in get_args(annotation))
