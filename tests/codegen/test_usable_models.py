"""What a user does with generated models: defaults, undeclared keys, unions and descriptions."""

import json
import sys

import pytest
from pydantic import ValidationError

from tests.codegen.edits import TEXT, WHOLE, record
from tests.codegen.generated import Generated
from tests.samples import PROJECT


def test_descriptions_reach_the_json_schema(tmp_path):
    schema = record(cityName=TEXT | {"description": "Where."}) | {"description": "A place."}
    written = Generated(tmp_path, schema).module.Root.model_json_schema()
    assert written["description"] == "A place."
    assert written["properties"]["cityName"]["description"] == "Where."


def test_an_absent_key_reads_as_its_default_and_is_not_written(tmp_path):
    schema = record(
        retries=WHOLE | {"default": 3},
        limits=record(most=WHOLE) | {"default": {"most": 9}},
        label=TEXT | {"default": 5},
    )
    generated = Generated(tmp_path, schema, has_defaults=True)
    absent = generated.module.Root.model_validate({})
    assert (absent.retries, absent.limits.most, absent.label) == (3, 9, None)
    assert absent.model_dump_json() == "{}"
    assert generated.module.Root(retries=3).model_dump_json() == '{"retries":3}'
    [warning] = generated.warnings
    assert "#/properties/label/default" in warning


def test_a_constructor_takes_undeclared_keys_and_a_copy_keeps_them(tmp_path):
    schema = record("userId", userId=TEXT) | {"additionalProperties": WHOLE}
    root = Generated(tmp_path, schema).module.Root
    copied = root(user_id="a", model_extra={"x-1": 1}).model_copy(update={"user_id": "b"})
    assert copied.model_dump() == {"userId": "b", "x-1": 1}
    with pytest.raises(ValidationError, match="x-1"):
        root(user_id="a", model_extra={"x-1": "one"})
    with pytest.raises(ValidationError, match="usr_id"):
        root(user_id="a", usr_id="a", model_extra={"x-1": 1})
    with pytest.raises(ValueError, match="cannot hold 'userId'"):
        root(user_id="a", model_extra={"userId": 1})


@pytest.mark.parametrize("anything", [{}, {"type": "object"}, {"$ref": "#/$defs/Extension"}])
def test_a_catch_all_leaves_the_other_branches_typed(tmp_path, anything):
    definitions = {"Ping": record("at", at=WHOLE), "Extension": {"description": "Anything."}}
    schema = {"anyOf": [anything, {"$ref": "#/$defs/Ping"}], "$defs": definitions}
    generated = Generated(tmp_path, schema)
    assert type(generated.root.validate_python({"at": 1})) is generated.module.Ping
    assert generated.root.validate_python({"at": "noon"}) == {"at": "noon"}


def test_an_open_tag_has_a_class_for_each_known_value_and_one_for_the_rest(tmp_path):
    is_card = {"properties": {"kind": {"const": "card"}}}
    schema = record("kind", kind=TEXT) | {"if": is_card, "then": record("cents", cents=WHOLE)}
    generated = Generated(tmp_path, schema)
    card, other = map(generated.root.validate_python, [{"kind": "card", "cents": 1}, {"kind": "x"}])
    assert "cents" in type(card).model_fields
    assert "cents" not in type(other).model_fields
    assert not generated.accepts({"kind": "card"})


@pytest.mark.parametrize("tag", ["schema", "copy", "model_fields"])
def test_a_tag_may_be_named_like_a_member_of_pydantic(tmp_path, tag):
    generated = Generated(tmp_path, {"oneOf": [record(tag, **{tag: {"const": v}}) for v in "ab"]})
    assert [generated.accepts({tag: value}) for value in "abc"] == [True, True, False]


