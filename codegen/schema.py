"""A schema of any draft, as a graph of nodes in the terms of 2020-12."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from enum import Flag, auto
from typing import Any, TypeAlias

from .refusal import Location
from .walk import closure

Json: TypeAlias = Any


class Kind(Flag):
    """The kinds of JSON value that `type` can tell apart."""

    OBJECT = auto()
    ARRAY = auto()
    STRING = auto()
    INTEGER = auto()
    WHOLE_FLOAT = auto()  # 1.0, an integer in every draft but 4
    FRACTION = auto()
    BOOLEAN = auto()
    NULL = auto()

    NONE = 0
    WHOLE = INTEGER | WHOLE_FLOAT
    NUMBER = WHOLE | FRACTION
    NON_OBJECT = ARRAY | STRING | NUMBER | BOOLEAN | NULL
    ANY = OBJECT | NON_OBJECT


TYPE_NAMES = {
    "object": Kind.OBJECT,
    "array": Kind.ARRAY,
    "string": Kind.STRING,
    "number": Kind.NUMBER,
    "integer": Kind.WHOLE,
    "boolean": Kind.BOOLEAN,
    "null": Kind.NULL,
}
_KIND_OF_CLASS = {
    dict: Kind.OBJECT,
    list: Kind.ARRAY,
    str: Kind.STRING,
    bool: Kind.BOOLEAN,
    type(None): Kind.NULL,
}
_DRAFT_4_INTEGER = {"$schema": "http://json-schema.org/draft-04/schema#", "type": "integer"}
_UNNAMED_KINDS = {
    Kind.INTEGER: _DRAFT_4_INTEGER,
    Kind.WHOLE_FLOAT: {"type": "integer", "not": _DRAFT_4_INTEGER},
    Kind.FRACTION: {"type": "number", "not": {"type": "integer"}},
}
_IN_PLACE = {"$ref", "allOf", "anyOf", "oneOf", "not", "if", "then", "else", "dependentSchemas"}


@dataclass(eq=False, repr=False)
class Schema:
    """One node. A reference is an edge, `child["$ref"]`, so the graph may have cycles."""

    location: Location
    kinds: Kind = Kind.ANY
    limits: dict[str, Json] = field(default_factory=dict)
    """The keywords that hold no schema, such as `minimum` and `required`."""
    child: dict[str, "Schema"] = field(default_factory=dict)
    lists: dict[str, list["Schema"]] = field(default_factory=dict)
    maps: dict[str, dict[str, "Schema"]] = field(default_factory=dict)
    name: str = ""
    """What its author calls a definition or a file."""
    title: str = ""
    description: str = ""
    defaults: tuple[Json, ...] = ()
    """Its `default`, if it has one. That may be null."""
    renamed_from: str | None = None
    """The key that this property had in the version before."""

    @property
    def keywords(self) -> list[str]:
        return [*self.limits, *self.child, *self.lists, *self.maps]

    @property
    def is_anything(self) -> bool:
        return self.kinds == Kind.ANY and not self.keywords

    def only(self, *keywords: str) -> "Schema":
        """A new node with just these keywords."""
        return Schema(
            self.location,
            limits={k: v for k, v in self.limits.items() if k in keywords},
            child={k: v for k, v in self.child.items() if k in keywords},
            lists={k: v for k, v in self.lists.items() if k in keywords},
            maps={k: v for k, v in self.maps.items() if k in keywords},
        )

    def edges(self) -> Iterator[tuple[str, "Schema"]]:
        yield from self.child.items()
        yield from ((key, member) for key, members in self.lists.items() for member in members)
        yield from ((key, member) for key, by in self.maps.items() for member in by.values())

    def subschemas(self) -> list["Schema"]:
        return [member for _, member in self.edges()]

    def in_place(self) -> list["Schema"]:
        """The subschemas that apply to the value itself, not to its members."""
        return [member for keyword, member in self.edges() if keyword in _IN_PLACE]

    def to_json(self, refer: Callable[["Schema"], Json]) -> Json:
        """As 2020-12. `refer` gives the schema that stands for the target of a reference."""
        if not self.kinds or self.is_anything:
            return bool(self.kinds)
        written = {**self.limits}
        written |= {k: member.to_json(refer) for k, member in self.child.items() if k != "$ref"}
        written |= {k: [m.to_json(refer) for m in members] for k, members in self.lists.items()}
        for keyword, members in self.maps.items():
            written[keyword] = {key: member.to_json(refer) for key, member in members.items()}
        kinds = type_keywords(self.kinds)
        written = _both(written, kinds) if "anyOf" in kinds else kinds | written
        return _both(written, refer(self.child["$ref"])) if "$ref" in self.child else written


def within(nodes: Iterable[Schema]) -> list[Schema]:
    """The nodes, and all that they hold or refer to."""
    return closure(nodes, Schema.subschemas)


def kind_of(value: Json) -> Kind:
    """The kinds of the values that equal this one."""
    return _KIND_OF_CLASS.get(type(value)) or (Kind.FRACTION if value % 1 else Kind.WHOLE)


def type_keywords(kinds: Kind) -> dict[str, Json]:
    if not ~kinds:
        return {}
    names = []
    for name, named in TYPE_NAMES.items():
        if named in kinds:
            names.append(name)
            kinds &= ~named
    typed = [{"type": names[0] if len(names) == 1 else names}] if names else []
    if unnamed := [_UNNAMED_KINDS[kind] for kind in kinds]:
        return {"anyOf": [*typed, *unnamed]}
    return typed[0]


def _both(first: dict[str, Json], second: Json) -> Json:
    return first | {"allOf": [*first.get("allOf", ()), second]} if first else second
