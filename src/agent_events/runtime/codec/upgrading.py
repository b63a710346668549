"""Turns an event of an earlier version into one of the current version."""

from collections.abc import Iterator
from copy import deepcopy
from typing import Any

from pydantic import ValidationError

from agent_events.exact import Model
from agent_events.runtime.errors import InvalidEventError, Problem, from_pydantic, invalid
from agent_events.runtime.sdk import KeyPath, Sdk, Version


def upgrade(sdk: Sdk, event: Model) -> Any:
    own = next((version for version in sdk.versions if isinstance(event, version.classes)), None)
    if own is None:
        name = f"{type(event).__module__}.{type(event).__name__}"
        raise TypeError(f"expected a usage or agent event of this package, not {name}")
    if own.is_current:
        return event
    later = [version for version in sdk.versions_of(own.kind) if version.number > own.number]
    current = next((version for version in later if version.is_current), None)
    if current is None:
        raise invalid(f"version {own.number} is newer than the current one, and cannot go back")

    document = event.model_dump(mode="json")
    for version in later[: later.index(current) + 1]:
        _take_step(document, version)
    try:
        return current.model.__pydantic_validator__.validate_python(document)
    except ValidationError as error:
        problems = from_pydantic(error, is_tagged=current.is_tagged).problems
        ending = f"in version {current.number}, so the event cannot be upgraded"
        raise InvalidEventError(*(Problem(f, f"{why} {ending}") for f, why in problems)) from None


def _take_step(document: dict[str, object], version: Version) -> None:
    """Change a document of the version before into one of `version`."""
    for path, earlier_key in version.renames.items():
        for owner in _objects_at(document, path[:-1]):
            if path[-1] in owner:  # as an undeclared key, whose value means something else
                reason = f"is in use already, and version {version.number} gives it a meaning"
                raise invalid(reason, ".".join(path))
            if earlier_key in owner:
                owner[path[-1]] = owner.pop(earlier_key)
    for path, default in version.defaults.items():
        for owner in _objects_at(document, path[:-1]):
            owner.setdefault(path[-1], deepcopy(default))
    for key, values in version.version_signature.items():
        if values and len(values) == 1:
            document[key] = values[0]


def _objects_at(value: object, path: KeyPath) -> Iterator[dict[str, object]]:
    if isinstance(value, list) and path[:1] == ("*",):
        for item in value:
            yield from _objects_at(item, path[1:])
    elif isinstance(value, dict):
        yield from _objects_at(value.get(path[0]), path[1:]) if path else [value]
