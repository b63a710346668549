"""Asks jsonschema-rs about the nodes of a schema."""

from functools import lru_cache

import jsonschema_rs

from .schema import Json, Schema


def compiled(schema: Schema) -> jsonschema_rs.Validator:
    return _compile(standalone(schema))


def standalone(schema: Schema) -> Json:
    """A node as one 2020-12 document, with all that it refers to."""
    targets = [schema]
    numbers = {schema: 0}

    def refer(target: Schema) -> Json:
        if target not in numbers:
            numbers[target] = len(targets)
            targets.append(target)
        return {"$ref": f"#/$defs/{numbers[target]}"}

    # Writing one target may add others to the list.
    definitions = {str(number): target.to_json(refer) for number, target in enumerate(targets)}
    return {"$ref": "#/$defs/0", "$defs": definitions}


def matches(pattern: str, text: str) -> bool:
    return for_pattern(pattern).is_valid(text)


@lru_cache(maxsize=1024)
def for_pattern(pattern: str) -> jsonschema_rs.Validator:
    return _compile({"pattern": pattern})


def _compile(schema: Json) -> jsonschema_rs.Validator:
    return jsonschema_rs.Draft202012Validator(schema, validate_formats=True, offline=True)
