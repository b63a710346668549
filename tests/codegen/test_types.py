"""What each form of schema becomes, and that the result is exact."""

import json
from datetime import date, datetime
from inspect import signature

import pytest
from pydantic import PrivateAttr, ValidationError

from tests.codegen.edits import TEXT, WHOLE, record
from tests.codegen.generated import DRAFT_4, DRAFT_6, DRAFT_7, DRAFT_2019, Generated

TIME = TEXT | {"format": "date-time"}
NOON = "2026-05-17T12:00:00Z"
SHAPES = {
    "oneOf": [
        record("shapeKind", "radius", shapeKind={"const": "circle"}, radius=WHOLE),
        record("shapeKind", shapeKind={"enum": ["dot", "point"]}),
    ]
}
BRANCH = {"$id": "https://example.com/branch", "type": "object"}


def to(name):
    return {"$ref": f"#/$defs/{name}"}


def strict_tree(anchor, reference):
    tree = BRANCH | anchor | {"properties": {"twigs": {"items": reference}}}
    root = {"$id": "https://example.com/root", "$ref": "branch", "unevaluatedProperties": False}
    return root | anchor | {"$defs": {"tree": tree}}


# The schema, whether it needs a rule, valid documents, and invalid ones.
CASES = {
    "anything": (True, False, [None, {"a": [1]}], []),
    "nothing": (False, False, [], [None, {}]),
    "a boolean root": ({"type": "boolean"}, False, [True], [1, "true"]),
    "bounds": (
        {"type": "number", "exclusiveMinimum": 0.5, "maximum": 2},
        False,
        [1, 2.0],
        [0.5, 0, 3, True],
    ),
    "more branches than are compared": (
        {"oneOf": [WHOLE | {"minimum": 2 * n, "maximum": 2 * n + 2} for n in range(65)]},
        True,
        [0, 1, 129],
        [2, 128],
    ),
    "a condition on the tag and on an optional key": (
        record("kind", kind={"enum": ["a", "b"]}, note=TEXT)
        | {"if": record("note", kind={"const": "a"}), "then": record("size")},
        True,
        [{"kind": "a"}, {"kind": "a", "note": "", "size": 1}],
        [{"kind": "a", "note": ""}],
    ),
    "a most beyond the positions": (
        {"type": "array", "prefixItems": [TEXT], "maxItems": 2},
        True,
        [["a", 1]],
        [["a", 1, 2]],
    ),
    "bounds beyond a float": ({"maximum": 2**53}, True, [2**53], [2**53 + 1]),
    "draft 4 numbers": (
        {"$schema": DRAFT_4, "type": "integer", "minimum": 1, "exclusiveMinimum": True},
        False,
        [2],
        [1, 2.0],
    ),
    "draft 6 has no if": ({"$schema": DRAFT_6, "if": {}, "then": False}, False, [1], []),
    "beside $ref": (
        {"$schema": DRAFT_7, "items": to("any") | {"minimum": 3}, "$defs": {"any": {}}},
        False,
        [[1]],
        [],
    ),
    "a closed tuple": (
        {"type": "array", "prefixItems": [TEXT, WHOLE], "items": False},
        False,
        [[], ["a"], ["a", 1]],
        [[1], ["a", 1, 1], "a"],
    ),
    "an open tuple": (
        {"$schema": DRAFT_7, "items": [TEXT], "additionalItems": WHOLE, "minItems": 1},
        False,
        [["a"], ["a", 1, 2]],
        [[], ["a", "b"]],
    ),
    "a tuple in itself": (
        {"type": "array", "prefixItems": [WHOLE], "items": {"$ref": "#"}, "minItems": 1},
        False,
        [[1, [2], [3, [4]]]],
        [[1, []], [1, 2]],
    ),
    "a list in itself": (
        {"type": "array", "items": {"$ref": "#"}, "maxItems": 1},
        False,
        [[[[]]]],
        [[1], [[[], []]]],
    ),
    "classes in each other": (
        to("a") | {"$defs": {"a": record(nextB=to("b")), "b": record("nextA", nextA=to("a"))}},
        False,
        [{"nextB": {"nextA": {}}}],
        [{"nextB": {}}, {"nextB": None}, {"nextB": {"next_a": {}}}],
    ),
    "an anchor": (
        {"items": {"$ref": "#n"}, "$defs": {"a": WHOLE | {"$anchor": "n"}}},
        False,
        [[1]],
        [["1"]],
    ),
    "a dynamic reference": (
        strict_tree({"$dynamicAnchor": "node"}, {"$dynamicRef": "#node"}),
        False,
        [{"twigs": [{"twigs": []}]}],
        [{"twigs": [{"twig": []}]}],
    ),
    "a recursive reference": (
        {"$schema": DRAFT_2019} | strict_tree({"$recursiveAnchor": True}, {"$recursiveRef": "#"}),
        False,
        [{"twigs": [{"twigs": []}]}],
        [{"twigs": [{"twig": []}]}],
    ),
    "unevaluated by choice": (
        {"anyOf": [record("a", a=WHOLE), record("b", b=WHOLE)], "unevaluatedProperties": False},
        True,
        [{"a": 1}, {"a": 1, "b": 2}],
        [{"a": 1, "b": "x"}],
    ),
    "the metaschema": ({"$ref": DRAFT_7}, True, [{"items": [True]}], [{"items": [{"type": 1}]}]),
    "tagged": (SHAPES, False, [{"shapeKind": "point"}], [{"shapeKind": "circle"}, {}]),
    "a tag that may be absent": (
        {"anyOf": [record(kind={"const": "a"}), record(kind={"const": "b"})]},
        False,
        [{}],
        [{"kind": "c"}],
    ),
    "overlapping": ({"oneOf": [WHOLE, {"minimum": 2}]}, True, [1, 2.5], [2]),
    "typed other keys": (
        record(a=TEXT) | {"additionalProperties": record("n", n=WHOLE)},
        False,
        [{"a": "", "b": {"n": 1}}],
        [{"b": {}}],
    ),
    "listed keys": (
        {"propertyNames": {"enum": ["a", "b"]}, "additionalProperties": WHOLE},
        False,
        [{"b": 1}],
        [{"c": 1}, {"a": ""}],
    ),
    "absent or null": (
        record(a={"type": ["null", "string"]}),
        False,
        [{}, {"a": None}],
        [{"a": 1}],
    ),
    "formats": (
        record(mail={"format": "email"}, host={"format": "ipv4"}, id={"format": "uuid"}),
        True,
        [{"mail": "a@example.com", "host": "10.0.0.1"}],
        [{"mail": "a"}, {"host": "10.0.0"}, {"id": "7"}],
    ),
    "a rule on the text of a time": (
        record(at=TIME) | {"not": {"properties": {"at": {"pattern": "Z$"}}}},
        True,
        [{"at": "2026-05-17T12:00:00+00:00"}],
        [{"at": NOON}, {"at": "noon"}],
    ),
    "one moment spelt twice": (
        {"items": TIME, "uniqueItems": True},
        True,
        [[NOON, NOON.lower()]],
        [[NOON, NOON]],
    ),
}


