"""Questions about which values a list of parts allows."""

from itertools import combinations

from codegen.audit import KEYWORDS_BY_TYPE
from codegen.document import Document, Json, Part, join, values_of, without

# A number is an "integer" or a "fraction", so that no two kinds overlap.
KINDS = ("string", "integer", "fraction", "boolean", "array", "object", "null")
_KIND_OF_CLASS = {str: "string", bool: "boolean", list: "array", dict: "object", type(None): "null"}


def kinds(document: Document, parts: list[Part]) -> set[str]:
    """The kinds of value that `parts` may allow. It can name too many, never too few."""
    if (values := listed_values(document, parts)) is not None:
        return set(map(_kind, values))
    allowed = set(KINDS)
    for types in values_of("type", parts):
        names = {types} if isinstance(types, str) else set(types)
        allowed &= names | ({"integer", "fraction"} if "number" in names else set())
    for part in parts:
        for keyword in part.keywords.keys() & {"anyOf", "oneOf"}:
            found = (kinds(document, branch) for branch in branches(document, part, keyword))
            allowed &= set().union(*found)
    return allowed


def listed_values(document: Document, parts: list[Part]) -> list[Json] | None:
    """Every allowed value, if `const`, `enum` or a choice between them lists them."""
    listings = [[value] for value in values_of("const", parts)] + values_of("enum", parts)
    for part in parts:
        for keyword in sorted(part.keywords.keys() & {"anyOf", "oneOf"}):
            choices = [listed_values(document, b) for b in branches(document, part, keyword)]
            if None not in choices:
                listings.append([value for values in choices for value in values or ()])
    if not listings:
        return None
    values = (int(value) if _kind(value) == "integer" else value for value in listings[0])
    return list({repr(v): v for v in values if document.accepts(parts, v)}.values())


def branches(document: Document, part: Part, keyword: str) -> list[list[Part]]:
    indexes = range(len(part.keywords[keyword]))
    return [document.parts(join(part.pointer, keyword, index)) for index in indexes]


def for_type(parts: list[Part], json_type: str) -> list[Part]:
    """Drop `type`, and the keywords that say nothing about values of `json_type`."""
    foreign = (names for other, names in KEYWORDS_BY_TYPE.items() if other != json_type)
    return without(parts, "type", *(keyword for names in foreign for keyword in names))


def declared_keys(parts: list[Part]) -> list[str]:
    listings = values_of("properties", parts) + values_of("required", parts)
    return list(dict.fromkeys(key for keys in listings for key in keys))


def required_keys(parts: list[Part]) -> set[str]:
    return set().union(*values_of("required", parts))


def property_parts(document: Document, parts: list[Part], key: str) -> list[Part]:
    """Everything that the parts of an object ask of the value under `key`."""
    found = []
    for part in parts:
        places = [("properties", key)] if key in part.keywords.get("properties", ()) else []
        for pattern in part.keywords.get("patternProperties", ()):
            if document.accepts([Part(part.pointer, {"pattern": pattern})], key):
                places.append(("patternProperties", pattern))
        for place in places:
            found += document.parts(join(part.pointer, *place))
        if not places:
            found += document.children([part], "additionalProperties")
    return found


def find_tag(document: Document, objects: list[list[Part]]) -> tuple[str, list[str]] | None:
    """A required key with a different constant string in each object, and those strings."""
    for key in declared_keys(objects[0]):
        listings = [listed_values(document, property_parts(document, o, key)) for o in objects]
        tags = [values[0] for values in listings if values and len(values) == 1]
        distinct = {tag for tag in tags if isinstance(tag, str)}
        if len(distinct) == len(objects) and all(key in required_keys(o) for o in objects):
            return key, tags
    return None


def are_disjoint(groups: list[set[str]]) -> bool:
    return not any(first & second for first, second in combinations(groups, 2))


def _kind(value: Json) -> str:
    return _KIND_OF_CLASS.get(type(value)) or ("fraction" if value % 1 else "integer")
