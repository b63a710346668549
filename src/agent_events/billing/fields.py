"""The fields of a package's usage events, across their variants and versions."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import cache, partial
from operator import attrgetter
from typing import Any, get_origin

from agent_events.runtime.marks import outcome_of
from agent_events.runtime.sdk import Sdk
from agent_events.runtime.shapes import UsageShape

PERIODS = {"day": "YYYY-MM-DD", "month": "YYYY-MM"}
_DERIVED = {
    **dict.fromkeys(PERIODS, ("observed_at",)),
    "outcome": ("usage_status", "input_token_details"),
}
"""The names that are no fields, and the fields that each is derived from."""


class Fields:
    """Get one from `fields_of`."""

    def __init__(self, sdk: Sdk) -> None:
        self._variants = variants = sdk.classes_of("usage")
        self._renamed = {k: v for model in variants for k, v in model.__layout__.renamed.items()}
        self._current = sdk.current("usage").classes[0].__pydantic_fields__
        self.types = {
            self._spellings(name)[0]: self.types_of(name)
            for model in variants
            for name in model.__pydantic_fields__
        }
        """The types of each field, in every variant and version that has it."""
        self._groupable = [*_DERIVED] + [
            spelling
            for name, types in self.types.items()
            if get_origin(types[0]) not in (Mapping, Sequence)
            for spelling in self._spellings(name)
        ]
        self.getter = cache(self._getter)

    def types_of(self, name: str) -> list[object]:
        owners, spellings = (
            [model.__pydantic_fields__ for model in self._variants],
            self._spellings(name),
        )
        return [owner[each].annotation for owner in owners for each in spellings if each in owner]

    def sources_of(self, names: Iterable[str]) -> frozenset[str]:
        """The fields that the values of these names come from, in any version."""
        fields = {*names}
        fields |= {field for name in fields for field in _DERIVED.get(name, ())}
        return frozenset(spelling for field in fields for spelling in self._spellings(field))

    def check(self, name: str) -> None:
        """Raises ValueError unless calls can be grouped and selected by this name."""
        if name not in self._groupable:
            raise ValueError(f"{name!r} is not a field; use one of {', '.join(self._groupable)}")

    def _spellings(self, name: str) -> list[str]:
        """All the names that a field has had. The current version's comes first."""
        latest = self._renamed.get(name, name)
        names = [latest, *(old for old, new in self._renamed.items() if new == latest)]
        return sorted(names, key=lambda each: each not in self._current)

    def _getter(
        self, model: Any, names: tuple[str, ...], derives: bool = True
    ) -> Callable[[UsageShape], tuple[object, ...]]:
        """A function that gives the values of these fields, for the events of one class.

        With `derives`, a name such as `day` means what is derived, even if a field has that name.
        """
        declared = model.__pydantic_fields__
        own = [next((s for s in self._spellings(name) if s in declared), name) for name in names]
        derived = {*_DERIVED} & {*names} if derives else set()
        if not own or derived or not declared.keys() >= set(own):
            readers = [
                partial(_derived, name)
                if name in derived
                else attrgetter(name)
                if name in declared
                else _absent
                for name in own
            ]
            return lambda event: tuple([read(event) for read in readers])
        get = attrgetter(*own)  # this runs for every event, and is several times as fast
        return get if len(own) > 1 else lambda event: (get(event),)


fields_of = cache(Fields)


def _absent(event: UsageShape) -> None:
    """Stands for a field that this variant or version does not have."""


def _derived(name: str, event: UsageShape) -> str:
    if name == "outcome":
        return outcome_of(event)
    return event.observed_at.date().isoformat()[: len(PERIODS[name])]