@pytest.mark.parametrize("name", CASES)
def test_a_schema_is_exact_and_has_a_rule_only_where_no_type_will_do(tmp_path, name):
    schema, has_rules, valid, invalid = CASES[name]
    generated = Generated(tmp_path, schema)
    assert [document for document in valid + invalid if generated.accepts(document)] == valid
    assert generated.package.has_rules == has_rules


def test_a_tagged_root_is_a_discriminated_union_that_can_be_called(tmp_path):
    generated = Generated(tmp_path, SHAPES)
    shapes = generated.module
    assert shapes.Root(shape_kind="circle", radius=1) == shapes.CircleRoot(radius=1)
    assert isinstance(shapes.DotRoot(shape_kind="point"), shapes.Root)
    assert generated.root.json_schema()["discriminator"]["propertyName"] == "shapeKind"
    with pytest.raises(ValidationError, match="shapeKind must be 'circle' or 'dot' or 'point'"):
        shapes.Root(shape_kind="line")


def test_conditions_on_a_tag_make_variants_with_a_base(tmp_path):
    order = record(
        *("state", "id", "note", "total"),
        state={"enum": ["open", "paid", "sent"]},
        id=TEXT,
        note=TEXT,
        total={"type": ["integer", "null"]},
    )
    order["if"] = {"anyOf": [{"properties": {"state": {"const": "open"}}}, False]}
    order["then"] = {"properties": {"total": {"type": "null"}}}
    generated = Generated(tmp_path, order)
    orders = generated.module
    assert list(orders.RootBase.model_fields) == ["id", "note"]
    assert orders.OtherRoot(state="sent", id="1", note="", total=5).total == 5
    assert not generated.package.has_rules
    with pytest.raises(ValidationError, match="total must be null when state is 'open'"):
        orders.OpenRoot(id="1", note="", total=5)


def test_values_have_their_python_types(tmp_path):
    schema = record(
        at=TIME,
        day=TEXT | {"format": "date"},
        pair={"type": "array", "prefixItems": [TEXT, WHOLE]},
        plugins={"type": "object", "patternProperties": {"^x-": record(on={"type": "boolean"})}},
    )
    document = {"at": NOON, "day": NOON[:10], "pair": ["a", 1]}
    document["plugins"] = {"x-a": {"on": True}, "b": {"on": 1}}
    root = Generated(tmp_path, schema).module.Root.model_validate(document)
    assert (root.at, root.day) == (datetime.fromisoformat(NOON), date(2026, 5, 17))
    assert (root.pair, root.plugins["x-a"].on, root.plugins["b"]) == (("a", 1), True, {"on": 1})


