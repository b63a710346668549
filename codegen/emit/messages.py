"""Says in English what a self-contained piece of schema asks for."""

from collections.abc import Callable, Iterable, Iterator

from ..schema import Json

Path = tuple[str, ...]

_NOUNS = {"null": "null", "integer": "an integer", "array": "an array", "object": "an object"}


class UnwordableError(Exception):
    """The schema has a keyword that no short phrase can say."""


def split(schema: Json, path: Path = ()) -> Iterator[tuple[Path, str, Json]]:
    """Cut a schema into pieces that each blame one key: its path, the requirement, the piece."""
    if isinstance(schema, bool):
        if not schema:
            yield path, "must be absent", False
        return
    rest = dict(schema)
    for member in rest.pop("allOf", ()):
        yield from split(member, path)
    condition = rest.pop("if", True)
    for branch, word in (("then", "when"), ("else", "unless")):
        for subject, requirement, piece in split(rest.pop(branch, True), path):
            requirement += f" {word} {statement(condition, path)}"
            yield subject, requirement, {"if": condition, branch: piece}
    for key, needed in rest.pop("dependentRequired", {}).items():
        for other in needed:
            requirement = f"must be present when {statement({'required': [key]}, path)}"
            yield (*path, other), requirement, {"dependentRequired": {key: [other]}}
    for key, member in rest.pop("dependentSchemas", {}).items():
        for subject, requirement, piece in split(member, path):
            requirement += f" when {statement({'required': [key]}, path)}"
            yield subject, requirement, {"dependentSchemas": {key: piece}}
    for key in rest.pop("required", ()):
        yield (*path, key), "must be present", {"required": [key]}
    properties = rest.pop("properties", {})
    for key, subschema in properties.items():
        for subject, requirement, piece in split(subschema, (*path, key)):
            yield subject, requirement, {"properties": {key: piece}}
    if rest.get("additionalProperties") is True:
        del rest["additionalProperties"]
    if "additionalProperties" in rest and properties:
        rest["properties"] = dict.fromkeys(properties, True)
    if rest:
        yield path, f"must be {meaning(rest)}".replace("must be not ", "must not be ", 1), rest


def meaning(schema: Json) -> str:
    """A phrase that completes "the value must be ..."."""
    return _listed(_phrases(schema), "and") or "anything"


def statement(schema: Json, path: Path = ()) -> str:
    """A clause that completes "when ...", about the value at `path`."""
    if isinstance(schema, bool) or not schema.keys() & {"properties", "required"}:
        return f"{'.'.join(path) or 'it'} is {meaning(schema)}"
    properties = {key: sub for key, sub in schema.get("properties", {}).items() if sub is not True}
    clauses = [statement(subschema, (*path, key)) for key, subschema in properties.items()]
    present = [key for key in schema.get("required", ()) if key not in properties]
    clauses += [f"{'.'.join((*path, key))} is present" for key in present]
    rest = {k: v for k, v in schema.items() if k not in ("type", "properties", "required")}
    return _listed([*clauses, statement(rest, path)] if rest else clauses, "and")


def _phrases(schema: Json) -> list[str]:
    if isinstance(schema, bool):
        return [] if schema else ["absent"]
    if schema.keys() - {*_PHRASES, "if", "then", "else", "allOf"}:
        raise UnwordableError
    phrases = [_PHRASES[keyword](schema[keyword]) for keyword in _PHRASES if keyword in schema]
    for branch, word in (("then", "when"), ("else", "unless")):
        if branch in schema:
            phrases.append(f"{meaning(schema[branch])} {word} {statement(schema['if'])}")
    phrases += [phrase for member in schema.get("allOf", ()) for phrase in _phrases(member)]
    return [phrase for phrase in dict.fromkeys(phrases) if phrase]


def _listed(phrases: Iterable[str], conjunction: str) -> str:
    *first, last = [*phrases] or [""]
    return f"{', '.join(first)} {conjunction} {last}" if first else last


def _spelt(value: Json) -> str:
    return {"None": "null", "True": "true", "False": "false"}.get(repr(value), repr(value))


def _types(types: str | list[str]) -> str:
    names = [types] if isinstance(types, str) else types
    return _listed((_NOUNS.get(name, f"a {name}") for name in names), "or")


def _properties(schemas: Json) -> str:
    clauses = statement({"properties": schemas})
    return clauses and f"an object whose {clauses}"


def _pattern_properties(schemas: Json) -> str:
    clauses = (f"keys matching {key} hold {meaning(schema)}" for key, schema in schemas.items())
    return f"an object whose {_listed(clauses, 'and')}"


def _other_keys(schema: Json) -> str:
    return f"an object whose other keys hold {meaning(schema)}" if schema else "free of other keys"


_PHRASES: dict[str, Callable[[Json], str]] = {
    "type": _types,
    "$schema": lambda _: "written without a fraction",  # only draft 4's integers have it
    "const": _spelt,
    "enum": lambda values: _listed(map(_spelt, values), "or"),
    "minimum": "at least {}".format,
    "exclusiveMinimum": "greater than {}".format,
    "maximum": "at most {}".format,
    "exclusiveMaximum": "less than {}".format,
    "multipleOf": "a multiple of {}".format,
    "minLength": "of length {} or more".format,
    "maxLength": "of length {} or less".format,
    "pattern": "a match for {}".format,
    "format": "a valid {}".format,
    "items": lambda schema: f"an array whose items are each {meaning(schema)}",
    "contains": lambda schema: f"an array with an item that is {meaning(schema)}",
    "minItems": "an array of {} or more items".format,
    "maxItems": "an array of {} or fewer items".format,
    "uniqueItems": lambda unique: "free of repeated items" if unique else "",
    "required": lambda keys: f"an object with {_listed(keys, 'and')}",
    "properties": _properties,
    "patternProperties": _pattern_properties,
    "additionalProperties": _other_keys,
    "propertyNames": lambda schema: f"an object whose keys are each {meaning(schema)}",
    "minProperties": "an object of {} or more keys".format,
    "maxProperties": lambda most: f"an object of {most} or fewer keys" if most else "empty",
    "not": lambda schema: f"not {meaning(schema)}",
    "anyOf": lambda schemas: "either " + ", or ".join(map(meaning, schemas)),
    "oneOf": lambda schemas: "exactly one of: " + "; ".join(map(meaning, schemas)),
}
