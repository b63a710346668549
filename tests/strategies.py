"""Hypothesis strategies that follow the schemas, and mutations that probe their edges."""

import copy
from datetime import UTC, timedelta, timezone

import jsonschema_rs
from hypothesis import strategies as st

from tests.samples import schema

FINITE = st.floats(allow_nan=False, allow_infinity=False)
FREE_FORM = st.recursive(
    st.none() | st.booleans() | st.integers(-(2**70), 2**70) | FINITE | st.text(max_size=8),
    lambda inner: (
        st.lists(inner, max_size=3) | st.dictionaries(st.text(max_size=4), inner, max_size=3)
    ),
    max_leaves=5,
)
ZONES = st.integers(-1439, 1439).map(lambda minutes: timezone(timedelta(minutes=minutes)))
PRINTABLE = st.characters(exclude_categories=["Cc", "Cs"])

EDGE_VALUES = [
    *(None, True, False, 0, 1, 1.0, 1.5, -1, -0.0, 2, 5, 6, 100, 100.5, 2**53 - 1, 2**53, 1e300),
    *("", " ", "1", "main", "confirmed", "unknown", "ERROR", "a\n", "a\x00", "\x7f", "\x80"),
    *("\U0001f600" * 256, "x" * 257, "x" * 513, "x" * 1025, "x" * 4097),
    *([], [None], ["a"], [{}], {}, {"a": None}, {"a": 1.0}, {"": 1}, {"a": -1}, {"x" * 129: 1}),
    *("2026-05-17T12:00:00Z", "2026-05-17t12:00:00Z", "2026-05-17T12:00:00z", "2026-05-17"),
    *("2026-05-17T12:00:00+00:00", "2026-05-17T12:00:00-23:59", "2026-05-17T12:00:00+24:00"),
    *("2026-05-17 12:00:00Z", "2026-05-17T12:00Z", "2026-05-17T12:00:00", "2026-02-30T12:00:00Z"),
    *("2026-05-17T12:00:00Z\n", "2026-05-17T24:00:00Z", "2026-05-17T12:00:00.Z", "1779019200"),
]
ODD_KEYS = ["extra", "", "event_id", "tool_name", "task_info", "model_config", "self", "__class__"]


def values(node, root):
    """Values that satisfy one node of a schema, also after an edit that `_candidates` knows nothing of."""
    alone = {"$schema": root["$schema"], "$defs": root["$defs"], "allOf": [node]}
    is_valid = jsonschema_rs.validator_for(alone, validate_formats=True).is_valid
    if (candidates := _candidates(node, root)) is not None:
        return candidates.filter(is_valid)
    return st.one_of([st.just(value) for value in EDGE_VALUES if is_valid(value)])


def _candidates(node, root):
    match node:
        case {"$ref": reference}:
            return values(root["$defs"][reference.rpartition("/")[2]], root)
        case {"anyOf": options}:
            return st.one_of([values(option, root) for option in options])
        case {"const": value}:
            return st.just(value)
        case {"enum": options}:
            return st.sampled_from(options)
        case {"format": "date-time"}:
            zones = st.just(UTC) if "pattern" in node else ZONES
            return st.datetimes(timezones=zones).map(lambda t: t.isoformat().replace("+00:00", "Z"))
        case {"pattern": _} if "minLength" not in node:
            return None
        case {"minLength": shortest}:
            return st.text(PRINTABLE, min_size=shortest, max_size=12)
        case {"type": "string"}:
            return st.text(max_size=12)
        case {"type": "integer"}:
            return st.integers(node.get("minimum"), node.get("maximum"))
        case {"type": "number"}:
            limits = node.get("minimum"), node.get("maximum")
            return st.integers(*limits) | st.floats(*limits, allow_nan=False, allow_infinity=False)
        case {"type": "boolean"}:
            return st.booleans()
        case {"type": "null"}:
            return st.none()
        case {"items": items}:
            return st.lists(values(items, root), max_size=2)
        case {"properties": properties}:
            optional = {key: values(member, root) for key, member in properties.items()}
            required = {key: optional.pop(key) for key in node.get("required", ())}
            if node.get("additionalProperties", True):
                optional["undeclared_key"] = FREE_FORM
            return st.fixed_dictionaries(required, optional=optional)
        case {"propertyNames": keys, "additionalProperties": members}:
            return st.dictionaries(values(keys, root), values(members, root), max_size=3)
        case {"type": "object"}:
            return st.dictionaries(st.text(max_size=4), FREE_FORM, max_size=3)
    return None


def usage_documents():
    root = schema("usage")
    variants = (
        root["properties"] | rule["if"]["properties"] | rule["then"]["properties"]
        for rule in root["allOf"][:2]  # the rules of the two released statuses
    )
    return st.one_of([values(root | {"properties": variant}, root) for variant in variants])


def agent_documents():
    root = schema("agent")
    return values(root, root)


DOCUMENTS = usage_documents() | agent_documents()


def places(value, path=()):
    """The path of every value within a document."""
    if isinstance(value, dict | list):
        for step, member in value.items() if isinstance(value, dict) else enumerate(value):
            yield (*path, step)
            yield from places(member, (*path, step))


REMOVED = object()


def changed(document, path, value):
    """A copy with `value` at `path`."""
    parent = document = copy.deepcopy(document)
    for step in path[:-1]:
        parent = parent[step]
    if value is REMOVED:
        del parent[path[-1]]
    else:
        parent[path[-1]] = value
    return document


@st.composite
def mutated(draw, documents):
    document = draw(documents)
    path = draw(st.sampled_from(list(places(document))))
    value = draw(st.just(REMOVED) | st.sampled_from(EDGE_VALUES) | FREE_FORM)
    if value is not REMOVED and isinstance(path[-1], str) and draw(st.integers(0, 4)) == 0:
        path = (*path[:-1], draw(st.sampled_from(ODD_KEYS)))
    return changed(document, path, value)
