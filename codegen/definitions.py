"""What lowering makes of a schema: Python types, not yet named or spelt."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from enum import Enum, auto
from typing import TypeAlias

from .refusal import Location
from .schema import Schema
from .walk import closure


class Plain(Enum):
    """The types that need no detail."""

    ANY_VALUE = auto()
    ANY_OBJECT = auto()
    NON_OBJECT = auto()
    BOOLEAN = auto()
    DATE = auto()
    NULL = auto()
    NOTHING = auto()


@dataclass(frozen=True)
class Text:
    min_length: int = 0
    max_length: int | None = None
    pattern: str | None = None
    """For Pydantic's engine."""
    base: "Alias | None" = None
    """Holds the pattern, when several types share it."""
    excluded: tuple[str, ...] = ()


@dataclass(frozen=True)
class DateTimeType:
    is_utc: bool
    source: Schema
    """The node that has the format."""


@dataclass(frozen=True)
class Number:
    is_whole: bool
    limits: tuple[tuple[str, float], ...] = ()
    """By their keywords."""
    refuses_floats: bool = False


@dataclass(frozen=True)
class Choice:
    strings: tuple[str, ...] = ()
    integers: tuple[int, ...] = ()
    booleans: tuple[bool, ...] = ()
    refuses_floats: bool = False

    @property
    def values(self) -> tuple[str | int | bool, ...]:
        return *self.strings, *self.integers, *self.booleans


@dataclass(frozen=True)
class Array:
    item: "Type"
    min_length: int = 0
    max_length: int | None = None


@dataclass(frozen=True)
class Tuple:
    items: "tuple[Type, ...]"
    min_length: int
    rest: "Type | None" = None


@dataclass(frozen=True)
class Map:
    key: "Type"
    value: "Type"
    min_length: int = 0
    max_length: int | None = None


@dataclass(frozen=True)
class Union:
    members: "tuple[Type, ...]"
    tag: str | None = None
    """The key that picks the member; then each is a class."""
    is_ordered: bool = False
    """Whether the first member that fits is taken, rather than the one that fits best."""
    is_recursive: bool = False
    """Whether several members may contain the union again."""
    is_inner: bool = False
    """Whether it stands in an ordered union, which `|` must not merge it into."""


@dataclass(frozen=True)
class Rule:
    """What a type leaves to a validator."""

    schema: Schema
    when: str = ""
    """The words for a variant's condition."""


@dataclass(frozen=True)
class Checked:
    type: "Type"
    rules: tuple[Rule, ...]


@dataclass(frozen=True)
class Default:
    text: str
    """As JSON, so that it can be compared and hashed."""
    location: Location


@dataclass(frozen=True)
class Field:
    key: str
    type: "Type"
    is_required: bool
    is_nullable: bool
    description: str = ""
    narrowing: Rule | None = None
    """What a variant's condition makes of this field, for its message."""
    default: Default | None = None


@dataclass(eq=False, repr=False)
class _Definition:
    location: Location
    wanted_names: tuple[str, ...]
    """Best first."""
    description: str = ""
    authors_name: str | None = None
    """What the schema calls it, if it is a definition there."""


@dataclass(eq=False, repr=False)
class Alias(_Definition):
    type: "Type" = Plain.NOTHING


@dataclass(eq=False, repr=False)
class Class(_Definition):
    fields: tuple[Field, ...] = ()
    """Without the parent's."""
    others: "Type" = Plain.ANY_VALUE
    """The values of undeclared keys."""
    rules: tuple[Rule, ...] = ()
    parent: "Class | None" = None
    """A class that only holds what the variants of one value share."""
    bases: "tuple[Class, ...]" = ()
    """The named classes that it extends by `allOf` or `$ref`, and may stand for."""

    @property
    def all_fields(self) -> tuple[Field, ...]:
        """They are complete without `bases`, which only repeat some of them."""
        return (*self.parent.fields, *self.fields) if self.parent else self.fields

    @property
    def superclasses(self) -> "tuple[Class, ...]":
        return (self.parent, *self.bases) if self.parent else self.bases

    @property
    def stated_fields(self) -> tuple[Field, ...]:
        """Those that its source must state, since it would not inherit just these."""
        if not self.bases:
            return self.fields
        inherited = defaultdict[str, set[Field]](set)
        for theirs in (each for model in self.superclasses for each in model.all_fields):
            inherited[theirs.key].add(theirs)
        return tuple(own for own in self.all_fields if inherited[own.key] != {own})


Definition: TypeAlias = Alias | Class
Type: TypeAlias = (
    Plain
    | Text
    | DateTimeType
    | Number
    | Choice
    | Array
    | Tuple
    | Map
    | Union
    | Checked
    | Definition
)


@dataclass
class Module:
    root: Definition | None
    """None for a file of definitions alone."""
    definitions: list[Definition]
    declared: dict[str, Type] = field(default_factory=dict)
    """The types of the schema's `$defs`."""
    untagged_fields: tuple[Field, ...] = ()
    """The fields of the root before `Options.tag` narrows them."""


def parts(type_: Type) -> list[Type]:
    """The types directly inside one."""
    match type_:
        case Text(base=Alias() as inner) | Array(inner) | Checked(inner) | Alias(type=inner):
            return [inner]
        case Tuple(items, _, rest):
            return [*items, rest] if rest else [*items]
        case Map(key, value):
            return [key, value]
        case Union(members):
            return [*members]
        case Class():
            inside = [*(field.type for field in type_.fields), type_.others]
            return [*type_.superclasses, *inside]
    return []


def mentioned(type_: Type) -> Iterator[Definition]:
    """The definitions that the source of a type would name."""
    for part in parts(type_):
        if isinstance(part, Alias | Class):
            yield part
        else:
            yield from mentioned(part)


def reachable(types: Iterable[Type]) -> list[Type]:
    """The types, and all that are inside them at any depth."""
    return closure(types, parts)


def alternatives(type_: Type) -> list[Type]:
    """What a value may be, seen through aliases, rules and unions."""
    if isinstance(type_, Alias | Checked | Union):
        return [leaf for part in parts(type_) for leaf in alternatives(part)]
    return [type_]


def rules_of(definition: Definition) -> tuple[Rule, ...]:
    if isinstance(definition, Class):
        return definition.rules
    return definition.type.rules if isinstance(definition.type, Checked) else ()
