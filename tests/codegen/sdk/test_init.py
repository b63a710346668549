"""`agent-events init`, and the table in pyproject.toml that `generate` reads."""

import json
import tomllib

import pytest

from tests.codegen.edits import TEXT, WHOLE, record
from tests.codegen.sdk.application import Application, command
from tests.samples import SCHEMA_FILES, schema

NUMBER = {"type": "number"}


def everything_in(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


@pytest.mark.parametrize(
    "before", [b'# ours\n[project]\nname = "shop"\n', b'\xef\xbb\xbf[project]\r\nname = "shop"']
)
def test_the_table_is_added_and_the_rest_stays(tmp_path, before):
    (tmp_path / "pyproject.toml").write_bytes(before)
    assert command(tmp_path, "init --out src/shop/events --schemas spec").returncode == 0
    after = (tmp_path / "pyproject.toml").read_bytes()
    assert after.startswith(before)
    assert after.count(b"\r\n") in (0, after.count(b"\n"))
    assert tomllib.loads(after.decode("utf-8-sig"))["tool"]["agent-events"]["schemas"] == "spec"
    assert command(tmp_path / "src/shop", "generate --check").returncode == 0


@pytest.mark.parametrize(
    ("name", "content", "hint"),
    [
        ("pyproject.toml", "[tool.agent-events]", "already"),
        ("pyproject.toml", "[project", "not valid TOML"),
        ("pyproject.toml", "tool = { ruff = {} }", "not valid TOML"),
        ("schemas/order.json", "{}", "name another folder with --schemas"),
        ("shop/__init__.py", "", "name another folder with --out"),
        ("shop", "", "name another folder with --out"),
    ],
)
def test_init_overwrites_nothing(tmp_path, name, content, hint):
    (tmp_path / name).parent.mkdir(exist_ok=True)
    (tmp_path / name).write_text(content)
    before, result = everything_in(tmp_path), command(tmp_path, "init --out shop")
    assert (result.returncode, everything_in(tmp_path)) == (2, before)
    assert hint in result.stderr


@pytest.mark.parametrize(
    ("setting", "hint"),
    [
        ("skd = true", "`skd` is not a setting; did you mean `sdk`?"),
        ('sdk = "yes"', "`sdk` must be a value such as true"),
        ('current = { usage = "2" }', "`current` must be a value such as"),
        ("current = { usage = 2 }", "needs a schema named usage-event-v2"),
        ("current = { usgae = 1 }", "usgae-event-v1"),
        ('exports = { Lost = "agent" }', "no kind 'agent' has a class Lost"),
        ("defaults = true", "`defaults` does not go with `sdk = true`"),
        ("sdk = false", "`current` needs `sdk = true`"),
        ('schemas = "lost"', "must name a folder"),
    ],
)
def test_a_wrong_setting_is_named(app, setting, hint):
    original = (app.folder / "pyproject.toml").read_text()
    app.set(setting)
    result = app.generate()
    (app.folder / "pyproject.toml").write_text(original)
    assert (result.returncode, hint in result.stderr) == (2, True), result.stderr


@pytest.fixture(scope="module")
def app(tmp_path_factory):
    return Application(tmp_path_factory.mktemp("app"))


def test_without_a_table_or_with_half_a_command_nothing_is_guessed(app, tmp_path):
    assert "agent-events init" in command(tmp_path, "generate").stderr
    assert "--out: without a schema" in app.generate("--out elsewhere").stderr
    assert "--out: name the" in app.generate("order.json").stderr


def test_a_table_can_also_describe_plain_models(tmp_path):
    (tmp_path / "order.json").write_text(json.dumps(record(cents=WHOLE | {"default": 5})))
    settings = 'schemas = "order.json"\nout = "orders"\nroot = "Sale"\ndefaults = true'
    (tmp_path / "pyproject.toml").write_text(f"[tool.agent-events]\n{settings}")
    assert command(tmp_path, "generate").stdout == "Wrote Sale to orders\n"
    assert "= 5" in (tmp_path / "orders/models.py").read_text()


def test_a_plain_schema_never_replaces_an_sdk(app):
    (app.folder / "order.json").write_text(json.dumps(record(id=TEXT)))
    before, result = app.files(), app.generate("order.json --out shop")
    assert (result.returncode, app.files()) == (2, before)


@pytest.mark.parametrize(
    ("key", "change", "hint"),
    [
        ("model_alias", None, "cannot be dropped"),
        ("workspace_id", WHOLE, "to be a string, in every event"),
        ("model_alias", {"type": ["string", "null"]}, "to be a string, in every event"),
        ("observed_at", TEXT, "to be a date-time"),
        ("input_token_details", {"type": "object", "additionalProperties": TEXT}, "an object"),
        ("input_token_details", {"type": "object", "additionalProperties": NUMBER}, "an object"),
    ],
)
def test_a_key_that_the_runtime_needs_must_keep_its_type(app, key, change, hint):
    edited = schema("usage")
    edited["properties"][key] = change
    if change is None:
        del edited["properties"][key]
        edited["required"].remove(key)
    app.add("usage-event-v1.schema.json", edited)
    before, result = app.files(), app.generate()
    app.add("usage-event-v1.schema.json", schema("usage"))
    assert (result.returncode, app.files()) == (2, before)
    assert f"#/properties/{key}: the SDK " in result.stderr
    assert hint in result.stderr


def test_so_must_a_key_inside_an_agent_events_payload(app):
    edited = schema("agent")
    edited["properties"]["data"]["properties"]["toolInfo"]["properties"]["toolName"] = WHOLE
    app.add(SCHEMA_FILES["agent"], edited)
    result = app.generate()
    app.add(SCHEMA_FILES["agent"], schema("agent"))
    assert "toolInfo/properties/toolName: the SDK needs this key to be a string" in result.stderr


def test_a_status_never_takes_the_name_of_another_method(tmp_path):
    edited = schema("usage")
    edited["properties"]["usage_status"]["enum"].append("record")
    app = Application(tmp_path, usage=edited)
    assert app.generate().returncode == 0
    assert b"def record_(" in app.files()["recorders.py"]
