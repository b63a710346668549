"""Rewrites the schemas of OpenAPI 3.0 and 3.1 in the terms of JSON Schema 2020-12.

Every subschema stays at its place, so that references and messages still fit the file. That is why
`nullable` is left for the graph to read.
"""

import re

from ..drafts import KEYWORDS, Draft, with_subschemas
from ..refusal import Location, RefusalError, Warnings
from ..schema import Json

SCHEMAS = ("components", "schemas")
_RANGES = {
    **{f"int{bits}": (-(2 ** (bits - 1)), 2 ** (bits - 1) - 1) for bits in (8, 16, 32, 64)},
    **{f"uint{bits}": (0, 2**bits - 1) for bits in (8, 16, 32, 64)},
}
_BASE64 = "^([A-Za-z0-9+/]{4})*([A-Za-z0-9+/]{2}==|[A-Za-z0-9+/]{3}=)?$"
_ONLY_HINTS = ("float", "double", "decimal", "binary", "password", "unixtime")


def version_of(document: Json, location: Location) -> str | None:
    """Such as `3.1`, or None if this is not an OpenAPI document."""
    if not (isinstance(document, dict) and "openapi" in document):
        return None
    if version := re.match(r"3\.[01]\b", str(document["openapi"])):
        return version[0]
    raise RefusalError(location.at("openapi"), "only OpenAPI 3.0 and 3.1 are supported")


def as_json_schema(schema: Json, version: str, location: Location, warnings: Warnings) -> Json:
    if not isinstance(schema, dict):
        return schema
    if version == "3.0" and "$ref" in schema:
        ignored = [keyword for keyword in schema if keyword in KEYWORDS and keyword != "$ref"]
        for keyword in ignored:
            hint = "ignored: OpenAPI 3.0 reads nothing beside `$ref`; put both in an `allOf`"
            warnings.add(location.at(keyword), hint)
        schema = {keyword: value for keyword, value in schema.items() if keyword not in ignored}
    schema = with_subschemas(
        schema,
        Draft.V2020,
        lambda steps, member: as_json_schema(member, version, location.at(*steps), warnings),
    )
    _rewrite_bounds(schema)
    _rewrite_format(schema)
    if isinstance(schema.get("allOf"), list) and any(map(_says_only_nullable, schema["allOf"])):
        schema["nullable"] = True  # its author means the whole
    return schema


def _rewrite_bounds(schema: dict[str, Json]) -> None:
    """3.0 has `exclusiveMinimum: true` beside `minimum`, and files that say 3.1 often keep that."""
    for flag, bound in (("exclusiveMinimum", "minimum"), ("exclusiveMaximum", "maximum")):
        if isinstance(schema.get(flag), bool) and schema.pop(flag) and bound in schema:
            schema[flag] = schema.pop(bound)


def _rewrite_format(schema: dict[str, Json]) -> None:
    name = schema.get("format")
    if not isinstance(name, str):
        return
    if name in _RANGES:
        for bound, limit, tighter in zip(
            ("minimum", "maximum"), _RANGES[name], (max, min), strict=True
        ):
            if isinstance(given := schema.get(bound, limit), int | float):
                schema[bound] = tighter(given, limit)
    elif name == "byte":
        schema.setdefault("pattern", _BASE64)
    elif name not in _ONLY_HINTS:
        return
    del schema["format"]


def _says_only_nullable(schema: Json) -> bool:
    return (
        isinstance(schema, dict) and schema.get("nullable") is True and not schema.keys() & KEYWORDS
    )