def test_absent_keys_of_a_type_that_is_defined_later_are_filled_in(tmp_path):
    """Pydantic builds `Part` as a piece of `Root`, before `Part` has resolved its own fields."""
    parts = {"$ref": "#/$defs/Parts"}
    spare = {"anyOf": [parts, {"type": "null"}]}
    properties = {"parts": parts | {"default": []}, "spareParts": spare}
    definitions = {
        "Parts": {"type": "array", "items": {"$ref": "#/$defs/Part"}},
        "Part": {"type": "object", "properties": properties},
    }
    root = record("parts", parts=parts) | {"$defs": definitions}
    generated = Generated(tmp_path, root, has_defaults=True)
    assert generated.root.validate_python({"parts": [{}]}).parts[0].parts == []
    assert generated.accepts({"parts": [{"spare_parts": 1}, {"spareParts": None}]})


def test_a_definition_may_be_named_like_a_status_code(tmp_path):
    definitions = {name: record(reason=TEXT) for name in ("404", "200Result", "4XX")}
    generated = Generated(tmp_path, {"$defs": definitions}, root=None)
    assert {"Type404", "Type200Result", "Type4Xx"} <= set(generated.module.__all__)


@pytest.mark.parametrize(("leaf", "is_valid"), [({"c": 1}, True), ({"c": "one"}, False)])
def test_a_recursive_union_does_not_try_every_branch_at_every_level(tmp_path, leaf, is_valid):
    """Otherwise this depth would take longer than the universe has."""
    branches = [record(key, **{key: WHOLE}, inner={"$ref": "#"}) for key in "abc"]
    document = leaf
    for _ in range(60):
        document = {"c": 1, "inner": document}
    root = Generated(tmp_path, {"anyOf": branches}).root
    assert root.validator.isinstance_python(document) is is_valid


def test_a_long_string_under_a_word_boundary_gets_its_true_verdict(tmp_path):
    generated = Generated(tmp_path, TEXT | {"pattern": r"\bend\b"})
    filler = "word " * 400_000
    assert generated.accepts(f"{filler}end")
    assert not generated.accepts(f"{filler}endless")


def test_a_package_that_version_0_1_generated_still_works(monkeypatch):
    monkeypatch.syspath_prepend(PROJECT / "tests/data")
    monkeypatch.setattr(sys, "dont_write_bytecode", True)
    from generated_by_0_1 import Shipment

    document = {
        "shipmentId": "s-1",
        "sentAt": "2026-05-17T12:00:00Z",
        "note": None,
        "tags": ["a", "b"],
        "route": {"kind": "air", "legs": [1, "x"]},
        "inner": {"shipmentId": "s-2"},
        "x-own": 1,
    }
    shipment = Shipment.model_validate_json(json.dumps(document))
    assert json.loads(shipment.model_dump_json()) == document
    assert shipment.model_copy() == shipment
    assert Shipment(shipment_id="s-3").model_dump() == {"shipmentId": "s-3"}
    for wrong in ({"shipmentId": "x"}, {"tags": ["a", "a"]}, {"route": {"kind": "sea"}}):
        with pytest.raises(ValidationError):
            Shipment.model_validate(document | wrong)


TIME, HAS_ZEROS = TEXT | {"format": "date-time"}, {"pattern": r"\.000"}


@pytest.mark.parametrize(
    ("schema", "rule", "wrap"),
    [
        (record(at=TIME), {"unevaluatedProperties": HAS_ZEROS}, lambda time: {"at": time}),
        (
            record(size=WHOLE) | {"additionalProperties": TIME},
            {"additionalProperties": HAS_ZEROS},
            lambda time: {"at": time},
        ),
        ({"type": "array", "items": TIME}, {"contains": HAS_ZEROS}, lambda time: [time]),
    ],
    ids=["an unevaluated key", "an undeclared key", "an item"],
)
def test_a_rule_sees_a_time_as_it_was_written(tmp_path, schema, rule, wrap):
    """As a datetime, the time would lose its zeros before the rule saw it."""
    generated = Generated(tmp_path, schema | {"not": rule})
    assert generated.accepts(wrap("2026-05-17T12:00:00Z"))
    assert not generated.accepts(wrap("2026-05-17T12:00:00.000Z"))
