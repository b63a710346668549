"""Generated models behave as people and tools that know Pydantic expect."""

import json
import uuid

import pytest
from hypothesis import given, settings, strategies
from polyfactory.factories.pydantic_factory import ModelFactory
from pydantic import ValidationError

import agent_events
from agent_events import dumps, testing
from tests.codegen.edits import TEXT, WHOLE, record
from tests.codegen.generated import Generated

LOAN = record(
    *("dayCount", "lentAt", "book", "loanKind"),
    loanKind={"const": "loan"},
    dayCount=WHOLE | {"minimum": 1, "maximum": 28, "description": "At most four weeks."},
    lentAt=TEXT | {"format": "date-time"},
    book=record("pageCount", pageCount=WHOLE | {"minimum": 900, "maximum": 901}),
    fine={"type": "number", "exclusiveMinimum": 0, "maximum": 2},
)
DOCUMENT = {"dayCount": 7, "lentAt": "2026-05-17T12:00:00Z", "book": {"pageCount": 900}}


@pytest.fixture(scope="module")
def loan_class(tmp_path_factory):
    return Generated(tmp_path_factory.mktemp("loan"), LOAN).module.Root


def test_a_constructor_takes_keys_and_names_but_nothing_else(loan_class):
    loan = loan_class(**DOCUMENT)
    assert loan_class(**loan.model_dump()) == loan_class(**loan.model_dump(by_alias=False)) == loan
    assert loan.model_copy(update={"dayCount": 8}).day_count == 8
    assert loan_class(**DOCUMENT, model_extra={"x": 1}).model_dump()["x"] == 1
    for wrong in ({"day_count": 7}, {"daycount": 7}, {"book": {"pageCount": 900, "pagecount": 1}}):
        with pytest.raises(ValidationError, match="Extra inputs"):
            loan_class(**DOCUMENT | wrong)


def test_a_copy_may_change_the_status():
    counts = {"input_tokens": 1, "output_tokens": 2}
    copy = testing.unknown_usage_event().model_copy(update={"usage_status": "confirmed", **counts})
    assert type(copy) is agent_events.ConfirmedUsageEvent
    with pytest.raises(ValidationError, match="must be null"):
        copy.model_copy(update={"usage_status": "unknown"})


def test_polyfactory_builds_valid_models(loan_class):
    for model in (loan_class, agent_events.ConfirmedUsageEvent, agent_events.AgentEvent):
        factory = ModelFactory.create_factory(model)
        factory.seed_random(7)
        assert all(model.model_validate_json(dumps(made)) == made for made in factory.batch(5))


def test_hypothesis_sees_the_bounds_and_zones(loan_class):
    @settings(max_examples=20)
    @given(strategies.from_type(loan_class))
    def is_valid(loan):
        assert loan_class.model_validate_json(dumps(loan)) == loan

    is_valid()


def test_fields_have_their_descriptions_and_the_json_schema_leaves_objects_unsaid(loan_class):
    assert loan_class.model_fields["day_count"].description == "At most four weeks."
    assert "additionalProperties" not in json.dumps(loan_class.model_json_schema())


def test_a_uuid_is_taken_and_held_as_text(tmp_path):
    model = Generated(tmp_path, record(id=TEXT | {"format": "uuid"})).module.Root
    assert model(id=uuid.UUID(int=1)).id == "00000000-0000-0000-0000-000000000001"


def test_keys_are_kept_where_python_allows(tmp_path):
    keys = ["dayCount", "Literal", "_id", "class", "x-1", "Root"]
    generated = Generated(tmp_path, record(**{key: {"const": 1} for key in keys}), keeps_keys=True)
    assert list(generated.module.Root.model_fields) == [
        "dayCount",
        "literal",
        "id",
        "class_",
        "x_1",
        "root",
    ]
    assert generated.accepts(dict.fromkeys(keys, 1))


def test_a_subclass_may_stand_for_its_base_and_is_written_whole(tmp_path):
    work = {"$ref": "#/$defs/Work"}
    closed = record(title=TEXT, sequel={}, pageCount=WHOLE) | {"additionalProperties": False}
    definitions = {
        "Work": record("title", title=TEXT, sequel={"$ref": "#/$defs/Novel"}),
        "Novel": {"allOf": [work, closed]},
    }
    module = Generated(tmp_path, record(work=work) | {"$defs": definitions}).module
    shelf = module.Root(work=module.Novel(title="Tehanu", page_count=250))
    assert dumps(shelf) == b'{"work":{"title":"Tehanu","pageCount":250}}'
    with pytest.raises(ValidationError):
        module.Novel.model_validate({"title": "Tehanu", "other": 1})


def test_two_bases_each_keep_the_spelling_of_their_keys(tmp_path):
    bases = {"Snake": record(shelf_mark=TEXT), "Camel": record(pageCount=WHOLE)}
    schema = {"allOf": [{"$ref": f"#/$defs/{name}"} for name in bases], "$defs": bases}
    generated = Generated(tmp_path, schema)
    assert generated.module.Root.__bases__ == (generated.module.Snake, generated.module.Camel)
    assert generated.accepts({"shelf_mark": "a", "pageCount": 1})


def test_keys_that_only_a_condition_declares_are_typed(tmp_path):
    then = record(by=record("name", name=TEXT), size=WHOLE)
    schema = {"type": "object", "if": {"required": ["signed"]}, "then": then}
    generated = Generated(tmp_path, schema | {"else": record(size=TEXT)})
    assert generated.module.Root.model_validate({"signed": 1, "by": {"name": "a"}}).by.name == "a"
    assert "size: Omittable[Integer | str]" in generated.source.replace(
        "str | Integer", "Integer | str"
    )
    documents = [{"by": 1}, {"signed": 1, "by": 1}, {"size": "a"}, {"size": 1}]
    assert [*map(generated.accepts, documents)] == [True, False, True, False]


def test_the_names_of_values_are_in_the_description(tmp_path):
    state = {"enum": [1, 2], "x-enum-varnames": ["Lent", "Lost"]}
    size = {"oneOf": [{"const": 4, "title": "Quarto"}, {"const": 8, "title": "Octavo"}]}
    fields = Generated(tmp_path, record(state=state, size=size)).module.Root.model_fields
    assert "2: Lost" in fields["state"].description
    assert "8: Octavo" in fields["size"].description


def test_a_value_is_not_blamed_when_the_engine_of_a_pattern_gives_up(tmp_path, monkeypatch):
    monkeypatch.setattr("agent_events.exact.rules._MOST_BACKTRACKS", 1000)
    root = Generated(tmp_path, TEXT | {"pattern": "^((?!ab).)*$"}).root
    for text, cause in (("a" * 5000, "engine's limit"), ("ab", "must be a match")):
        with pytest.raises(ValidationError, match=cause):
            root.validate_python(text)
