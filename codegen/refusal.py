"""How the generator names a place in a schema, and stops there."""

from dataclasses import dataclass
from typing import Self


@dataclass(frozen=True)
class Location:
    file: str
    path: tuple[str, ...] = ()

    def at(self, *steps: str | int) -> Self:
        return type(self)(self.file, (*self.path, *map(str, steps)))

    def __str__(self) -> str:
        steps = (step.replace("~", "~0").replace("/", "~1") for step in self.path)
        return f"{self.file}#/{'/'.join(steps)}"


class RefusalError(Exception):
    """Generation cannot go on. The message gives the place and what to do."""

    def __init__(self, place: Location | str, hint: str) -> None:
        super().__init__(f"{place}: {hint}")
        self.place = place


class Warnings:
    """What generation goes on after, though the schema's author may have meant otherwise."""

    def __init__(self) -> None:
        self._messages: dict[str, None] = {}

    def add(self, place: Location, hint: str) -> None:
        self._messages[f"{place}: {hint}"] = None

    @property
    def messages(self) -> list[str]:
        return list(self._messages)
