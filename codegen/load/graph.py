"""Rewrites schemas of every draft as nodes of 2020-12, and resolves their references."""

import json
from collections import defaultdict, deque
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import TypeAlias

from .. import check, patterns
from ..config import MAX_TYPES
from ..drafts import KEYWORDS, LIMITS, REFERENCES, Draft, formats, subschemas
from ..refusal import Location, RefusalError, Warnings
from ..schema import TYPE_NAMES, Json, Kind, Schema
from .intentions import Discriminator, Intentions
from .references import RECURSIVE_ANCHOR, Library, Site

_Scope: TypeAlias = frozenset[tuple[str, Site]]
"""The outermost site of each dynamic anchor on the way here."""

RENAMED_FROM = "x-renamed-from"
_VALUE_NAMES = ("x-enumNames", "x-enum-varnames", "enumNames")
_COUNTS = ("Length", "Items", "Contains", "Properties")


class Graph:
    def __init__(self, warnings: Warnings, chosen_draft: Draft | None) -> None:
        self.library, self.intentions = Library(warnings, chosen_draft), Intentions()
        self.nodes: dict[tuple[Site, _Scope], Schema] = {}
        self.faults = defaultdict[Schema, list[RefusalError]](list)
        self._unfilled: deque[tuple[Site, _Scope]] = deque()
        self._warnings = warnings

    def node_in(self, file: Site, site: Site) -> Schema:
        """The node of a site, as it is met from the top of its file."""
        return self.node(site, _entered(frozenset(), file))

    def node(self, site: Site, scope: _Scope) -> Schema:
        """A site has a node for each meaning that its dynamic references can have."""
        key = site, _entered(scope, site)
        if key not in self.nodes:
            if len(self.nodes) > len(self.library.sites) + MAX_TYPES:
                hint = f"dynamic references would copy more than {MAX_TYPES:,} schemas, the limit"
                raise RefusalError(site.location, hint)
            self.nodes[key] = Schema(site.location, name=_name(site))
            self._unfilled.append(key)
        return self.nodes[key]

    def fill(self) -> None:
        while self._unfilled:
            site, scope = key = self._unfilled.popleft()
            if site.faults:
                self.faults[self.nodes[key]] += site.faults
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
        if site.resource.api:
            is_nullable = (content := dict(content)).pop("nullable", None) is True
            self._note_intentions(node, site, scope)
        check.for_ignored_keywords(content, draft, site.location, self._warnings)
        node.title, node.description = content.get("title", ""), _description(content)
        node.defaults = (content["default"],) if "default" in content else ()
        node.renamed_from = content.get(RENAMED_FROM)
        if not isinstance(node.renamed_from, str | None):
            self.faults[node].append(
                RefusalError(site.location.at(RENAMED_FROM), "must be the old key")
            )
        if draft.hides_siblings(content):
            content = {"$ref": content["$ref"]}
        content = {keyword: value for keyword, value in content.items() if draft.defines(keyword)}

        node.kinds = _kinds(content.get("type"), draft)
        with self._noting_a_fault(node):
            node.limits = _limits(content, draft, site.location)
        for steps, _ in subschemas(content, draft):
            member = self.node(self.library.sites[site.location.at(*steps)], scope)
            with self._noting_a_fault(node):
                _attach(node, steps, member, is_tuple=isinstance(content.get("items"), list))
        for keyword in (each for each in REFERENCES if each in content):
            with self._noting_a_fault(node):
                target = self.node(self._target(site, keyword, scope), scope)
                if "$ref" in node.child:
                    another = Schema(site.location, child={"$ref": target})
                    node.lists.setdefault("allOf", []).append(another)
                else:
                    node.child["$ref"] = target
        if "if" not in node.child:
            node.child = {k: v for k, v in node.child.items() if k not in ("then", "else")}
        if is_nullable and (rest := _allow_null(node)):
            self.intentions.without_null[node] = rest

    def _note_intentions(self, node: Schema, site: Site, scope: _Scope) -> None:
        content, place = site.content, site.location.at("discriminator")
        if content.get("readOnly") is True or content.get("writeOnly") is True:
            self.intentions.one_way.add(node)
        if tag := content.get("x-discriminator-value") or content.get("x-ms-discriminator-value"):
            self.intentions.own_tags[node] = str(tag)
        written = content.get("discriminator")
        if isinstance(written, str):  # as Swagger and AsyncAPI have it
            written = {"propertyName": written}
        if not (isinstance(written, dict) and isinstance(written.get("propertyName"), str)):
            return
        mapping = {}
        for tag, target in m.items() if isinstance(m := written.get("mapping"), dict) else ():
            try:
                mapping[tag] = self.node(
                    self._mapped(site, str(target), place.at("mapping", tag)), scope
                )
            except RefusalError as fault:
                self._warnings.add(place, f"ignored: {fault}")
        self.intentions.discriminators[node] = Discriminator(written["propertyName"], mapping)

    def _mapped(self, site: Site, target: str, place: Location) -> Site:
        """A value of `mapping` is the name of a component, or else a reference."""
        assert site.resource.api
        pointer = Location("", (*site.resource.api.schemas, target)).pointer
        named = (self.library.follow(file, pointer) for file in self.library.descriptions)
        return next(filter(None, named), None) or self.library.find(site, target, place)

    @contextmanager
    def _noting_a_fault(self, node: Schema) -> Iterator[None]:
        """Loading goes on, so that one run reports every fault."""
        try:
            yield
        except RefusalError as fault:
            self.faults[node].append(fault)

    def _target(self, site: Site, keyword: str, scope: _Scope) -> Site:
        target = self.library.resolve(site, keyword)
        fragment = site.content[keyword].partition("#")[2]
        anchor = RECURSIVE_ANCHOR if keyword == "$recursiveRef" else fragment
        is_dynamic = keyword != "$ref" and target.resource.dynamic_anchors.get(anchor) is target
        return dict(scope).get(anchor, target) if is_dynamic else target


