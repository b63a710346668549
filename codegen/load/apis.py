"""Knows the kinds of API description, and rewrites their schemas in the terms of JSON Schema.

Every subschema stays at its place, so that references and messages still fit the file. That is why
`nullable`, `discriminator`, `readOnly` and `writeOnly` are left for the graph to read.
"""

import re
from typing import NamedTuple
from urllib.parse import quote

from ..drafts import KEYWORDS, Draft, draft_named, with_subschemas
from ..refusal import Location, RefusalError, Warnings
from ..schema import Json


class Api(NamedTuple):
    """A kind of API description."""

    label: str
    draft: Draft = Draft.V2020
    schemas: tuple[str, ...] = ("components", "schemas")
    """Where its named schemas stand."""
    hides_siblings: bool = False
    """Whether it reads nothing beside `$ref`, though `draft` does."""


OPENAPI_3_1, ASYNCAPI = Api("OpenAPI 3.1"), Api("AsyncAPI", Draft.V7)
_VERSIONS = {
    "openapi": {r"3\.0\b": Api("OpenAPI 3.0", hides_siblings=True), r"3\.[12]\b": OPENAPI_3_1},
    "swagger": {r"2(\.0)?$": Api("Swagger 2", schemas=("definitions",), hides_siblings=True)},
    "asyncapi": {r"[23]\.": ASYNCAPI},
}
_OTHER_KINDS = {
    "swaggerVersion": "Swagger 1",
    "openrpc": "OpenRPC",
    "arazzo": "Arazzo",
    "overlay": "An OpenAPI overlay",
    "smithy": "Smithy",
    "discoveryVersion": "Google's discovery format",
}
_SUPPORTED = "OpenAPI 3.0 to 3.2, Swagger 2, and AsyncAPI 2 and 3 are"
_OWN_DIALECT = re.compile(r"https?://spec\.openapis\.org/oas/3\.[12]/dialect/")
_RANGES = {
    **{f"int{bits}": (-(2 ** (bits - 1)), 2 ** (bits - 1) - 1) for bits in (8, 16, 32, 64)},
    **{f"uint{bits}": (0, 2**bits - 1) for bits in (8, 16, 32, 64)},
}
_BASE64 = "^([A-Za-z0-9+/]{4})*([A-Za-z0-9+/]{2}==|[A-Za-z0-9+/]{3}=)?$"
_ONLY_HINTS = ("float", "double", "decimal", "binary", "password", "unixtime")


def api_of(document: Json, location: Location) -> Api | None:
    """None if the document describes no API."""
    if not isinstance(document, dict):
        return None
    for key in (key for key in _VERSIONS if key in document):
        for pattern, api in _VERSIONS[key].items():
            if re.match(pattern, str(document[key])):
                return _in_its_dialect(api, document.get("jsonSchemaDialect"), location)
        raise RefusalError(location.at(key), f"this version is not supported; {_SUPPORTED}")
    for key in (key for key in _OTHER_KINDS if isinstance(document.get(key), str)):
        raise RefusalError(location.at(key), f"{_OTHER_KINDS[key]} is not supported; {_SUPPORTED}")
    if isinstance(info := document.get("info"), dict) and "getpostman" in str(info.get("schema")):
        raise RefusalError(location.at("info"), f"Postman's format is not supported; {_SUPPORTED}")
    return None


def is_own_dialect(uri: object) -> bool:
    """Whether a `$schema` names OpenAPI's dialect of JSON Schema."""
    return bool(_OWN_DIALECT.match(str(uri)))


def _in_its_dialect(api: Api, dialect: object, location: Location) -> Api:
    if dialect is None or is_own_dialect(dialect):
        return api
    if draft := draft_named(dialect):
        return api._replace(draft=draft)
    raise RefusalError(location.at("jsonSchemaDialect"), "not a dialect that is supported")


def as_json_schema(
    schema: Json, api: Api, place: Location, warnings: Warnings, anchor: Location | None = None
) -> Json:
    """`anchor` is the outermost schema around this one that has `$recursiveAnchor: true`."""
    if not isinstance(schema, dict):
        return schema
    if schema.get("$recursiveAnchor") is True:
        anchor = anchor or place
    if api.hides_siblings and "$ref" in schema:
        ignored = [keyword for keyword in schema if keyword in KEYWORDS and keyword != "$ref"]
        for keyword in ignored:
            hint = f"ignored: {api.label} reads nothing beside `$ref`; put both in an `allOf`"
            warnings.add(place.at(keyword), hint)
        schema = {keyword: value for keyword, value in schema.items() if keyword not in ignored}
    schema = with_subschemas(
        schema,
        api.draft,
        lambda steps, member: as_json_schema(member, api, place.at(*steps), warnings, anchor),
    )
    if is_own_dialect(schema.get("$schema")):
        del schema["$schema"]
    if schema.get("x-nullable") is True:
        schema["nullable"] = True
    if schema.get("type") == "file":  # Swagger's name for binary content
        schema["type"] = "string"
    if api.draft > Draft.V4:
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
