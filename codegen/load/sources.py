"""Turns what a command names, a file, a part of one or several, into a root and its definitions."""

import os
from collections.abc import Container, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, count
from pathlib import Path
from urllib.parse import unquote

from .. import check
from ..drafts import DEFINITIONS, Draft, subschemas
from ..refusal import Location, RefusalError, RefusalsError, Warnings
from ..schema import Json, Schema, within
from ..walk import leading_to
from ..words import is_name_like, pascal_case, type_name
from .apis import api_of
from .bodies import Bodies, Part
from .files import YAML_SUFFIXES, read_document
from .graph import Graph
from .intentions import Discriminators, make_one_way_keys_optional
from .references import Site

_Named = list[tuple[str, Schema]]


@dataclass(frozen=True)
class Loaded:
    root: Schema
    definitions: dict[str, Schema]
    """Those of the files that were named, whether or not anything refers to them."""
    bodies: list[str]
    """The names of the definitions that are an API's requests, responses and messages."""
    documents: dict[Path, Json]
    """The files that were read. If one was named, it is the first."""
    nodes: list[Schema]
    is_root_written: bool
    """It is not for an API or for several files, whose root only stands for them."""

    @property
    def has_only_definitions(self) -> bool:
        return self.root.is_anything and bool(self.definitions)


def load(
    sources: str | Path | Sequence[str], warnings: Warnings, draft: Draft | None = None
) -> Loaded:
    """A source is a file or a folder. If it is the only one, it may also be `FILE#/pointer`."""
    named = [sources] if isinstance(sources, str | Path) else sources
    file, pointer = split_source(named[0])
    loader = _Loader(warnings, draft)
    if len(named) > 1 or file.is_dir():
        return loader.several(file, [each for source in named for each in _files_in(source)])
    return loader.part_of(file, pointer) if pointer else loader.whole(file)


def split_source(source: str | Path) -> tuple[Path, str]:
    if os.path.exists(source):  # noqa: PTH110 (it takes any name without raising)
        return Path(source), ""
    file, _, pointer = str(source).partition("#")
    if pointer and not pointer.startswith("/"):
        raise RefusalError(
            str(source), "what follows `#` must be a pointer, such as `#/$defs/Order`"
        )
    return Path(file), "" if pointer == "/" else unquote(pointer)


def _files_in(source: str | Path) -> list[Path]:
    path, pointer = split_source(source)
    if pointer:
        raise RefusalError(str(source), "a pointer cannot be one of several sources")
    if not path.is_dir():
        return [path]
    found = [
        file
        for file in sorted(path.rglob("*"), key=lambda each: each.parts)
        if file.suffix.lower() in (".json", *YAML_SUFFIXES)
        and not any(part.startswith(".") for part in file.relative_to(path).parts)
    ]
    if not found:
        raise RefusalError(str(path), "this folder holds no JSON or YAML file")
    return found


