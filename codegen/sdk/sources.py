"""Finds the kinds of event and their versions, from the names of the files in schemas/."""

import keyword
import re
from collections.abc import Mapping
from dataclasses import dataclass
from functools import reduce
from pathlib import Path

from ..load import Loaded, load
from ..pipeline import TOO_DEEP_TO, within_the_stack
from ..refusal import Location, RefusalError, Warnings
from ..words import pascal_case, snake_case
from .settings import BINDINGS, SETTINGS, KindSettings
from .upgrades import Step, step_between

_FILE_NAME = re.compile(
    r"(?P<kind>.*?)(?P<event>[-_]event)?(?:[-_]v(?P<version>\d+))?(?:\.schema)?"
)
_TAKEN_MODULES = {*BINDINGS, "containers", "models", *keyword.kwlist}


@dataclass(frozen=True, eq=False)
class Source:
    """The schema of one version of one kind."""

    file: Path
    loaded: Loaded
    kind: str
    version: int
    is_current: bool
    steps: list[Step]
    """One for each version up to this one. The first is empty."""

    @property
    def module(self) -> str:
        return self.kind if self.version == 1 else f"{self.kind}_v{self.version}"

    @property
    def root(self) -> str:
        return root_name(self.kind)

    @property
    def settings(self) -> KindSettings:
        return reduce(KindSettings.after, self.steps, SETTINGS.get(self.kind, KindSettings()))


def root_name(kind: str) -> str:
    return f"{pascal_case(kind)}Event"


def find_sources(folder: Path, chosen: Mapping[str, int], warnings: Warnings) -> list[Source]:
    """The released kinds come first, and each kind's versions in order.

    `chosen` is the setting `current`.
    """
    if not folder.is_dir():
        raise RefusalError(str(folder), "the setting `schemas` must name a folder of schemas")
    loaded = {}
    for file in sorted(folder.glob("*.json")):
        with within_the_stack(file, TOO_DEEP_TO("load")):
            loaded[file] = load(file, warnings)
    referred_to = {file for each in loaded.values() for file in [*each.documents][1:]}

    files: dict[tuple[str, int], Path] = {}
    for file, each in loaded.items():
        name = _FILE_NAME.fullmatch(file.stem)
        is_shared = file.resolve() in referred_to and not (name and name["event"])
        if not name or is_shared or each.root.is_anything:
            continue
        kind, version = snake_case(name["kind"]), int(name["version"] or 1)
        _refuse_unusable(kind, file)
        if (earlier := files.setdefault((kind, version), file)) != file:
            hint = f"{earlier.name} is version {version} of {kind} events already; rename one"
            raise RefusalError(Location(str(file)), hint)

    first = dict(sorted(files, reverse=True))  # of equal keys, the last stays
    current = {**dict.fromkeys(SETTINGS, 1), **first, **chosen}
    if missing := [pair for pair in current.items() if pair not in files]:
        kind, version = missing[0]
        hint = f"the setting `current` needs a schema named {kind}-event-v{version}.schema.json"
        raise RefusalError(Location(str(folder)), hint)
    rank = [*SETTINGS, *sorted(current)].index
    sources: list[Source] = []
    for kind, version in sorted(files, key=lambda pair: (rank(pair[0]), pair[1])):
        file = files[kind, version]
        before = sources[-1] if sources and sources[-1].kind == kind else None
        step = step_between(before.loaded.root if before else None, loaded[file].root)
        steps = [*before.steps, step] if before else [step]
        sources.append(Source(file, loaded[file], kind, version, current[kind] == version, steps))
    return sources


def _refuse_unusable(kind: str, file: Path) -> None:
    is_taken = kind in _TAKEN_MODULES or kind.endswith(("_keywords", "_definitions"))
    if is_taken or not re.fullmatch(r"[a-z][a-z0-9_]*", kind):
        hint = f"{kind!r} cannot name a module of the package; rename the file"
        raise RefusalError(Location(str(file)), hint)
