"""What the lowering of each kind of value shares: places, definitions, and the way back in."""

from abc import ABC, abstractmethod
from collections import deque
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from typing import Self

from ..config import ANY_ITEM, MAX_TYPES, Options
from ..definitions import (
    Alias,
    Array,
    Checked,
    Choice,
    Class,
    Definition,
    Map,
    Number,
    Plain,
    Rule,
    Text,
    Tuple,
    Type,
    Union,
)
from ..refusal import Location, RefusalError, Warnings
from ..schema import Schema
from ..words import item_name, pascal_case
from .cases import Case, Cases
from .facets import Facet


@dataclass(eq=False)
class Family:
    """The classes that one object splits into. They get a base class for what they share."""

    name: str
    common: Case
    description: str
    members: list[Class] = field(default_factory=list)


@dataclass(frozen=True)
class Place:
    """Where a value stands in a document, and what its type would like to be called."""

    location: Location
    path: tuple[str, ...]
    name: str
    owner: str = ""
    suffix: str = ""
    """Tells a member of a union from the union, if both need a name."""
    is_named_by_author: bool = False
    branches_taken: list[Schema] = field(default_factory=list)
    """By all the choices of this one value, so a branch is here once for each copy of it."""
    family: Family | None = None
    tag: str | None = None
    when: str = ""
    """In a variant, the key that chose it, and the words for that."""

    @property
    def wanted_names(self) -> tuple[str, ...]:
        names = (self.name, self.name + self.suffix, self.owner + self.name + self.suffix)
        return tuple(dict.fromkeys(names))

    def member(self, key: str) -> Self:
        return type(self)(self.location, (*self.path, key), pascal_case(key), self.name)

    def item(self, name: str = "") -> Self:
        path = (*self.path, ANY_ITEM)
        return type(self)(self.location, path, name or item_name(self.name), self.owner)

    def renamed(self, name: str) -> Self:
        return replace(self, name=name, suffix="", is_named_by_author=False)


class Context(ABC):
    def __init__(self, options: Options, warnings: Warnings, held_as_text: set[Schema]) -> None:
        self.options, self.warnings = options, warnings
        self.held_as_text = held_as_text
        """The date-times whose text a rule reads."""
        self.cases = Cases()
        self.definitions: list[Definition] = []
        self.classes: dict[object, Class] = {}
        self.class_cases: dict[Class, Case] = {}
        self.unfilled: deque[tuple[Class, Case, Place]] = deque()
        self.families: list[Family] = []
        self._made_up: dict[object, Schema] = {}
        self._aliases: dict[tuple[str, Type], Alias] = {}

    @abstractmethod
    def lower(self, case: Case, place: Place) -> Type: ...

    def use(self, case: Case, place: Place) -> Type:
        """The type of a case, as it can stand inside another."""
        return self.named(self.lower(case, place), place)

    def named(self, type_: Type, place: Place) -> Type:
        """An alias for a type that has too much detail to be written in line."""
        is_frozen = self.options.frozen_throughout and isinstance(type_, Array | Map)
        if not (is_frozen or _has_detail(type_)):
            return type_
        if name := _descriptive_name(type_):
            place = replace(place.renamed(name), owner="")
        if (place.name, type_) not in self._aliases:
            alias = Alias(place.location, place.wanted_names, type=type_)
            self._aliases[place.name, type_] = alias
            self.define(alias)
        return self._aliases[place.name, type_]

    def remembered(self, key: object, node: Schema) -> Schema:
        """The first node that was made up for `key`, so that recursion meets it again and ends."""
        return self._made_up.setdefault(key, node)

    def define(self, definition: Definition) -> None:
        if len(self.definitions) == MAX_TYPES:
            hint = f"needs more than {MAX_TYPES:,} types, the limit; split the schema"
            raise RefusalError(definition.location, hint)
        self.definitions.append(definition)


def checked(type_: Type, facets: Iterable[Facet]) -> Type:
    rules = tuple(Rule(facet.schema) for facet in facets)
    if isinstance(type_, Checked):
        return Checked(type_.type, (*type_.rules, *rules))
    return Checked(type_, rules) if rules and type_ is not Plain.NOTHING else type_


def length_limits(case: Case, unit: str) -> tuple[int, int | None]:
    return max(case.values_of(f"min{unit}"), default=0), min(
        case.values_of(f"max{unit}"), default=None
    )


def _has_detail(type_: Type) -> bool:
    match type_:
        case Text():
            return type_ != Text()
        case Number():
            return type_ != Number(type_.is_whole)
        case Choice():
            return len(type_.strings) != 1 or len(type_.values) != 1
        case Array() | Map():
            return (type_.min_length, type_.max_length) != (0, None)
        case Union():
            return type_.tag is not None or type_.is_ordered or any(map(_has_detail, type_.members))
    return isinstance(type_, Tuple | Checked)


_DESCRIPTIVE_NAMES: dict[Type, str] = {
    Text(min_length=1): "NonEmptyText",
    Number(True, refuses_floats=True): "PlainInteger",
    Number(False, (("minimum", 0),)): "NonNegativeNumber",
    Number(False, (("exclusiveMinimum", 0),)): "PositiveNumber",
    **{Number(True, (("minimum", 0),), only): "NonNegativeInteger" for only in (False, True)},
    **{Number(True, (("minimum", 1),), only): "PositiveInteger" for only in (False, True)},
}


def _descriptive_name(type_: Type) -> str | None:
    match type_:
        case Checked(Text() as text, (rule,)) if text == Text():
            return pascal_case(rule.schema.limits.get("format", ""))
    return _DESCRIPTIVE_NAMES.get(type_)
