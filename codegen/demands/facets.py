"""Cuts a schema into facets: demands that can each be met by a type or by a rule."""

import json
from collections.abc import Iterator
from dataclasses import dataclass

from ..schema import Json, Kind, Schema
from ..walk import closure

# Keywords that mean something only together are one facet, named for the first.
_TOGETHER = {
    "properties": ("properties", "patternProperties", "additionalProperties"),
    "items": ("items", "prefixItems"),
    "contains": ("contains", "minContains", "maxContains"),
    "if": ("if", "then", "else"),
}
_FACET_OF = {keyword: facet for facet, keywords in _TOGETHER.items() for keyword in keywords}
_KEYWORDS_BY_KIND = {
    Kind.STRING: "minLength maxLength pattern format",
    Kind.NUMBER: "minimum exclusiveMinimum maximum exclusiveMaximum multipleOf",
    Kind.ARRAY: "items contains minItems maxItems uniqueItems unevaluatedItems",
    Kind.OBJECT: "properties required propertyNames minProperties maxProperties "
    "dependentRequired dependentSchemas unevaluatedProperties",
}
APPLIES_TO = {keyword: kind for kind, text in _KEYWORDS_BY_KIND.items() for keyword in text.split()}
CHOICES = ("anyOf", "oneOf")
_DEMANDS_NOTHING = {
    "minLength",
    "minItems",
    "minProperties",
    "uniqueItems",
    "required",
    "dependentRequired",
}


@dataclass(frozen=True, eq=False)
class Facet:
    keyword: str
    schema: Schema
    """Stands alone, so that it can be a rule."""

    @property
    def value(self) -> Json:
        return self.schema.limits[self.keyword]

    @property
    def branches(self) -> list[Schema]:
        return self.schema.lists[self.keyword]


class Facets:
    """Equal limits give the same facet, so that types which differ only in place are equal."""

    def __init__(self) -> None:
        self._by_node: dict[Schema, list[Facet]] = {}
        self._by_text: dict[str, Facet] = {}

    def own(self, node: Schema) -> list[Facet]:
        """Those of the node itself, without its `type`, `$ref` and `allOf`."""
        if node not in self._by_node:
            self._by_node[node] = list(self._cut(node))
        return self._by_node[node]

    def limit(self, keyword: str, value: Json, near: Schema) -> Facet:
        facet = Facet(keyword, Schema(near.location, limits={keyword: value}))
        return self._by_text.setdefault(json.dumps([keyword, value]), facet)

    def _cut(self, node: Schema) -> Iterator[Facet]:
        for keyword in dict.fromkeys(_FACET_OF.get(keyword, keyword) for keyword in node.keywords):
            if keyword == "const":
                yield self.limit("enum", [node.limits[keyword]], node)
            elif keyword in node.limits:
                if node.limits[keyword] or keyword not in _DEMANDS_NOTHING:
                    yield self.limit(keyword, node.limits[keyword], node)
            elif keyword.startswith("unevaluated"):
                yield from _unevaluated(node, keyword)
            elif keyword not in ("$ref", "allOf"):
                piece = node.only(*_TOGETHER.get(keyword, [keyword]))
                if _demands_something(keyword, piece):
                    yield Facet(keyword, piece)


def conjuncts(*nodes: Schema) -> list[Schema]:
    """The nodes, and all that they bring in by `$ref` and `allOf`, outermost first."""
    found: dict[Schema, None] = {}
    waiting = [*reversed(nodes)]
    while waiting:
        if (node := waiting.pop()) not in found:
            found[node] = None
            waiting += reversed(node.lists.get("allOf", ()))
            waiting += [node.child["$ref"]] if "$ref" in node.child else []
    return list(found)


def in_place_closure(nodes: list[Schema]) -> list[Schema]:
    """The nodes, and all their subschemas that apply to the same value."""
    return closure(nodes, Schema.in_place)


def _demands_something(keyword: str, piece: Schema) -> bool:
    match keyword:
        case "contains":
            return keyword in piece.child
        case "if":
            return len(piece.child) > 1
        case "properties" if piece.maps.get("properties"):
            return True
        case "properties" | "items" | "propertyNames" | "dependentSchemas":
            return not all(member.is_anything for _, member in piece.edges())
    return True


def _unevaluated(node: Schema, keyword: str) -> Iterator[Facet]:
    """Where it is known beforehand what the other keywords evaluate, this is an ordinary facet."""
    rest, parts = node.child[keyword], conjuncts(node)
    is_about_keys = keyword == "unevaluatedProperties"
    takes_all = "additionalProperties" if is_about_keys else "items"
    if rest.is_anything or any(
        takes_all in part.child or (keyword in part.child and part is not node) for part in parts
    ):
        return
    evaluating = {keyword, *_TOGETHER["properties" if is_about_keys else "items"]}
    if not is_about_keys:
        evaluating.add("contains")
    uncertain = _conditional_parts(parts)
    if any(evaluating.intersection(part.keywords) for part in uncertain) or (
        not is_about_keys and any("contains" in part.child for part in parts)
    ):
        yield Facet(keyword, node)
        return

    anything, piece = Schema(node.location), Schema(node.location, child={takes_all: rest})
    if is_about_keys:
        for name in ("properties", "patternProperties"):
            if keys := [key for part in parts for key in part.maps.get(name, ())]:
                piece.maps[name] = dict.fromkeys(keys, anything)
    elif count := max(len(part.lists.get("prefixItems", ())) for part in parts):
        piece.lists["prefixItems"] = [anything] * count
    yield Facet("properties" if is_about_keys else "items", piece)


def _conditional_parts(parts: list[Schema]) -> list[Schema]:
    """The in-place subschemas that count for some values only."""
    conditional = (part.only(*CHOICES, *_TOGETHER["if"], "dependentSchemas") for part in parts)
    return in_place_closure([member for part in conditional for member in part.in_place()])
