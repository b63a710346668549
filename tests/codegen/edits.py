"""Edits that people make to the schemas, and values that probe them."""

from tests.samples import schema

TEXT, WHOLE = {"type": "string"}, {"type": "integer"}


def record(*required, **properties):
    return {"type": "object", "properties": properties, "required": list(required)}


# Each new optional field: its schema, then values. Every value is tried in every field.
FIELDS = {
    "retries": (WHOLE | {"exclusiveMinimum": 0, "maximum": 3, "default": 2}, 0, 1, 3.0, 4, True),
    "price": ({"type": "number", "multipleOf": 0.25}, 0.75, 0.8, "1"),
    "code": (TEXT | {"pattern": r"^\w+\d$"}, "AB12", "AB12\n", "é1", "a\u0661"),
    "not_tmp": (TEXT | {"pattern": "^(?!tmp).+$"}, "tmp1", "a\r"),
    "trace": (TEXT | {"format": "uuid"}, "0F8FAD5B-d9cb-469f-a165-70867728950e", "0f8fad5b" * 4),
    "day": (TEXT | {"format": "date"}, "2026-05-17", "2026-02-30", "20260517"),
    "until": ({"type": ["string", "null"], "format": "date-time"}, "2026-05-17T12:00:00+02:00"),
    "note": ({"type": ["string", "null"], "maxLength": 3}, None, "abc", ""),
    "either": ({"type": ["integer", "string", "boolean"], "minimum": 1, "minLength": 2}, False),
    "level": ({"enum": [1, "1", None]},),
    "narrowed": (
        {"allOf": [TEXT | {"minLength": 2}, {"maxLength": 3}, {"not": {"const": "abc"}}]},
    ),
    "labels": ({"type": "array", "items": TEXT, "uniqueItems": True}, [], ["a"], ["a", "a"]),
    "distinct": ({"type": "array", "uniqueItems": True, "minItems": 1}, [1, 1.0], [1, True], [{}]),
    "headers": (
        {"type": "object", "patternProperties": {"^x-": WHOLE}, "additionalProperties": False},
        *({}, {"x-a": 1}, {"x-a": "1"}, {"y": 1}),
    ),
    "limits": (
        record("soft", soft=WHOLE, hard={"type": ["integer", "null"]})
        | {"additionalProperties": False},
        *({"soft": 1}, {"soft": 1, "hard": None}, {"soft": None}, {"soft": 1, "other": 1}),
    ),
    "stages": (
        {"type": "array", "items": record(name=TEXT)},
        [{"name": "a", "b": 1}],
        [{"name": 1}],
    ),
    "origin": (
        {
            "oneOf": [
                record("kind", "every", kind={"const": "cron"}, every=WHOLE),
                record("kind", kind={"const": "user"}, name=TEXT),
            ]
        },
        *({"kind": "cron", "every": 5}, {"kind": "cron"}, {"kind": "user"}, {"kind": []}),
    ),
    "contact": (
        record(mail=TEXT, phone=TEXT)
        | {"oneOf": [{"required": ["mail"]}, {"required": ["phone"]}]},
        *({"mail": "a"}, {"mail": "a", "phone": "b"}),
    ),
    "weight": ({"type": "number", "exclusiveMinimum": 1, "exclusiveMaximum": 4}, 1.5),
    "slots": (WHOLE | {"minimum": 0.5, "exclusiveMaximum": 4}, 2),
    "spare": (WHOLE | {"exclusiveMinimum": 1.5, "maximum": 3.5},),
    "some_text": ({"type": "array", "contains": TEXT}, ["a", 1], [1]),
    "counts": (
        record(name=TEXT) | {"not": {"properties": {"name": {}}, "additionalProperties": WHOLE}},
        *({"name": "a", "n": 1}, {"name": "a", "n": "1"}),
    ),
    "untagged": (
        {"anyOf": [record(kind={"const": "cron"}, every=WHOLE), record(kind={"const": "user"})]},
        {"every": 5},
    ),
    "overlapping": ({"oneOf": [WHOLE, {"type": "number", "minimum": 2}]}, 2.5),
    "anything": ({},),
    **dict.fromkeys(("class", "model_config", "json", "str", "userName", "user_name"), (TEXT,)),
    **dict.fromkeys(("user-name", "2fa", "_private", "größe", ""), (WHOLE,)),
}
COMBINATIONS = [
    {"price": 0.5, "code": "A1"},
    {"userName": "a", "user_name": "b", "user-name": 3},
    {"class_": "a"},
    *({"region": region} for region in ("eu", "", 7)),
    *({"scope": scope, "turn_id": turn} for scope in ("batch", "main") for turn in ("t", None)),
    *(
        {"usage_status": "estimated", "input_tokens": tokens, "provider_total_tokens": total}
        for tokens in (1, None)
        for total in (1, None)
    ),
    *({"usage_status": status, "retries": 2} for status in ("confirmed", "estimated")),
    *({"eventType": "ERROR", **more} for more in ({}, {"note": None})),
]


def with_fields(kind, dependencies_keyword):
    edited = schema(kind)
    edited["properties"] |= {key: entry[0] for key, entry in FIELDS.items()}
    return edited | {dependencies_keyword: {"price": ["code"]}}


def when(key, value, then):
    return {"if": {"properties": {key: {"const": value}}}, "then": then}


def usage():
    edited = with_fields("usage", "dependentRequired")
    edited["properties"]["region"] = {"$ref": "#/$defs/nullableId", "minLength": 2}
    edited["required"].append("region")
    edited["properties"]["scope"]["enum"].append("batch")
    edited["properties"]["usage_status"]["enum"].append("estimated")
    estimated = {"input_tokens": WHOLE, "provider_total_tokens": {"type": "null"}}
    edited["allOf"] += [
        when("usage_status", "estimated", {"properties": estimated})
        | {"else": {"properties": {"retries": {"not": {"const": 2}}}}},
        when("scope", "batch", {"properties": {"turn_id": TEXT}}),
    ]
    return edited


def agent():
    edited = with_fields("agent", "dependencies")
    del edited["properties"]["trace"]  # its draft has no such format
    return edited | when("eventType", "ERROR", {"required": ["note"]})
