"""Edits the schemas in a copy of the project, regenerates, and checks the result from outside."""

import json

import jsonschema_rs
import pytest

from tests.codegen import edits
from tests.codegen.project import Copy
from tests.docs.manual import PAGES, assert_shown, commands, schema_blocks
from tests.models.test_exactness import comparable
from tests.samples import AGENT, MODEL, RECORDER, SCHEMA_FILES, USAGE, schema


@pytest.fixture(scope="module")
def edited(tmp_path_factory):
    copy = Copy(tmp_path_factory.mktemp("edited"), usage=edits.usage(), agent=edits.agent())
    result = copy.python("-m", "codegen")
    assert (result.returncode, result.stderr) == (0, "")
    return copy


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
from agent_events import AgentRecorder, EstimatedUsageEvent, UsageEvent, UsageRecorder, dumps

model = UsageRecorder(deployment_id="d", workspace_id="w", code="AB12").model(
    provider_profile_id="p", provider_adapter="a", model_alias="m", upstream_model_id="u"
)
event = model.confirmed(input_tokens=1, output_tokens=2, scope="batch", turn_id="t", labels=["a"])
assert (event.region, event.code, event.retries) == (None, "AB12", None)
assert b"retries" not in dumps(event) and hash(event)
assert model.unknown(region="eu", class_="x").region == "eu"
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


def test_new_fields_are_typed_keywords_and_everything_passes_the_linters(edited):
    (edited.folder / "program.py").write_text(PROGRAM)
    for command in ("program.py", "-m mypy --strict src program.py", "-m ruff check src"):
        result = edited.python(*command.split())
        assert result.returncode == 0, result.stdout + result.stderr


def test_generation_is_deterministic(edited):
    assert edited.python("-m", "codegen", "--check").returncode == 0


def test_a_new_required_field_is_drift_and_then_fails_by_name(tmp_path):
    usage = schema("usage")
    usage["properties"]["tenant"] = {"type": "string", "default": "never used"}
    usage["required"].append("tenant")
    copy = Copy(tmp_path, usage=usage)
    before = copy.models()
    check = copy.python("-m", "codegen", "--check")
    assert (check.returncode, copy.models()) == (1, before)
    assert "usage.py is out of date" in check.stderr

    assert copy.python("-m", "codegen").returncode == 0
    model = f"from agent_events import *; model = UsageRecorder(**{RECORDER}).model(**{MODEL}); "
    for use in ("model.unknown({})", "model.record(None, {})", "model.call({}).__enter__()"):
        assert "tenant\n  Field required" in copy.python("-c", model + use.format("")).stderr
        assert copy.python("-c", model + use.format("tenant='t'")).returncode == 0


def test_a_refusal_names_the_place_and_changes_no_file(tmp_path):
    agent = schema("agent")
    agent["properties"]["agentId"]["$ref"] = "#/$defs/lost"
    copy = Copy(tmp_path, usage=edits.usage(), agent=agent)
    before = copy.models()
    result = copy.python("-m", "codegen")
    assert (result.returncode, copy.models()) == (1, before)
    assert result.stderr.splitlines() == [
        "schemas/agent-event.schema.json#/properties/agentId/$ref: '#/$defs/lost' points at nothing "
        "in schemas/agent-event.schema.json; check its spelling",
        "No file was changed.",
    ]


def test_a_rule_cannot_turn_a_released_datetime_into_text(tmp_path):
    agent = schema("agent") | {"not": {"properties": {"timestamp": {"pattern": "^1999"}}}}
    result = Copy(tmp_path, agent=agent).python("-m", "codegen")
    assert "#/not/properties/timestamp: a date-time is held as a datetime" in result.stderr


def test_an_edit_to_one_schema_renames_nothing_of_the_other(tmp_path):
    def with_retry(kind):
        edited = schema(kind)
        edited["properties"]["retry"] = edits.record(**{f"{kind}_count": edits.WHOLE})
        return edited

    copy = Copy(tmp_path, agent=with_retry("agent"))
    assert copy.python("-m", "codegen").returncode == 0
    (tmp_path / "schemas" / SCHEMA_FILES["usage"]).write_text(json.dumps(with_retry("usage")))
    assert 'add "Retry": "agent" to SHARED_NAMES' in copy.python("-m", "codegen").stderr
    settings = tmp_path / "codegen/sdk/settings.py"
    settings.write_text(settings.read_text() + 'SHARED_NAMES["Retry"] = "agent"\n')
    assert copy.python("-m", "codegen").returncode == 0
    program = (
        "import agent_events as a; a.Retry(agent_count=1); a.models.usage.Retry(usage_count=1)"
    )
    assert copy.python("-c", program).stderr == ""


@pytest.mark.parametrize("page", [*filter(schema_blocks, PAGES)], ids=lambda page: page.name)
def test_the_manuals_walk_through(tmp_path, page):
    copy, file = Copy(tmp_path), tmp_path / "schemas" / SCHEMA_FILES["usage"]
    for language, text in schema_blocks(page):
        if language == "diff" and "region" not in schema("usage")["properties"]:
            lines = text.splitlines(keepends=True)
            before, after = ("".join(line[1:] for line in lines if line[0] != s) for s in "+-")
            file.write_text(file.read_text().replace(before, after))
        elif language == "python":
            assert copy.python("-c", text).stderr == ""
        elif language == "console":
            for command, shown in commands(text):
                # `make` would first build an environment for the copy.
                result = copy.shell(command.replace("make generate", "python -m codegen"))
                assert_shown(shown, result.stdout + result.stderr)
