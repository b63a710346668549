"""Rewrites schemas of every draft as nodes of 2020-12, and resolves their references."""

import os
from collections import deque
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TypeAlias
from urllib.parse import unquote

from .. import check, patterns
from ..config import MAX_TYPES
from ..drafts import DEFINITIONS, LIMITS, REFERENCES, Draft, formats, subschemas
from ..refusal import Location, RefusalError, RefusalsError, Warnings
from ..schema import TYPE_NAMES, Json, Kind, Schema
from . import openapi
from .references import RECURSIVE_ANCHOR, Library, Site

_Scope: TypeAlias = frozenset[tuple[str, Site]]
"""The outermost site of each dynamic anchor on the way here."""

RENAMED_FROM = "x-renamed-from"
_COUNTS = ("Length", "Items", "Contains", "Properties")


@dataclass(frozen=True)
class Loaded:
    root: Schema
    definitions: dict[str, Schema]
    """Those of the root's own file, whether or not anything refers to them."""
    documents: dict[Path, Json]
    """The files that were read, the root's first."""
    nodes: list[Schema]
    is_openapi: bool

    @property
    def has_only_definitions(self) -> bool:
        return self.root.is_anything and bool(self.definitions)


def load(source: str | Path, warnings: Warnings, draft: Draft = Draft.V2020) -> Loaded:
    """`source` is a file, or `FILE#/pointer` for one schema in it and what that refers to."""
    file, pointer = split_source(source)
    graph = _Graph(warnings)
    library = graph.library
    site = library.open(file, draft)
    scope, definitions = _entered(frozenset(), site), {}
    if pointer:
        if (chosen := library.follow(site, pointer)) is None:
            raise RefusalError(f"{file}#{pointer}", "points at nothing; check its spelling")
        root = graph.node(chosen, scope)
    else:
        root = graph.node(site, scope)
        definitions = {name: graph.node(each, scope) for name, each in _definitions(library, site)}
    graph.fill()
    # With a pointer, what is amiss in the rest of the file does not matter.
    judged = [site for site, _ in graph.nodes] if pointer else library.sites.values()
    if faults := [*(fault for each in judged for fault in each.faults), *graph.faults]:
        raise RefusalsError(faults)
    graph.name_ignored_keys()
    check.for_endless_references(graph.nodes.values())
    is_openapi = site.resource.openapi_version is not None
    return Loaded(root, definitions, library.documents, [*graph.nodes.values()], is_openapi)


def split_source(source: str | Path) -> tuple[Path, str]:
    if os.path.isfile(source):  # noqa: PTH113 (it takes any name without raising)
        return Path(source), ""
    file, _, pointer = str(source).partition("#")
    if pointer and not pointer.startswith("/"):
        raise RefusalError(
            str(source), "what follows `#` must be a pointer, such as `#/$defs/Order`"
        )
    return Path(file), "" if pointer == "/" else unquote(pointer)


def _definitions(library: Library, site: Site) -> Iterator[tuple[str, Site]]:
    if site.resource.openapi_version:
        schemas = next(iter(library.documents.values()))
        for step in openapi.SCHEMAS:
            schemas = schemas.get(step) if isinstance(schemas, dict) else None
        if not (isinstance(schemas, dict) and schemas):
            raise RefusalError(site.location.at(*openapi.SCHEMAS), "this API has no schemas here")
        for name in schemas:
            if member := library.follow(site, Location("", (*openapi.SCHEMAS, name)).pointer):
                yield name, member
    elif isinstance(site.content, dict):
        for steps, _ in subschemas(site.content, site.resource.draft):
            if steps[0] in DEFINITIONS:
                yield steps[1], library.sites[site.location.at(*steps)]


class _Graph:
    def __init__(self, warnings: Warnings) -> None:
        self.library = Library(warnings)
        self.nodes: dict[tuple[Site, _Scope], Schema] = {}
        self.faults: list[RefusalError] = []
        self._unfilled: deque[tuple[Site, _Scope]] = deque()
        self._warnings = warnings

    def node(self, site: Site, scope: _Scope) -> Schema:
        """A site has a node for each meaning that its dynamic references can have."""
        key = site, _entered(scope, site)
        if key not in self.nodes:
            if len(self.nodes) > len(self.library.sites) + MAX_TYPES:
                hint = f"dynamic references would copy more than {MAX_TYPES:,} schemas, the limit"
                raise RefusalError(site.location, hint)
            self.nodes[key] = Schema(site.location, name=_name(site.location))
            self._unfilled.append(key)
        return self.nodes[key]

    def fill(self) -> None:
        while self._unfilled:
            site, scope = key = self._unfilled.popleft()
            if isinstance(site.content, bool):
                self.nodes[key].kinds = Kind.ANY if site.content else Kind.NONE
            else:
                self._fill(self.nodes[key], site, scope)

    def name_ignored_keys(self) -> None:
        """Early drafts ignore `properties` beside `$ref`, yet the author means those keys to exist.

        They become fields that take any value, since a constructor refuses undeclared keys.
        """
        if any("unevaluatedProperties" in node.child for node in self.nodes.values()):
            return  # there, even naming a key would allow it
        for (site, _), node in self.nodes.items():
            if isinstance(site.content, dict) and site.resource.draft.hides_siblings(site.content):
                node.maps = _only_keys(site.content, site.location).maps

    def _fill(self, node: Schema, site: Site, scope: _Scope) -> None:
        content, draft = site.content, site.resource.draft
        is_nullable = False
        if site.resource.openapi_version:
            is_nullable = (content := dict(content)).pop("nullable", None) is True
        check.for_ignored_keywords(content, draft, site.location, self._warnings)
        node.title, node.description = content.get("title", ""), content.get("description", "")
        node.defaults = (content["default"],) if "default" in content else ()
        node.renamed_from = content.get(RENAMED_FROM)
        if not isinstance(node.renamed_from, str | None):
            self.faults.append(RefusalError(site.location.at(RENAMED_FROM), "must be the old key"))
        if draft.hides_siblings(content):
            content = {"$ref": content["$ref"]}
        content = {keyword: value for keyword, value in content.items() if draft.defines(keyword)}

        node.kinds = _kinds(content.get("type"), draft)
        with self._noting_a_fault():
            node.limits = _limits(content, draft, site.location)
        for steps, _ in subschemas(content, draft):
            member = self.node(self.library.sites[site.location.at(*steps)], scope)
            with self._noting_a_fault():
                _attach(node, steps, member, is_tuple=isinstance(content.get("items"), list))
        for keyword in (each for each in REFERENCES if each in content):
            with self._noting_a_fault():
                target = self.node(self._target(site, keyword, scope), scope)
                if "$ref" in node.child:
                    another = Schema(site.location, child={"$ref": target})
                    node.lists.setdefault("allOf", []).append(another)
                else:
                    node.child["$ref"] = target
        if "if" not in node.child:
            node.child = {k: v for k, v in node.child.items() if k not in ("then", "else")}
        if is_nullable:
            _allow_null(node)

    @contextmanager
    def _noting_a_fault(self) -> Iterator[None]:
        """Loading goes on, so that one run reports every fault."""
        try:
            yield
        except RefusalError as fault:
            self.faults.append(fault)

    def _target(self, site: Site, keyword: str, scope: _Scope) -> Site:
        target = self.library.resolve(site, keyword)
        fragment = site.content[keyword].partition("#")[2]
        anchor = RECURSIVE_ANCHOR if keyword == "$recursiveRef" else fragment
        is_dynamic = keyword != "$ref" and target.resource.dynamic_anchors.get(anchor) is target
        return dict(scope).get(anchor, target) if is_dynamic else target


