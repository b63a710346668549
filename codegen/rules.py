"""Turns the constraints that no type expresses into rules, each with one message."""

import re
from collections.abc import Iterable, Iterator

from codegen import patterns
from codegen.definitions import ANY_KEY, Rule, TimePlace
from codegen.document import Document, Json, Part, map_subschemas
from codegen.messages import Path, meaning, statement
from codegen.refusal import RefusalError

UTC_PATTERN = "Z$"


def rules_for(document: Document, parts: Iterable[Part], times: Iterable[TimePlace]) -> list[Rule]:
    """`times` are the date-times within the value that the rules will check."""
    rules = []
    for part in parts:
        schema = document.inline([part])
        _refuse_rules_on_time_text(schema, list(times), part.pointer)
        for path, requirement, piece in split(schema):
            checked = _with_python_patterns(piece, part.pointer)
            rules.append(Rule(".".join(path), requirement, checked or {"not": {}}))
    return rules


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


def _with_python_patterns(schema: Json, pointer: str) -> Json:
    if isinstance(schema, bool):
        return schema
    copied = map_subschemas(schema, lambda member, _: _with_python_patterns(member, pointer))
    try:
        if "pattern" in copied:
            copied["pattern"] = patterns.translate(copied["pattern"], "python")
        if "patternProperties" in copied:
            translated: dict[str, Json] = {}
            for pattern, member in copied["patternProperties"].items():
                key = patterns.translate(pattern, "python")
                translated[key] = (
                    {"allOf": [translated[key], member]} if key in translated else member
                )
            copied["patternProperties"] = translated
    except patterns.UntranslatableError as error:
        hint = f"a rule cannot use this pattern ({error}); make it the field's only pattern"
        raise RefusalError(pointer, "pattern", hint) from None
    return copied


def _refuse_rules_on_time_text(schema: Json, times: list[TimePlace], pointer: str) -> None:
    """Rules see a date-time as it is written back, which may differ from how it came in."""
    if isinstance(schema, bool) or not times:
        return
    for keyword, value in schema.items():
        if any(_reads_text(keyword, value, time) for time in times):
            hint = f"a date-time is held as a datetime, so only the pattern {UTC_PATTERN!r}, "
            hint += "beside its format, can constrain its text"
            raise RefusalError(pointer, keyword, hint)

    def descend(member: Json, steps: tuple[str | int, ...]) -> None:
        inner = times
        if steps[0] not in ("allOf", "anyOf", "oneOf", "not", "if", "then", "else"):
            reached = (
                time for time in times if time.path and _reaches(schema, steps, time.path[0])
            )
            inner = [time._replace(path=time.path[1:]) for time in reached]
        _refuse_rules_on_time_text(member, inner, pointer)

    map_subschemas(schema, descend)


def _reads_text(keyword: str, value: Json, time: TimePlace) -> bool:
    if keyword in ("const", "enum", "uniqueItems"):
        return value not in (None, [None], False)
    if keyword == "pattern" and time.is_utc and value == UTC_PATTERN:
        return False
    return not time.path and keyword in ("pattern", "minLength", "maxLength")


def _reaches(schema: Json, steps: tuple[str | int, ...], key: str) -> bool:
    match steps:
        case ("propertyNames",):
            return False
        case ("properties", name):
            return key in (name, ANY_KEY)
        case ("patternProperties", pattern) if key != ANY_KEY:
            return (
                re.search(_with_python_patterns({"pattern": pattern}, "")["pattern"], key)
                is not None
            )
    return key not in schema.get("properties", ())