def _allow_null(node: Schema) -> Schema | None:
    """OpenAPI's authors mean "or null" by `nullable`, whatever keyword stands beside it.

    Returns the node that then holds its keywords, if that is a new one.
    """
    if not (node.in_place() or node.limits.keys() & {"enum", "const"}):
        node.kinds |= Kind.NULL
        return None
    rest = replace(node, name="", defaults=(), renamed_from=None)
    node.kinds, node.limits, node.child, node.maps = Kind.ANY, {}, {}, {}
    node.lists = {"anyOf": [rest, Schema(node.location, Kind.NULL)]}
    return rest


def _description(content: dict[str, Json]) -> str:
    """With the names of the values, which a `Literal` has no place for."""
    names = next((n for key in _VALUE_NAMES if isinstance(n := content.get(key), list)), [])
    named = list(zip(content.get("enum", ()), names, strict=False))
    for branch in (*content.get("oneOf", ()), *content.get("anyOf", ())):
        if isinstance(branch, dict) and "const" in branch and branch.get("title"):
            named.append((branch["const"], branch["title"]))
    lines = [f"- {json.dumps(value, ensure_ascii=False)}: {name}" for value, name in named]
    paragraphs = [
        content.get("description", ""),
        "\n".join(["The values are:", *lines] if lines else []),
    ]
    return "\n\n".join(filter(None, paragraphs))


def _only_keys(content: Json, location: Location) -> Schema:
    declared = content.get("properties", {}) if isinstance(content, dict) else {}
    members = {key: _only_keys(m, location.at("properties", key)) for key, m in declared.items()}
    return Schema(location, maps={"properties": members} if members else {})


def _entered(scope: _Scope, site: Site) -> _Scope:
    anchors = site.resource.dynamic_anchors
    return frozenset((anchors | dict(scope)).items()) if anchors else scope


def _name(site: Site) -> str:
    match site.location.path:
        case ():
            return Path(site.location.file).name.partition(".")[0]
        case (name,) if site.resource.api and name not in KEYWORDS:  # in a file of an API's parts
            return name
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