def test_a_constructor_takes_every_key_that_the_schema_names(tmp_path):
    item = to("item") | {"properties": {"label": WHOLE}}
    schema = record(item=item) | {"$schema": DRAFT_7, "dependencies": {"card": ["expiry"]}}
    module = Generated(tmp_path, schema | {"$defs": {"item": record(size=WHOLE)}}).module
    root = module.Root(item={"label": "any value"}, card=1, expiry=2)
    assert root.model_dump() == {"item": {"label": "any value"}, "card": 1, "expiry": 2}


def test_types_are_named_as_a_person_would(tmp_path):
    entries = {"type": "array", "items": record(model=record(a=TEXT), rule=record(b=TEXT))}
    schema = record(logEntries=entries, home=to("postal-address"), count=WHOLE | {"minimum": 1})
    module = Generated(tmp_path, schema | {"$defs": {"postal-address": record(c=TEXT)}}).module
    expected = ["LogEntry", "LogEntryRule", "Model", "PositiveInteger", "PostalAddress", "Root"]
    assert module.__all__ == expected


def test_fields_have_real_aliases_and_constructors_take_python_names(tmp_path):
    schema = record("userId", userId=TEXT, **{"content-type": TEXT})
    root = Generated(tmp_path, schema).module.Root
    assert [field.alias for field in root.model_fields.values()] == ["userId", "content-type"]
    assert root(user_id="u").model_dump() == {"userId": "u"}
    assert list(signature(root).parameters) == ["user_id", "content_type"]


def test_a_subclass_keeps_its_own_spelling_its_hook_and_its_private_attributes(tmp_path):
    schema = record(userId=TEXT, note={"type": ["string", "null"]}) | {"minProperties": 1}

    class Tracked(Generated(tmp_path, schema).module.Root):
        cost_centre: str
        _seen: list = PrivateAttr(default_factory=list)

        def model_post_init(self, context):
            self._seen.append(self.note)

    tracked = Tracked(user_id="u", cost_centre="c")
    assert (tracked._seen, tracked.model_dump()) == ([None], {"userId": "u", "cost_centre": "c"})


def test_a_large_rule_says_where_it_failed_but_not_the_value(tmp_path):
    schema = record(a=TEXT) | {
        "allOf": [{"if": record("a"), "then": {"properties": {"b": to("n")}}}]
    }
    nested = {"type": "array", "items": to("n")}
    generated = Generated(tmp_path, schema | {"$defs": {"n": nested}})
    with pytest.raises(ValidationError) as raised:
        generated.root.validate_python({"a": "", "b": [["secret"]]})
    [error] = raised.value.errors()
    assert error["msg"] == 'Input must fit its schema: at /b/0/0, the value is not of type "array"'


HOSTILE = [
    '"""\nraise SystemExit\n"""',
    "'); raise SystemExit; ('",
    "{{ 1 / 0 }} {% raw %} %s {0}",
    "a | None, Optional[b]]",
    'ends in \\"',
    "ends in \\",
    "\0\r\x1b[31m\u2028\u202e\U0001f600",
    "# -*- coding: rot13 -*-",
    *("", " ", "$ref", "a.b", "#/x", "None", "__pydantic_extra__", "__init__", "model_config"),
    *("class", "ﬁle", "file", "名前", "l", "Root", "Field", "items", "properties"),
]


def test_a_schemas_text_stays_text(tmp_path):
    properties = {
        text: record(text, **{text: {"const": text, "description": text}})
        | {"title": text, "description": text, "not": {"const": text, "required": [text]}}
        for text in HOSTILE
    }
    variants = [record("'", **{"'": {"const": text}}) for text in HOSTILE]
    listed = {"listed": {"enum": [*HOSTILE, None]}, "tagged": {"oneOf": variants}}
    named = {text: {"enum": [text, 1], "description": text} for text in HOSTILE}
    schema = record(**properties, **listed) | {"description": HOSTILE[0], "$defs": named}
    generated = Generated(tmp_path, schema | {"additionalProperties": WHOLE})
    for text in HOSTILE:
        assert generated.accepts({text: {text: text}, "listed": text, "tagged": {"'": text}})
        assert not generated.accepts({text: {text: f"{text}!"}})
    root = generated.root.validate_json(json.dumps({text: {text: text} for text in HOSTILE}))
    assert not root.model_extra
    assert "raise SystemExit" in generated.module.Root.__doc__
