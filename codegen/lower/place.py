"""Where a value stands in a document, and what its type would like to be called."""

from dataclasses import dataclass, field, replace
from typing import Self

from ..config import ANY_ITEM
from ..demands.cases import Case
from ..refusal import Location
from ..words import item_name, pascal_case


@dataclass(frozen=True)
class Place:
    location: Location
    path: tuple[str, ...]
    name: str
    owner: str = ""
    suffix: str = ""
    """Tells a member of a union from the union, if both need a name."""
    authors_name: str | None = None
    """What the schema calls this value, if it is a definition."""

    @property
    def wanted_names(self) -> tuple[str, ...]:
        names = (self.name, self.name + self.suffix, self.owner + self.name + self.suffix)
        return tuple(dict.fromkeys(names))

    def member(self, key: str) -> Self:
        return type(self)(self.location, (*self.path, key), pascal_case(key), self.name)

    def item(self, name: str = "") -> Self:
        path = (*self.path, ANY_ITEM)
        return type(self)(self.location, path, name or item_name(self.name), self.owner)

    def map_value(self) -> Self:
        item = self.item()
        return self.item(f"{self.name}Value") if item.name == f"{self.name}Item" else item

    def renamed(self, name: str) -> Self:
        return replace(self, name=name, suffix="", authors_name=None)


@dataclass(frozen=True, eq=False)
class Family:
    """The classes that one object splits into. They get a base class for what they share."""

    name: str
    common: Case
    description: str


@dataclass(frozen=True)
class Variant:
    """How one value has been split so far, on the way to one of its alternatives."""

    value: object = field(default_factory=object)
    """Stands for the value. All its alternatives share it, so that they can be counted."""
    family: Family | None = None
    tag: str | None = None
    """The key that chose this alternative, if an `if` tests one."""
    tag_values: tuple[str, ...] = ()
    """Its values here. There are none in the alternative for every other value."""

    @property
    def condition(self) -> str:
        """For messages, such as `when kind is 'card'`."""
        if self.tag is None:
            return ""
        values = " or ".join(map(repr, self.tag_values))
        return f"when {self.tag} {f'is {values}' if values else 'has any other value'}"
