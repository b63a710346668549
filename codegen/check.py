"""Stage 2: refuses what is not a sound schema, and warns of what its draft would ignore."""

from collections import defaultdict
from collections.abc import Iterable
from difflib import get_close_matches
from functools import cache
from graphlib import CycleError, TopologicalSorter

import jsonschema_rs

from .drafts import DEFINITIONS, KEYWORDS, Draft, formats, with_subschemas
from .refusal import Location, RefusalError, Warnings
from .schema import Json, Schema

_ANNOTATIONS = {
    *("$schema", "$id", "id", "$anchor", "$dynamicAnchor", "$recursiveAnchor", "$vocabulary"),
    *("$comment", "title", "description", "default", "examples", "example", "deprecated"),
    *("readOnly", "writeOnly", "contentEncoding", "contentMediaType", "contentSchema"),
    *("discriminator", "xml", "externalDocs"),  # OpenAPI's
    *DEFINITIONS,
}
_NEEDS = {"then": "if", "else": "if", "minContains": "contains", "maxContains": "contains"}
_BY_LOWER_CASE = {keyword.lower(): keyword for keyword in KEYWORDS}
_LONGEST_MESSAGE = 200


def is_valid(schema: Json, draft: Draft) -> bool:
    return isinstance(schema, bool) or _metaschema(draft).is_valid(schema)


def without_faults(
    schema: Json, draft: Draft, location: Location
) -> tuple[Json, list[RefusalError]]:
    """A schema less its own invalid keywords, and a fault for each. Its subschemas are not checked."""
    shallow = schema
    if isinstance(schema, dict):
        shallow = with_subschemas(schema, draft, lambda _, m: {} if isinstance(m, dict) else m)
    if is_valid(shallow, draft):
        return schema, []
    by_keyword = defaultdict[object, list[jsonschema_rs.ValidationError]](list)
    for error in _metaschema(draft).iter_errors(shallow):
        by_keyword[next(iter(error.instance_path), None)].append(error)
    faults = []
    for error in map(_deepest, by_keyword.values()):
        hint = f"not a valid {draft.label} schema: {error.message[:_LONGEST_MESSAGE]}"
        if any(is_valid(shallow, other) for other in Draft if other < draft):
            hint += "; if it is written in an earlier draft, name that in `$schema` or with --draft"
        faults.append(RefusalError(location.at(*error.instance_path), hint))
    if None in by_keyword:
        return True, faults
    return {
        keyword: value for keyword, value in schema.items() if keyword not in by_keyword
    }, faults


def for_ignored_keywords(
    schema: dict[str, Json], draft: Draft, location: Location, warnings: Warnings
) -> None:
    for keyword in schema:
        if reason := _why_ignored(keyword, schema, draft):
            warnings.add(location.at(keyword), f"ignored: {reason}")


def for_endless_references(nodes: Iterable[Schema]) -> None:
    try:
        TopologicalSorter({node: node.in_place() for node in nodes}).prepare()
    except CycleError as error:
        node = next(node for node in error.args[1] if "$ref" in node.child)
        hint = "leads back to itself without entering a property or an item, so no check would end"
        raise RefusalError(node.location.at("$ref"), hint) from None


def _why_ignored(keyword: str, schema: dict[str, Json], draft: Draft) -> str | None:
    if keyword in _ANNOTATIONS or keyword.startswith("x-"):
        return None
    if keyword == "nullable":
        return 'JSON Schema has no `nullable`; add "null" to `type`' if schema[keyword] else None
    if keyword not in KEYWORDS:
        meant = _near_miss(keyword)
        return meant and f"not a keyword; did you mean `{meant}`?"
    if not draft.defines(keyword):
        return f"{draft.label} has no such keyword"
    if keyword != "$ref" and draft.hides_siblings(schema):
        return f"{draft.label} reads nothing beside `$ref`; put both in an `allOf`"
    if keyword in _NEEDS and _NEEDS[keyword] not in schema:
        return f"it needs `{_NEEDS[keyword]}` beside it"
    if keyword == "format" and schema[keyword] not in formats(draft):
        return f"{draft.label} has no format {schema[keyword]!r}; write it as a `pattern`"
    return None


@cache
def _near_miss(keyword: str) -> str | None:
    close = get_close_matches(keyword.lower(), _BY_LOWER_CASE, n=1, cutoff=0.75)
    # A longer word that merely holds a keyword, such as `enumNames`, is some editor's own.
    is_near = close and abs(len(close[0]) - len(keyword)) <= 2
    return _BY_LOWER_CASE[close[0]] if is_near else None


def _deepest(errors: Iterable[jsonschema_rs.ValidationError]) -> jsonschema_rs.ValidationError:
    """Where the metaschema allows several forms, the complaint that got furthest."""
    error = max(errors, key=lambda error: len(error.instance_path))
    inner = [error for branch in getattr(error.kind, "context", ()) for error in branch]
    return _deepest(inner) if inner else error


@cache
def _metaschema(draft: Draft) -> jsonschema_rs.Validator:
    # Patterns and references get messages of their own, so their formats are left alone here.
    schema = {"$schema": draft.uri, "$ref": draft.uri}
    return jsonschema_rs.validator_for(schema, validate_formats=False, offline=True)
