"""A schema file, and its nodes seen as plain lists of constraints."""

import json
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self
from urllib.parse import unquote

import jsonschema_rs
import orjson

from codegen.refusal import RefusalError

Json = Any

ANNOTATIONS = frozenset(
    {"$comment", "default", "deprecated", "description", "discriminator", "examples"}
    | {"readOnly", "title", "writeOnly"}
)
DEFINITIONS = ("$defs", "definitions")
DEPENDENCIES = ("dependencies", "dependentRequired", "dependentSchemas")
_STRUCTURE = frozenset({"$schema", "$id", "$ref", "allOf", *DEFINITIONS})
_ONE_SUBSCHEMA = ("not", "if", "then", "else", "items", "contains")
_ONE_SUBSCHEMA_FOR_KEYS = ("additionalProperties", "propertyNames")
_LISTED_SUBSCHEMAS = ("allOf", "anyOf", "oneOf")
_NAMED_SUBSCHEMAS = ("properties", "patternProperties", *DEFINITIONS, *DEPENDENCIES)


def join(pointer: str, *steps: str | int) -> str:
    return pointer + "".join("/" + str(s).replace("~", "~0").replace("/", "~1") for s in steps)


def map_subschemas(node: Json, change: Callable[[Json, tuple[str | int, ...]], Json]) -> Json:
    """Copy `node`, putting each subschema and the steps that lead to it through `change`."""
    copied = dict(node)
    for keyword, value in node.items():
        if keyword in _ONE_SUBSCHEMA or keyword in _ONE_SUBSCHEMA_FOR_KEYS:
            copied[keyword] = change(value, (keyword,))
        elif keyword in _LISTED_SUBSCHEMAS:
            copied[keyword] = [change(member, (keyword, i)) for i, member in enumerate(value)]
        elif keyword in _NAMED_SUBSCHEMAS:
            copied[keyword] = {
                name: member if isinstance(member, list) else change(member, (keyword, name))
                for name, member in value.items()
            }
    return copied


@dataclass(frozen=True)
class Part:
    """Constraints from one node. A value must satisfy every part of its schema."""

    pointer: str
    keywords: dict[str, Json]

    def without(self, *keywords: str) -> Self:
        kept = {name: value for name, value in self.keywords.items() if name not in keywords}
        return type(self)(self.pointer, kept)


def values_of(keyword: str, parts: Iterable[Part]) -> list[Json]:
    return [part.keywords[keyword] for part in parts if keyword in part.keywords]


def without(parts: Iterable[Part], *keywords: str) -> list[Part]:
    return [rest for part in parts if (rest := part.without(*keywords)).keywords]


class Document:
    def __init__(self, root: Json) -> None:
        self.root = root

    @classmethod
    def read(cls, path: Path) -> Self:
        try:
            text = path.read_text(encoding="utf-8-sig")
            orjson.loads(text)  # `json` would let NaN and lone surrogates through
            return cls(json.loads(text, object_pairs_hook=_refuse_repeated_keys))
        except (OSError, ValueError) as error:
            raise RefusalError("", "not readable as UTF-8 JSON", str(error)) from None

    def at(self, pointer: str) -> Json:
        node = self.root
        for step in pointer.split("/")[1:]:
            key = step.replace("~1", "/").replace("~0", "~")
            node = node[int(key) if isinstance(node, list) else key]
        return node

    def target(self, pointer: str) -> str:
        """The pointer that the `$ref` of a node names."""
        return unquote(self.at(pointer)["$ref"]).removeprefix("#")

    def definitions(self) -> Iterator[tuple[str, str]]:
        """The name and pointer of each top-level definition."""
        for keyword in DEFINITIONS:
            yield from ((name, join("", keyword, name)) for name in self.root.get(keyword, ()))

    def description(self, pointer: str) -> str:
        node = self.at(pointer) if not pointer.startswith(SYNTHETIC) else False
        return "" if isinstance(node, bool) else str(node.get("description", ""))

    def parts(self, pointer: str) -> list[Part]:
        """The constraints of a node, with `$ref` and `allOf` spread out."""
        node = self.at(pointer)
        if isinstance(node, bool):
            return [] if node else [Part(pointer, {"enum": []})]
        found = self.parts(self.target(pointer)) if "$ref" in node else []
        found += without([Part(pointer, node)], *ANNOTATIONS, *_STRUCTURE)
        for index in range(len(node.get("allOf", ()))):
            found += self.parts(join(pointer, "allOf", index))
        return found

    def children(self, parts: Iterable[Part], keyword: str) -> list[Part]:
        """The parts of every subschema that `parts` hold under `keyword`."""
        holders = (part for part in parts if keyword in part.keywords)
        return [child for part in holders for child in self.parts(join(part.pointer, keyword))]

    def inline(self, parts: Iterable[Part]) -> Json:
        """One self-contained schema for `parts`: no references, annotations or dependencies."""
        schemas = [schema for part in parts for schema in self._inline(part)]
        if {"enum": []} in schemas:
            return False
        return {"allOf": schemas} if len(schemas) > 1 else schemas[0] if schemas else True

    def accepts(self, parts: Iterable[Part], value: Json) -> bool:
        validator = jsonschema_rs.Draft202012Validator(self.inline(parts), validate_formats=True)
        return validator.is_valid(value)

    def _inline(self, part: Part) -> Iterator[Json]:
        schema = map_subschemas(
            part.keywords, lambda _, steps: self.inline(self.parts(join(part.pointer, *steps)))
        )
        if "additionalProperties" in schema:  # it depends on names that a type may have taken over
            declared = dict.fromkeys(self.at(part.pointer).get("properties", ()), True)
            schema["properties"] = declared | schema.get("properties", {})
        for keyword in DEPENDENCIES:
            for key, needs in schema.pop(keyword, {}).items():
                then = {"required": needs} if isinstance(needs, list) else needs
                yield {"if": {"type": "object", "required": [key]}, "then": then}
        if schema:
            yield schema


SYNTHETIC = "(generated)"
"""The pointer of a part that stands nowhere in the file."""


def _refuse_repeated_keys(pairs: list[tuple[str, Json]]) -> Json:
    members: dict[str, Json] = {}
    for key, value in pairs:
        if key in members:
            raise ValueError(f"the key {key!r} stands twice in one object, so one would be lost")
        members[key] = value
    return members
