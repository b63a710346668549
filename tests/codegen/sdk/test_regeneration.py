"""Edits the schemas in an application, regenerates, and checks the result from outside."""

import json

import jsonschema_rs
import pytest

from tests.codegen import edits
from tests.codegen.sdk.application import Application
from tests.models.test_exactness import comparable
from tests.samples import AGENT, MODEL, RECORDER, SCHEMA_FILES, USAGE, schema


@pytest.fixture(scope="module")
def edited(tmp_path_factory):
    app = Application(tmp_path_factory.mktemp("edited"), usage=edits.usage(), agent=edits.agent())
    result = app.generate()
    assert (result.returncode, result.stderr) == (0, "")
    return app


@pytest.mark.parametrize(("kind", "base"), [("usage", USAGE | {"region": None}), ("agent", AGENT)])
def test_the_new_models_are_exact(edited, kind, base):
    validator = jsonschema_rs.validator_for(edited.schemas[kind], validate_formats=True)
    values = [value for _, *probes in edits.FIELDS.values() for value in probes]
    documents = [base | {key: value} for key in edits.FIELDS for value in values]
    documents += [base | changes for changes in edits.COMBINATIONS]
    verdicts = list(map(validator.is_valid, documents))
    assert min(verdicts.count(True), verdicts.count(False)) > 100
    for document, is_valid, result in zip(
        documents, verdicts, edited.round_trips(documents), strict=True
    ):
        if is_valid:
            assert comparable(result) == comparable(document)
        else:
            assert isinstance(result, str), document


def test_rules_have_readable_messages(edited):
    changes = [
        {"usage_status": "estimated", "provider_total_tokens": 1},
        {"scope": "batch", "turn_id": None},
        {"price": 1},
        {"labels": ["a", "a"]},
    ]
    assert edited.round_trips([USAGE | {"region": None} | change for change in changes]) == [
        "provider_total_tokens must be null when usage_status is 'estimated'",
        "turn_id must be a string when scope is 'batch'",
        "code must be present when price is present",
        "labels must be free of repeated items",
    ]


PROGRAM = """
from typing import assert_type
from shop import AgentRecorder, EstimatedUsageEvent, UsageEvent, UsageRecorder, dumps

model = UsageRecorder(deployment_id="d", workspace_id="w", code="AB12").model(
    provider_profile_id="p", provider_adapter="a", model_alias="m", upstream_model_id="u"
)
event = model.confirmed(input_tokens=1, output_tokens=2, scope="batch", turn_id="t", labels=["a"])
assert (event.region, event.code, event.retries) == (None, "AB12", None)
assert b"retries" not in dumps(event) and hash(event)
assert model.unknown(region="eu", class_="x").region == "eu"
assert_type(model.estimated(input_tokens=1, output_tokens=2), EstimatedUsageEvent)
assert AgentRecorder(agent_id="a", code="AB12").emit("GENERAL", retries=1).retries == 1
try:
    model.unknown(scope="batch")
except ValueError as error:
    assert "turn_id must be a string" in str(error)
else:
    raise AssertionError("a builder skipped a rule")


def misuse_and_narrow(event: UsageEvent) -> None:
    model.unknown(region=7)  # type: ignore[arg-type]
    if event.usage_status == "estimated":
        assert_type(event, EstimatedUsageEvent)
        assert_type(event.input_tokens, int)
    if event.origin and event.origin.kind == "cron":
        assert_type(event.origin.every, int)
"""


@pytest.mark.slow
def test_new_fields_are_typed_keywords_and_everything_passes_the_linters(edited):
    edited.lint(PROGRAM)


def test_generation_is_deterministic(edited):
    assert edited.generate("--check").returncode == 0


def test_a_new_required_field_is_drift_and_then_fails_by_name(tmp_path):
    usage = schema("usage")
    usage["properties"]["tenant"] = {"type": "string", "default": "never used"}
    usage["required"].append("tenant")
    app = Application(tmp_path, usage=usage)
    before = app.files()
    check = app.generate("--check")
    assert (check.returncode, app.files()) == (1, before)
    assert "usage.py is out of date" in check.stderr

    assert app.generate().returncode == 0
    model = f"from shop import *; model = UsageRecorder(**{RECORDER}).model(**{MODEL}); "
    for use in ("model.unknown({})", "model.record(None, {})", "model.call({}).__enter__()"):
        assert "tenant\n  Field required" in app.python("-c", model + use.format("")).stderr
        assert app.python("-c", model + use.format("tenant='t'")).returncode == 0


def test_a_refusal_names_the_place_and_changes_no_file(tmp_path):
    agent = schema("agent")
    agent["properties"]["agentId"]["$ref"] = "#/$defs/lost"
    app = Application(tmp_path, usage=edits.usage(), agent=agent)
    before = app.files()
    result = app.generate()
    assert (result.returncode, app.files()) == (2, before)
    assert result.stderr.splitlines() == [
        "agent-events: schemas/agent-event.schema.json#/properties/agentId/$ref: '#/$defs/lost' points at nothing "
        "in schemas/agent-event.schema.json; check its spelling. Nothing was written.",
    ]


def test_a_rule_cannot_turn_a_released_datetime_into_text(tmp_path):
    agent = schema("agent") | {"not": {"properties": {"timestamp": {"pattern": "^1999"}}}}
    result = Application(tmp_path, agent=agent).generate()
    assert "#/not/properties/timestamp: a date-time is held as a datetime" in result.stderr


def test_an_edit_to_one_schema_renames_nothing_of_the_other(tmp_path):
    def with_retry(kind):
        edited = schema(kind)
        edited["properties"]["retry"] = edits.record(**{f"{kind}_count": edits.WHOLE})
        return edited

    app = Application(tmp_path, agent=with_retry("agent"))
    assert app.generate().returncode == 0
    (tmp_path / "schemas" / SCHEMA_FILES["usage"]).write_text(json.dumps(with_retry("usage")))
    assert 'exports = { Retry = "agent" }' in app.generate().stderr
    app.set('exports = { Retry = "agent" }')
    assert app.generate().returncode == 0
    program = "import shop as a; a.Retry(agent_count=1); a.usage.Retry(usage_count=1)"
    assert app.python("-c", program).stderr == ""