class _Loader:
    def __init__(self, warnings: Warnings, draft: Draft | None) -> None:
        self._graph, self._warnings = Graph(warnings, draft), warnings
        self._library, self._draft = self._graph.library, draft or Draft.V2020
        self._bodies = Bodies(self._library, warnings)

    def whole(self, file: Path) -> Loaded:
        site = self._library.open(file, self._draft)
        root = self._graph.node_in(site, site)
        loaded = self._finished(root, self._definitions_in(site), self._bodies_in(site))
        if not (loaded.is_root_written or loaded.definitions):
            raise RefusalError(site.location, "this API has no schemas")
        return loaded

    def part_of(self, file: Path, pointer: str) -> Loaded:
        """What is amiss in the rest of the file does not matter."""
        site = self._library.open(file, self._draft)
        if (chosen := self._library.follow(site, pointer)) is None:
            raise RefusalError(f"{file}#{pointer}", "points at nothing; check its spelling")
        root = self._graph.node_in(site, chosen)
        if site in self._library.descriptions:  # a discriminator anywhere may bear on this part
            self._graph.fill()
            with self._warnings.muted():
                self._definitions_in(site)
                self._graph.fill()
        return self._finished(root, [], [], is_whole=False)

    def several(self, first: Path, files: list[Path]) -> Loaded:
        """Each file's root is a definition, named as it would be alone."""
        # The APIs come first, so that the files which they are split into are read as their parts.
        described = [file for file in files if api_of(read_document(file), Location(str(file)))]
        apis = dict.fromkeys(self._library.open(file, self._draft) for file in described)
        inner = {site: self._definitions_in(site) for site in apis}
        bodies = [body for site in apis for body in self._bodies_in(site)]
        self._graph.fill()
        others = [file for file in files if file.resolve() not in self._library.documents]
        sites = dict.fromkeys(self._library.open(file, self._draft) for file in others)
        roots = {site: self._graph.node_in(site, site) for site in (*apis, *sites)}
        inner |= {site: self._definitions_in(site) for site in sites}
        self._graph.fill()

        names = {site: _name_of_root(root) for site, root in roots.items()}
        definitions = [(names[site], root) for site, root in roots.items() if not root.is_anything]
        taken = {name for name, _ in definitions}
        for site, members in inner.items():
            for name, node in members:  # of two with one name, the second gets its file's in front
                own = names[site] + type_name(name) if type_name(name) in taken else name
                definitions.append((own, node))
                taken.add(type_name(own))
        if not (definitions or bodies):
            raise RefusalError(str(first), "nothing here constrains anything. Are these schemas?")
        for name, node in definitions:
            node.name = name
        return self._finished(Schema(Location(str(first))), definitions, bodies)

    def _definitions_in(self, site: Site) -> _Named:
        return [(name, self._graph.node_in(site, each)) for name, each in self._sites_in(site)]

    def _sites_in(self, site: Site) -> Iterator[tuple[str, Site]]:
        if site in self._library.descriptions and (api := site.resource.api):
            holder = Part(site, (), self._library.written(site)).at(*api.schemas)
            for name in holder.content if isinstance(holder.content, dict) else ():
                part = self._bodies.schema_in(holder.at(name))
                if part and (member := self._site_of(part)):
                    yield name, member
        elif isinstance(site.content, dict):
            for steps, _ in subschemas(site.content, site.resource.draft):
                if steps[0] in DEFINITIONS:
                    yield steps[1], self._library.sites[site.location.at(*steps)]

    def _bodies_in(self, site: Site) -> _Named:
        if site not in self._library.descriptions:
            return []
        parts = self._bodies.of(Part(site, (), self._library.written(site)))
        sites = ((name, part.file, self._site_of(part)) for name, part in parts)
        return [(name, self._graph.node_in(file, each)) for name, file, each in sites if each]

    def _site_of(self, part: Part) -> Site | None:
        return self._library.follow(part.file, Location("", part.path).pointer)

    def _finished(
        self, root: Schema, definitions: _Named, bodies: _Named, *, is_whole: bool = True
    ) -> Loaded:
        graph = self._graph
        graph.fill()
        self._refuse_faults([root, *(node for _, node in definitions)], is_whole)
        graph.name_ignored_keys()
        every = within(graph.nodes.values())
        faulty = (
            leading_to(every, Schema.subschemas, graph.faults.__contains__)
            if graph.faults
            else set()
        )
        sound = [node for node in every if node not in faulty]
        named = self._by_name(definitions)
        for _, body in (pair for pair in bodies if pair[1] in faulty):
            fault = next(graph.faults[n][0] for n in within([body]) if n in graph.faults)
            self._warnings.add(body.location, f"left out: {fault}")
        of_bodies = _named_bodies([pair for pair in bodies if pair[1] not in faulty], named)
        make_one_way_keys_optional(sound, graph.intentions)
        if graph.intentions.discriminators:
            Discriminators(sound, graph.intentions).apply()
        nodes = within([root, *named.values(), *of_bodies.values()])
        check.for_endless_references(nodes)
        own = next((site for (site, _), node in graph.nodes.items() if node is root), None)
        is_written = own is not None and own not in self._library.descriptions
        return Loaded(
            root, named | of_bodies, [*of_bodies], self._library.documents, nodes, is_written
        )

    def _refuse_faults(self, starts: list[Schema], is_whole: bool) -> None:
        """In a plain schema, a fault also counts where nothing refers to it."""
        sites = self._library.sites.values() if is_whole else ()
        faults = [fault for site in sites if not site.resource.api for fault in site.faults]
        if self._graph.faults:
            faults += [f for node in within(starts) for f in self._graph.faults.get(node, ())]
        if faults:
            raise RefusalsError(faults)

    def _by_name(self, definitions: _Named) -> dict[str, Schema]:
        """A component that only refers to another file gives its name to the schema there."""
        named: dict[str, Schema] = {}
        for name, node in definitions:
            target = node.child["$ref"] if node.keywords == ["$ref"] else node
            is_elsewhere = target.location.file != node.location.file
            if self._library.descriptions and is_elsewhere and target not in named.values():
                node.name, node, target.name = "", target, name
            if name in named:
                node.name = name = _unused(name, named)
            named[name] = node
        return named


def _named_bodies(bodies: _Named, definitions: dict[str, Schema]) -> dict[str, Schema]:
    """A body needs no type of its own if it is a named schema, or a plain value such as a text."""
    named: dict[str, Schema] = {}
    taken, known = {*map(type_name, definitions)}, set(definitions.values())
    for name, node in bodies:
        while node.keywords == ["$ref"] and node not in known and node.child["$ref"] is not node:
            known.add(node)
            node = node.child["$ref"]
        if node not in known and any(node.edges()):
            own = type_name(node.name) or name
            node.name = _unused(f"{own}Body" if own in taken else own, taken)
            named[node.name] = node
            taken.add(node.name)
        known.add(node)
    return named


def _unused(name: str, taken: Container[str]) -> str:
    return next(
        each for each in chain([name], (f"{name}{n}" for n in count(2))) if each not in taken
    )


def _name_of_root(root: Schema) -> str:
    return pascal_case(root.title if is_name_like(root.title) else root.name)
