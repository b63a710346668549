"""The table of one generated SDK: its kinds of event, and the versions of each."""

from collections.abc import Callable, Mapping, Sequence
from importlib import import_module
from typing import NamedTuple, TypeAlias, cast

from pydantic import BaseModel

from agent_events.exact import Model, TaggedUnion
from agent_events.exact.base import is_open

Signature: TypeAlias = Mapping[str, Sequence[str | int] | None]
"""The key that identifies a kind or a version, and its allowed values. None allows any value.

It is empty if no one key does that.
"""

KeyPath: TypeAlias = tuple[str, ...]
"""The keys that lead to a value in a document. `*` stands for any item of an array."""


class Version(NamedTuple):
    """One version of one kind of event. Its signatures say what an invalid event was meant to be."""

    kind: str
    number: int
    root: object
    """The type of its events. Type checkers may see a union, but at run time it is a class."""
    kind_signature: Signature
    version_signature: Signature
    is_current: bool = True
    renames: Mapping[KeyPath, str] = {}
    """The key that each renamed property had in the version before."""
    defaults: Mapping[KeyPath, object] = {}
    """The defaults of the keys that the version before did not require."""

    @property
    def model(self) -> type[BaseModel]:
        return cast("type[BaseModel]", self.root)

    @property
    def is_tagged(self) -> bool:
        return type(self.root) is type(TaggedUnion)

    @property
    def classes(self) -> tuple[type[Model], ...]:
        if self.is_tagged:
            return tuple(cast("type[TaggedUnion]", self.root).__members__.values())
        return (cast("type[Model]", self.root),)


class Sdk:
    def __init__(self, module: str, *versions: Version) -> None:
        """`module` holds this object as `SDK`. Another process finds it there."""
        self._module, self.versions = module, versions
        self.classes = tuple(model for version in versions for model in version.classes)
        self.signature_keys = list(dict.fromkeys(k for v in versions for k in v.kind_signature))
        """Every event has one of these keys."""
        self.json_readers: dict[bool, Callable[[bytes | str], Model]] = {}
        """For `loads`, by whether it expects a usage event."""
        self._classes_by_kind = {
            kind: tuple(model for v in self.versions_of(kind) for model in v.classes)
            for kind in dict.fromkeys(version.kind for version in versions)
        }
        for version in versions:
            homes.update(dict.fromkeys(version.classes, Home(self, version)))
        verbatim_classes.update(
            model
            for model in self.classes_of("usage")
            if model.__layout__.is_verbatim and not is_open(model)
        )

    def versions_of(self, kind: str) -> list[Version]:
        return [version for version in self.versions if version.kind == kind]

    def current(self, kind: str) -> Version:
        return next(version for version in self.versions_of(kind) if version.is_current)

    def classes_of(self, kind: str) -> tuple[type[Model], ...]:
        if kind not in self._classes_by_kind:
            kinds = " or ".join(map(repr, self._classes_by_kind))
            raise ValueError(f"kind must be {kinds}, not {kind!r}")
        return self._classes_by_kind[kind]

    def __reduce__(self) -> tuple[Callable[[str], "Sdk"], tuple[str]]:
        return _sdk_in, (self._module,)


class Home(NamedTuple):
    """Where a class of events belongs."""

    sdk: Sdk
    version: Version


homes: dict[type, Home] = {}
"""That of each generated class of events, in every SDK of this process."""

verbatim_classes: set[type] = set()
"""Those whose attributes are exactly their JSON object."""


def home_of(event_class: type) -> Home | None:
    """None if it is no class of events. A program's own subclass belongs with its parent."""
    return homes.get(event_class) or next(
        (homes[c] for c in event_class.__mro__ if c in homes), None
    )


def kind_of(event: object) -> str | None:
    home = home_of(type(event))
    return home.version.kind if home else None


def _sdk_in(module: str) -> Sdk:
    sdk: Sdk = import_module(module).SDK
    return sdk
