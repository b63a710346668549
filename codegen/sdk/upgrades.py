"""Works out the step from one version of a kind to the next: renamed keys and new defaults."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import TypeAlias

from ..config import ANY_ITEM
from ..demands.facets import conjuncts, in_place_closure
from ..load.graph import RENAMED_FROM
from ..refusal import RefusalError
from ..schema import Json, Schema, within

KeyPath: TypeAlias = tuple[str, ...]
"""The keys that lead to a value in a document. `*` stands for any item of an array."""


@dataclass(frozen=True)
class Step:
    """How a version differs from the one before it. The paths are in this version's keys."""

    renames: Mapping[KeyPath, str] = field(default_factory=dict)
    """The key that each renamed property had before."""
    defaults: Mapping[KeyPath, Json] = field(default_factory=dict)
    """The defaults of the keys that are required now, and were not before."""

    def before(self, path: KeyPath) -> KeyPath:
        return tuple(self.renames.get(path[: n + 1], key) for n, key in enumerate(path))

    def after(self, path: KeyPath) -> KeyPath:
        moved: KeyPath = ()
        for key in path:
            own = (new for new, old in self.renames.items() if (new[:-1], old) == (moved, key))
            moved = next(own, (*moved, key))
        return moved


def step_between(earlier: Schema | None, root: Schema) -> Step:
    """`earlier` is None for the first version."""
    if earlier is None and _first_mark([root]) is None:
        return Step()
    old = dict(_objects([earlier])) if earlier else {}
    renames: dict[KeyPath, str] = {}
    defaults: dict[KeyPath, Json] = {}
    step = Step(renames, defaults)
    for path, nodes in _objects([root]):  # an object comes before those inside it
        old_nodes = old.get(step.before(path), [])
        properties, old_properties = _properties(nodes), _properties(old_nodes)
        for key, schemas in properties.items():
            for marked in (schema for schema in schemas if schema.renamed_from is not None):
                was = str(marked.renamed_from)
                # A mark that was copied from the version before has done its work there.
                if not any(each.renamed_from == was for each in old_properties.get(key, ())):
                    is_taken = step.after((*step.before(path), was))[-1] not in (was, key)
                    _check_mark(marked, was, old_properties, is_taken or was in properties)
                    renames[*path, key] = was
            given = [default for node in conjuncts(*schemas) for default in node.defaults]
            was_required = renames.get((*path, key), key) in _required(old_nodes)
            if earlier and given and key in _required(nodes) and not was_required:
                defaults[*path, key] = given[0]
    return step


def earlier_keys(steps: list[Step]) -> dict[KeyPath, tuple[str, ...]]:
    """All the keys that each property has had, oldest first, by its path after the last step."""
    found: dict[KeyPath, tuple[str, ...]] = {}
    for step in steps:
        found = {step.after(path): keys for path, keys in found.items()}
        found |= {path: (*found.get(path, ()), was) for path, was in step.renames.items()}
    return found


def _check_mark(marked: Schema, was: str, old: Mapping[str, object], is_in_use: bool) -> None:
    place = marked.location.at(RENAMED_FROM)
    if was not in old:
        hint = "a rename belongs in a new version, and names a key of the one before it"
        raise RefusalError(place, f"no earlier version has the key {was!r} here; {hint}")
    if is_in_use:
        raise RefusalError(place, f"another property of this version takes the place of {was!r}")


def _objects(
    nodes: list[Schema], path: KeyPath = (), above: frozenset[Schema] = frozenset()
) -> Iterator[tuple[KeyPath, list[Schema]]]:
    """Each place in a document, with the schemas that apply there."""
    yield path, nodes
    here = in_place_closure(nodes)
    items = [node.child["items"] for node in here if "items" in node.child]
    for key, schemas in (_properties(nodes) | {ANY_ITEM: items}).items():
        if schemas and above.isdisjoint(schemas):
            yield from _objects(schemas, (*path, key), above.union(schemas))
        elif marked := _first_mark(schemas):
            hint = "a rename inside a schema that contains itself cannot be followed"
            raise RefusalError(marked.location.at(RENAMED_FROM), hint)


def _first_mark(nodes: list[Schema]) -> Schema | None:
    return next((node for node in within(nodes) if node.renamed_from is not None), None)


def _properties(nodes: list[Schema]) -> dict[str, list[Schema]]:
    found: dict[str, list[Schema]] = {}
    for node in in_place_closure(nodes):
        for key, schema in node.maps.get("properties", {}).items():
            found.setdefault(key, []).append(schema)
    return found


def _required(nodes: list[Schema]) -> set[str]:
    return {key for node in conjuncts(*nodes) for key in node.limits.get("required", ())}