def _allow_null(node: Schema) -> None:
    """OpenAPI's authors mean "or null" by `nullable`, whatever keyword stands beside it."""
    if not (node.in_place() or node.limits.keys() & {"enum", "const"}):
        node.kinds |= Kind.NULL
        return
    rest = replace(node, name="", defaults=(), renamed_from=None)
    node.kinds, node.limits, node.child, node.maps = Kind.ANY, {}, {}, {}
    node.lists = {"anyOf": [rest, Schema(node.location, Kind.NULL)]}


def _only_keys(content: Json, location: Location) -> Schema:
    declared = content.get("properties", {}) if isinstance(content, dict) else {}
    members = {key: _only_keys(m, location.at("properties", key)) for key, m in declared.items()}
    return Schema(location, maps={"properties": members} if members else {})


def _entered(scope: _Scope, site: Site) -> _Scope:
    anchors = site.resource.dynamic_anchors
    return frozenset((anchors | dict(scope)).items()) if anchors else scope


def _name(location: Location) -> str:
    match location.path:
        case ():
            return Path(location.file).name.partition(".")[0]
        case (*_, "$defs" | "definitions", name) | ("components", "schemas", name):
            return name
    return ""


def _kinds(types: str | list[str] | None, draft: Draft) -> Kind:
    kinds = Kind.NONE if types else Kind.ANY
    for name in [types] if isinstance(types, str) else types or ():
        kinds |= Kind.INTEGER if (name, draft) == ("integer", Draft.V4) else TYPE_NAMES[name]
    return kinds


def _limits(content: dict[str, Json], draft: Draft, location: Location) -> dict[str, Json]:
    limits = {keyword: content[keyword] for keyword in LIMITS if keyword in content}
    for keyword, value in limits.items():
        if keyword.endswith(_COUNTS) and keyword.startswith(("min", "max")):
            limits[keyword] = int(value)  # 2.0 is a count too
    if draft is Draft.V4:
        for flag, bound in (("exclusiveMinimum", "minimum"), ("exclusiveMaximum", "maximum")):
            if limits.pop(flag, False):
                limits[flag] = limits.pop(bound)
    if "pattern" in limits:
        limits["pattern"] = _pattern(limits["pattern"], location.at("pattern"))
    if limits.get("format") not in formats(draft):
        limits.pop("format", None)
    for key, needed in content.get("dependencies", {}).items():
        if isinstance(needed, list):
            known = limits.get("dependentRequired", {})
            keys = list(dict.fromkeys([*known.get(key, ()), *needed]))
            limits["dependentRequired"] = known | {key: keys}
    return limits


def _attach(node: Schema, steps: tuple[str, ...], member: Schema, is_tuple: bool) -> None:
    match steps:
        case ("additionalItems",):
            if is_tuple:
                node.child["items"] = member
        case (keyword,):
            node.child[keyword] = member
        case ("items" | "prefixItems", _):
            node.lists.setdefault("prefixItems", []).append(member)
        case ("allOf" | "anyOf" | "oneOf" as keyword, _):
            node.lists.setdefault(keyword, []).append(member)
        case (keyword, key):
            if keyword == "patternProperties":
                key = _pattern(key, member.location)
            members = node.maps.setdefault(keyword.replace("dependencies", "dependentSchemas"), {})
            if key in members:  # two spellings of one thing
                member = Schema(member.location, lists={"allOf": [members[key], member]})
            members[key] = member


def _pattern(pattern: str, location: Location) -> str:
    try:
        return patterns.for_rules(pattern)
    except patterns.UntranslatableError as error:
        hint = f"cannot keep the meaning of the pattern {pattern!r}: {error}"
        raise RefusalError(location, hint) from None
