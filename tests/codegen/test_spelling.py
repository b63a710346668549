"""Patterns, names and messages."""

import jsonschema_rs
import pytest
from pydantic_core import SchemaValidator, core_schema

from agent_events import exact
from agent_events.codegen import patterns, validator
from agent_events.codegen.emit.messages import split
from agent_events.codegen.emit.runtime import EXACT, MODULE_OF
from agent_events.codegen.name import field_names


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
        (r"^[\w-.]{1,2}$", "-.", "+"),
        (r"^a{,2}$", "a{,2}", "aa"),
        (r"^[^]\cA\0$", "\n\x01\0", "\x01\0"),
        (r"^\ud83d\ude00$", "\U0001f600", "a"),
        (r"a\b", "aé", "ab"),
        (r"^(a|b)\1$", "bb", "ab"),
        (r"^\p{Letter}\-\_$", "é-_", "1-_"),
        (r"^(?<year>a){2}\/$", "aa/", "a/"),
    ],
)
def test_a_pattern_keeps_its_ecma_meaning_in_both_engines(pattern, matches, misses):
    respelt = patterns.for_rules(pattern)
    engines = [validator.for_pattern(respelt).is_valid]
    if linear := patterns.for_pydantic(respelt):
        engines.append(SchemaValidator(core_schema.str_schema(pattern=linear)).isinstance_python)
    assert len(engines) == (1 if pattern.endswith(r"\1$") else 2)
    for is_match in engines:
        assert is_match(matches)
        assert not is_match(misses)


def test_field_names_collide_with_nothing():
    keys = ["HTTPStatus", "from", "copy", "userId", "user_id", "3d", "größe", "?"]
    names = field_names(keys, prefer_verbatim=False)
    expected = ["http_status", "from_", "copy_", "user_id", "user_id_", "field_3d"]
    expected += ["größe", "question_mark"]
    assert [names[key] for key in keys] == expected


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


def test_generated_code_imports_only_public_names():
    assert {name for name, module in MODULE_OF.items() if module == EXACT} <= set(exact.__all__)
