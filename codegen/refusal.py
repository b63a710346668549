"""How the generator names a place in a schema, and stops there."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Self

_MOST_PLACES_NAMED = 3


@dataclass(frozen=True)
class Location:
    file: str
    path: tuple[str, ...] = ()

    def at(self, *steps: str | int) -> Self:
        return type(self)(self.file, (*self.path, *map(str, steps)))

    @property
    def pointer(self) -> str:
        return "/" + "/".join(step.replace("~", "~0").replace("/", "~1") for step in self.path)

    def __str__(self) -> str:
        return f"{self.file}#{self.pointer}"


class RefusalError(Exception):
    """Generation cannot go on. The message gives the place and what to do."""

    def __init__(self, place: Location | str, hint: str) -> None:
        super().__init__(f"{place}: {hint}")
        self.messages = [f"{place}: {hint}"]


class RefusalsError(RefusalError):
    """All the faults of a schema, each on a line of its own."""

    def __init__(self, faults: Sequence[RefusalError]) -> None:
        self.messages = list(dict.fromkeys(map(str, faults)))
        Exception.__init__(self, "\n".join(self.messages))


class Warnings:
    """What generation goes on after, though the schema's author may have meant otherwise."""

    def __init__(self) -> None:
        self._places: dict[str, dict[Location | str, None]] = {}

    def add(self, place: Location | str, hint: str) -> None:
        self._places.setdefault(hint, {})[place] = None

    @contextmanager
    def muted(self) -> Iterator[None]:
        kept, self._places = self._places, {}
        try:
            yield
        finally:
            self._places = kept

    @property
    def messages(self) -> list[str]:
        """One for each kind of warning, with its first few places."""
        messages = []
        for hint, (first, *others) in self._places.items():
            named, more = others[: _MOST_PLACES_NAMED - 1], len(others) + 1 - _MOST_PLACES_NAMED
            rest = ", ".join(map(str, named)) + (f" and {more} more" if more > 0 else "")
            messages.append(f"{first}: {hint}" + (f" (also at {rest})" if others else ""))
        return messages
