"""Refuses a schema that breaks its own draft, or uses anything outside the supported list."""

import jsonschema_rs

from codegen import patterns
from codegen.document import (
    ANNOTATIONS,
    DEFINITIONS,
    DEPENDENCIES,
    Document,
    Json,
    join,
    map_subschemas,
)
from codegen.refusal import RefusalError

KEYWORDS_BY_TYPE = {
    "string": ("minLength", "maxLength", "pattern", "format"),
    "number": ("minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum", "multipleOf"),
    "array": ("items", "contains", "minItems", "maxItems", "uniqueItems"),
    "object": (
        *("properties", "required", "additionalProperties", "patternProperties", "propertyNames"),
        *("minProperties", "maxProperties", *DEPENDENCIES),
    ),
}
SUPPORTED = frozenset(
    {"type", "const", "enum", "$ref", "allOf", "anyOf", "oneOf", "not", "if", "then", "else"}
).union(DEFINITIONS, ANNOTATIONS, *KEYWORDS_BY_TYPE.values())
FORMATS = ("date", "date-time", "uuid")

_DRAFT_7 = "http://json-schema.org/draft-07/schema"
# What each draft would ignore, and the keyword that it has for the purpose.
_IGNORED_BY_DRAFT = {
    _DRAFT_7: {"dependentRequired": "dependencies", "dependentSchemas": "dependencies"},
    "https://json-schema.org/draft/2020-12/schema": {"dependencies": "dependentRequired"},
}
_UUID = "^[0-9a-fA-F]{8}(-[0-9a-fA-F]{4}){3}-[0-9a-fA-F]{12}$"
_SUPPORTED_LIST = "docs/schemas.md lists what is supported"


def audit(document: Document) -> None:
    declared = document.root.get("$schema") if isinstance(document.root, dict) else None
    draft = str(declared).removesuffix("#")
    if draft not in _IGNORED_BY_DRAFT:
        raise RefusalError("/$schema", "$schema", f"must be {' or '.join(_IGNORED_BY_DRAFT)}")
    _Audit(document, draft).visit("", ())


class _Audit:
    def __init__(self, document: Document, draft: str) -> None:
        self._document, self._draft = document, draft
        self._visited: set[str] = set()

    def visit(self, pointer: str, ancestors: tuple[str, ...]) -> None:
        if pointer in self._visited:
            return
        node = self._document.at(pointer)
        # Node by node, since the draft-07 metaschema does not look inside `$defs`.
        self._check_against_draft(pointer, node)
        if isinstance(node, dict):
            for keyword in node:
                if hint := self._objection(pointer, node, keyword):
                    raise RefusalError(join(pointer, keyword), keyword, hint)
            ancestors = (*ancestors, pointer)
            if "$ref" in node:
                self.visit(self._resolve(pointer, ancestors), ancestors)
            map_subschemas(node, lambda _, steps: self.visit(join(pointer, *steps), ancestors))
        self._visited.add(pointer)

    def _check_against_draft(self, pointer: str, node: Json) -> None:
        try:
            jsonschema_rs.meta.validate(
                node | {"$schema": self._draft} if isinstance(node, dict) else node
            )
        except jsonschema_rs.ValidationError as error:
            place = join(pointer, *error.instance_path)
            hint = f"not valid by the schema's own draft: {error.message}"
            raise RefusalError(place, place.rpartition("/")[2], hint) from None

    def _objection(self, pointer: str, node: Json, keyword: str) -> str | None:
        value = node[keyword]
        if keyword in ("$schema", "$id"):
            return "is supported only at the root" if pointer else None
        if keyword not in SUPPORTED:
            return f"the models cannot enforce this keyword; {_SUPPORTED_LIST}"
        if replacement := _IGNORED_BY_DRAFT[self._draft].get(keyword):
            return f"this schema's draft ignores it; use {replacement!r}"
        if self._draft == _DRAFT_7 and "$ref" in node and keyword not in {"$ref", *ANNOTATIONS}:
            return "draft-07 ignores keywords beside a $ref; put both in an allOf"
        if keyword in DEFINITIONS and not isinstance(value, dict):
            return "must be an object"
        if keyword in ("then", "else") and "if" not in node:
            return "has no effect without an `if` beside it"
        if keyword == "format" and value not in FORMATS:
            return f"{value!r} is not one of {', '.join(FORMATS)}; write it as a pattern"
        if keyword == "format" and value == "uuid" and self._draft == _DRAFT_7:
            return f"draft-07 has no 'uuid', so validators skip it; use the pattern {_UUID}"
        if keyword == "items" and isinstance(value, list):
            return "tuples are not supported; use an object"
        if keyword in ("pattern", "patternProperties"):
            return patterns.objection([value] if keyword == "pattern" else value)
        return None

    def _resolve(self, pointer: str, ancestors: tuple[str, ...]) -> str:
        target = self._document.target(pointer)
        reference = self._document.at(pointer)["$ref"]
        if reference != "#" and not reference.startswith("#/"):
            hint = f"{reference!r} is not a pointer into this file; copy its target into $defs"
        elif target in ancestors:
            hint = f"{reference!r} is recursive, which is not supported; link by an id instead"
        else:
            try:
                self._document.at(target)
            except (LookupError, TypeError, ValueError):
                hint = f"{reference!r} points at nothing"
            else:
                return target
        raise RefusalError(join(pointer, "$ref"), "$ref", hint)
