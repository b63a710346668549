"""Rewrites the schemas of OpenAPI 3.0 and 3.1 in the terms of JSON Schema 2020-12.

Every subschema stays at its place, so that references and messages still fit the file. That is why
`nullable` is left for the graph to read.
"""

import re
from urllib.parse import quote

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


def as_json_schema(
    schema: Json, version: str, place: Location, warnings: Warnings, anchor: Location | None = None
) -> Json:
    """`anchor` is the outermost schema around this one that has `$recursiveAnchor: true`."""
    if not isinstance(schema, dict):
        return schema
    if schema.get("$recursiveAnchor") is True:
        anchor = anchor or place
    if version == "3.0" and "$ref" in schema:
        ignored = [keyword for keyword in schema if keyword in KEYWORDS and keyword != "$ref"]
        for keyword in ignored:
            hint = "ignored: OpenAPI 3.0 reads nothing beside `$ref`; put both in an `allOf`"
            warnings.add(place.at(keyword), hint)
        schema = {keyword: value for keyword, value in schema.items() if keyword not in ignored}
    schema = with_subschemas(
        schema,
        Draft.V2020,
        lambda steps, member: as_json_schema(member, version, place.at(*steps), warnings, anchor),
    )
    _rewrite_bounds(schema)
    _rewrite_format(schema)
    _rewrite_recursion(schema, anchor)
    _drop_repeats_in_required(schema)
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


def _rewrite_recursion(schema: dict[str, Json], anchor: Location | None) -> None:
    """Real files use these keywords of draft 2019-09 to make a schema contain itself."""
    if isinstance(schema.get("$recursiveAnchor"), bool):
        del schema["$recursiveAnchor"]
    if anchor and schema.get("$recursiveRef") == "#" and "$ref" not in schema:
        del schema["$recursiveRef"]
        schema["$ref"] = f"#{quote(anchor.pointer)}"


def _drop_repeats_in_required(schema: dict[str, Json]) -> None:
    """The standard forbids them, but they can mean only one thing."""
    if isinstance(keys := schema.get("required"), list) and all(isinstance(k, str) for k in keys):
        schema["required"] = list(dict.fromkeys(keys))


def _says_only_nullable(schema: Json) -> bool:
    return (
        isinstance(schema, dict) and schema.get("nullable") is True and not schema.keys() & KEYWORDS
    )
