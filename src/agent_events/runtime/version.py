"""A row of the generated table of kinds."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple, TypeAlias, cast

from pydantic import BaseModel

from agent_events.exact import Model, TaggedUnion

Mark: TypeAlias = Mapping[str, Sequence[str | int] | None]
"""A key, if one will do, and the values that it has. None is any value."""

KeyPath: TypeAlias = tuple[str, ...]
"""The keys that lead to a value in a document. `*` stands for any item of an array."""


class Version(NamedTuple):
    """One version of one kind of event. Its marks say what an invalid event was meant to be."""

    kind: str
    number: int
    mark: Mark
    version_mark: Mark
    model: type[BaseModel]
    is_current: bool = True
    renames: Mapping[KeyPath, str] = {}
    """The key that each renamed property had in the version before."""
    defaults: Mapping[KeyPath, object] = {}
    """The defaults of the keys that the version before did not require."""

    @property
    def is_tagged(self) -> bool:
        return type(self.model) is type(TaggedUnion)

    @property
    def classes(self) -> tuple[type[Model], ...]:
        if self.is_tagged:
            return tuple(cast("type[TaggedUnion]", self.model).__members__.values())
        return (cast("type[Model]", self.model),)
