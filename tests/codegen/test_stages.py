import re

import jsonschema_rs
import pytest
from pydantic_core import SchemaValidator, core_schema

from codegen import patterns
from codegen.audit import FORMATS, SUPPORTED, audit
from codegen.document import Document
from codegen.keywords import keyword_classes
from codegen.names import Place, TypeNames, field_names
from codegen.refusal import RefusalError
from codegen.rules import split
from codegen.settings import KeywordSet, Target
from codegen.variants import lower_schema
from tests.samples import PROJECT

DRAFT_7 = "http://json-schema.org/draft-07/schema#"
DRAFT_2020 = "https://json-schema.org/draft/2020-12/schema"
TIME = {"type": "string", "format": "date-time"}


def lower(root, tag=None):
    document = Document({"$schema": DRAFT_2020, "type": "object", **root})
    audit(document)
    return lower_schema(document, Target("", "", "Order", {}, tag=tag), TypeNames([]))


@pytest.mark.parametrize(
    ("draft", "field", "place", "hint"),
    [
        (DRAFT_2020, {"maxLenght": 3}, "/maxLenght", "cannot enforce"),
        (DRAFT_2020, {"not": {"prefixItems": [{}]}}, "/not/prefixItems", "cannot enforce"),
        (DRAFT_2020, {"minimum": "0"}, "/minimum", "own draft"),
        (DRAFT_2020, {"format": "email"}, "/format", "write it as a pattern"),
        (DRAFT_2020, {"pattern": r"(a)\1"}, "/pattern", "cannot keep its meaning"),
        (DRAFT_2020, {"then": {}}, "/then", "without an `if`"),
        (DRAFT_2020, {"$ref": "#/$defs/lost"}, "/$ref", "points at nothing"),
        (DRAFT_2020, {"$ref": "other.json"}, "/$ref", "copy its target"),
        (DRAFT_2020, {"$ref": "#"}, "/$ref", "recursive"),
        (DRAFT_2020, TIME | {"maxLength": 20}, "", "held as a datetime"),
        (DRAFT_2020, {"type": "string", "enum": [1]}, "", "no value"),
        (DRAFT_7, {"$ref": "#/$defs/any", "minimum": 0}, "/minimum", "allOf"),
        (DRAFT_7, {"dependentRequired": {}}, "/dependentRequired", "use 'dependencies'"),
        (DRAFT_7, {"format": "uuid"}, "/format", "use the pattern"),
        (DRAFT_7, {"items": [{}]}, "/items", "tuples"),
    ],
)
def test_what_the_models_cannot_enforce_is_refused(draft, field, place, hint):
    with pytest.raises(RefusalError, match=re.escape(hint)) as raised:
        lower({"$schema": draft, "$defs": {"any": {}}, "properties": {"a/b": field}})
    assert raised.value.pointer == f"/properties/a~1b{place}"


@pytest.mark.parametrize(
    ("content", "cause"),
    [(b'{\n"a": 1,}', "line 2"), (b'{"a": 1, "a": 2}', "twice"), (b"\xff\xfe{\0", "utf-8")],
)
def test_a_broken_file_is_refused(tmp_path, content, cause):
    (tmp_path / "schema.json").write_bytes(content)
    with pytest.raises(RefusalError, match=cause):
        Document.read(tmp_path / "schema.json")


def test_the_manual_lists_the_supported_keywords():
    table = (PROJECT / "docs/schemas.md").read_text("utf-8").partition("## Supported")[2]
    listed = set(re.findall(r"`([$\w-]+)`", table.partition("\n## ")[0]))
    assert listed == {*SUPPORTED, *FORMATS}


@pytest.mark.parametrize(
    ("pattern", "matches", "misses"),
    [
        (r"^\d$", "7", "\u0667"),
        (r"^\w$", "_", "é"),
        (r"^\s$", "\ufeff", "\x85"),
        (r"^[^\S]$", "\xa0", "\x1c"),
        (r"^[\D]$", "\u0667", "7"),
        (r"^a.$", "a\x85", "a\u2028"),
        (r"^a$", "a", "a\n"),
        (r"^[a&&b[]$", "&", "c"),
        (r"^(?<year>a){2}\/$", "aa/", "a/"),
    ],
)
def test_a_pattern_keeps_its_ecma_meaning_in_both_engines(pattern, matches, misses):
    rust = SchemaValidator(core_schema.str_schema(pattern=patterns.translate(pattern, "rust")))
    python = re.compile(patterns.translate(pattern, "python"), re.ASCII)
    for is_match in (rust.isinstance_python, python.search):
        assert is_match(matches)
        assert not is_match(misses)


def test_field_names_collide_with_nothing():
    keys = ["HTTPStatus", "from", "copy", "userId", "user_id", "3d"]
    names = field_names(keys, prefer_verbatim=False)
    expected = ["http_status", "from_", "copy_", "user_id", "user_id_", "field_3d"]
    assert [names[key] for key in keys] == expected


def test_types_are_named_as_a_person_would():
    names, entries = TypeNames(["Event"]), Place((), "Order").member("logEntries", "Order")
    places = [entries.item(), entries.item(), entries.member("event", "Log")]
    assert [names.claim(place) for place in places] == ["LogEntry", "OrderLogEntry", "LogEvent"]


def test_a_rule_is_split_into_pieces_that_each_blame_one_key():
    rule = {
        "if": {"properties": {"paid": {"const": True}}},
        "then": {"required": ["total"], "properties": {"total": {"minimum": 1}}},
        "else": {"properties": {"receipt": False}},
    }
    pieces = list(split(rule))
    assert [f"{path[0]} {requirement}" for path, requirement, _ in pieces] == [
        "total must be present when paid is true",
        "total must be at least 1 when paid is true",
        "receipt must be absent unless paid is true",
    ]
    together = {"allOf": [piece for *_, piece in pieces]}
    for paid in (True, False):
        for rest in ({}, {"total": 0}, {"total": 1}, {"receipt": 1}):
            order = {"paid": paid, **rest}
            assert jsonschema_rs.is_valid(together, order) == jsonschema_rs.is_valid(rule, order)


ORDER = {
    "properties": {
        "state": {"enum": ["open", "paid"]},
        "id": {},
        "total": {"type": ["integer", "null"]},
    },
    "required": ["state", "id", "total"],
    "if": {"properties": {"state": {"const": "open"}}},
    "then": {"properties": {"total": {"type": "null"}}},
}


def test_only_the_tag_in_the_settings_makes_variants():
    variants = lower(ORDER, tag="state").union.variants
    assert [variant.name for variant in variants] == ["OpenOrder", "PaidOrder"]
    assert [field.key for field in variants[0].parent.fields] == ["id"]
    untagged = lower(ORDER)
    assert (untagged.union, len(untagged.definitions["Order"].rules)) == (None, 1)


def test_keywords_leave_out_what_a_variant_fixes():
    sets = (KeywordSet("Open", "", ("OpenOrder",)), KeywordSet("Paid", "", ("PaidOrder",)))
    classes = keyword_classes(lower(ORDER, tag="state"), sets)
    assert [[field.name for field in c.all_fields] for c in classes] == [["id"], ["id", "total"]]
