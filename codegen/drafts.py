"""What each draft of JSON Schema defines."""

from collections.abc import Callable, Iterator
from enum import IntEnum
from functools import cache

import jsonschema_rs

from .schema import Json


class Draft(IntEnum):
    V4 = 4
    V6 = 6
    V7 = 7
    V2019 = 2019
    V2020 = 2020

    @property
    def label(self) -> str:
        return {2019: "2019-09", 2020: "2020-12"}.get(self, f"draft-0{self.value}")

    @property
    def option(self) -> str:
        """As `--draft` spells it."""
        return self.label.removeprefix("draft-0")

    @classmethod
    def called(cls, option: str) -> "Draft":
        return next(draft for draft in cls if draft.option == option)

    @property
    def uri(self) -> str:
        if self <= Draft.V7:
            return f"http://json-schema.org/{self.label}/schema"
        return f"https://json-schema.org/draft/{self.label}/schema"

    @property
    def id_keyword(self) -> str:
        return "id" if self is Draft.V4 else "$id"

    def defines(self, keyword: str) -> bool:
        return keyword in KEYWORDS and _FIRST.get(keyword, Draft.V4) <= self <= _LAST.get(
            keyword, Draft.V2020
        )

    def hides_siblings(self, schema: dict[str, Json]) -> bool:
        return self <= Draft.V7 and "$ref" in schema


LIMITS = (
    *("const", "enum", "minLength", "maxLength", "pattern", "format"),
    *("minimum", "exclusiveMinimum", "maximum", "exclusiveMaximum", "multipleOf"),
    *("minItems", "maxItems", "uniqueItems", "minContains", "maxContains"),
    *("required", "minProperties", "maxProperties", "dependentRequired"),
)
ONE_SCHEMA = (
    *("not", "if", "then", "else", "items", "additionalItems", "contains", "unevaluatedItems"),
    *("additionalProperties", "propertyNames", "unevaluatedProperties"),
)
SCHEMA_LISTS = ("allOf", "anyOf", "oneOf", "prefixItems")
SCHEMA_MAPS = ("properties", "patternProperties", "dependentSchemas", "dependencies")
REFERENCES = ("$ref", "$recursiveRef", "$dynamicRef")
DEFINITIONS = ("$defs", "definitions")
KEYWORDS = ("type", *LIMITS, *ONE_SCHEMA, *SCHEMA_LISTS, *SCHEMA_MAPS, *REFERENCES)
"""Those that decide what is valid."""

_FIRST = {
    **dict.fromkeys(("const", "contains", "propertyNames"), Draft.V6),
    **dict.fromkeys(("if", "then", "else"), Draft.V7),
    **dict.fromkeys(("dependentRequired", "dependentSchemas", "$recursiveRef"), Draft.V2019),
    **dict.fromkeys(("minContains", "maxContains"), Draft.V2019),
    **dict.fromkeys(("unevaluatedItems", "unevaluatedProperties"), Draft.V2019),
    **dict.fromkeys(("prefixItems", "$dynamicRef"), Draft.V2020),
}
_LAST = {"additionalItems": Draft.V2019, "$recursiveRef": Draft.V2019}
_LIBRARY_DRAFTS = {
    Draft.V4: jsonschema_rs.Draft4,
    Draft.V6: jsonschema_rs.Draft6,
    Draft.V7: jsonschema_rs.Draft7,
    Draft.V2019: jsonschema_rs.Draft201909,
    Draft.V2020: jsonschema_rs.Draft202012,
}


def draft_named(uri: object) -> Draft | None:
    address = str(uri).rstrip("#").partition("://")[2]
    if address == "json-schema.org/schema":  # "the latest"
        return Draft.V2020
    return next((draft for draft in Draft if draft.uri.partition("://")[2] == address), None)


@cache
def formats(draft: Draft) -> frozenset[str]:
    return frozenset(jsonschema_rs.known_formats(_LIBRARY_DRAFTS[draft]))


def metaschema(uri: str) -> Json | None:
    """One of the standard's own documents, which jsonschema-rs carries."""
    for draft in Draft:
        if uri.startswith(draft.uri.removesuffix("schema")):
            registry = jsonschema_rs.Registry([("urn:meta", {"$ref": draft.uri})])
            try:
                return registry.resolver("urn:meta").lookup(uri).contents
            except (ValueError, jsonschema_rs.ReferencingError):
                return None
    return None


def subschemas(schema: dict[str, Json], draft: Draft) -> Iterator[tuple[tuple[str, ...], Json]]:
    """Each schema directly inside a valid one, with the steps to it."""
    for keyword, value in schema.items():
        is_known = draft.defines(keyword)
        if keyword in DEFINITIONS or (is_known and keyword in SCHEMA_MAPS):
            members = value.items() if isinstance(value, dict) else ()
            yield from (((keyword, key), m) for key, m in members if isinstance(m, dict | bool))
        elif is_known and keyword in (*ONE_SCHEMA, *SCHEMA_LISTS):
            if isinstance(value, list):
                yield from (((keyword, str(index)), member) for index, member in enumerate(value))
            else:
                yield (keyword,), value


def with_subschemas(
    schema: dict[str, Json], draft: Draft, replace: Callable[[tuple[str, ...], Json], Json]
) -> dict[str, Json]:
    """A copy in which `replace` has given each schema directly inside this one."""
    copy = dict(schema)
    for steps, member in subschemas(schema, draft):
        keyword, *inner = steps
        if not inner:
            copy[keyword] = replace(steps, member)
            continue
        if copy[keyword] is schema[keyword]:
            copy[keyword] = copy[keyword].copy()
        place = int(inner[0]) if isinstance(copy[keyword], list) else inner[0]
        copy[keyword][place] = replace(steps, member)
    return copy
