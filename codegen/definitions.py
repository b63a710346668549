"""What a schema is lowered to: the aliases and classes of one module."""

from dataclasses import dataclass, field
from typing import NamedTuple

from codegen.document import Json

ANY_KEY = "*"
"""In a path, any item of an array or value of a map."""

NULL: Json = {"type": "null"}


class TimePlace(NamedTuple):
    path: tuple[str, ...]
    is_utc: bool


class Rule(NamedTuple):
    subject: str
    requirement: str
    schema: Json


@dataclass(frozen=True)
class Type:
    hint: Json
    """A schema so plain that datamodel-code-generator writes its type hint exactly."""
    meaning: str = ""
    """What a scalar must be, in English. Empty for containers."""
    is_nullable: bool = False
    constant: str | None = None
    """The only value, as source code."""
    can_be_empty_map: bool = False
    times: tuple[TimePlace, ...] = ()

    def times_under(self, key: str) -> tuple[TimePlace, ...]:
        return tuple(time._replace(path=(key, *time.path)) for time in self.times)


NULL_TYPE = Type(NULL, "null", is_nullable=True, constant="None")


@dataclass(frozen=True)
class Field:
    name: str
    key: str
    type: Type
    is_required: bool
    description: str = ""
    explanation: str = ""

    @property
    def hint(self) -> Json:
        keeps_hint = self.is_required or self.type.is_nullable
        return self.type.hint if keeps_hint else {"anyOf": [self.type.hint, NULL]}


@dataclass(frozen=True)
class Alias:
    name: str
    hint: Json
    markers: tuple[str, ...] = ()
    description: str = ""
    is_public: bool = False


@dataclass(frozen=True)
class Class:
    name: str
    fields: tuple[Field, ...]
    is_closed: bool
    rules: tuple[Rule, ...] = ()
    description: str = ""
    parent: "Class | None" = None
    is_public: bool = True

    @property
    def all_fields(self) -> tuple[Field, ...]:
        return (*(self.parent.fields if self.parent else ()), *self.fields)

    @property
    def times(self) -> tuple[TimePlace, ...]:
        return tuple(time for f in self.all_fields for time in f.type.times_under(f.key))


@dataclass(frozen=True)
class VariantUnion:
    """A root that is split by its tag. `fields` are the root's own, before any rule."""

    name: str
    tag: str
    variants: tuple[Class, ...]
    fields: tuple[Field, ...]
    description: str


@dataclass
class Module:
    definitions: dict[str, Alias | Class] = field(default_factory=dict)
    union: VariantUnion | None = None

    @property
    def public_names(self) -> list[str]:
        names = [name for name, definition in self.definitions.items() if definition.is_public]
        return [*names, self.union.name] if self.union else names


def named(name: str) -> Json:
    return {"$ref": f"#/$defs/{name}"}
