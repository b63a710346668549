"""Adds versions and kinds to an application, regenerates, and uses the SDK."""

import json

import pytest

from tests.codegen.edits import TEXT, WHOLE, record
from tests.codegen.sdk.application import Application
from tests.samples import AGENT, MODEL, RECORDER, USAGE, schema

CLOSED = {"additionalProperties": False}
SHARED = {"$defs": {"zone": {"enum": ["north", "south"]}}}
RATING = CLOSED | record(
    *("event_type", "stars"),
    event_type={"const": "rated"},
    stars=WHOLE | {"maximum": 5},
    by={"$ref": "person.json"},
    earlier={"$ref": "#"},
)
AUDIT = {
    "oneOf": [
        CLOSED | record("auditAction", auditAction={"const": "login"}),
        CLOSED
        | record(
            "auditAction", "day", auditAction={"const": "export"}, day=TEXT | {"format": "date"}
        ),
    ]
}
SECOND = USAGE | {"schema_version": 2, "event_id": "second", "zone": "north"}
RATED = {"event_type": "rated", "stars": 4, "by": {"name": "a"}}
EXPORTED = {"auditAction": "export", "day": "2026-05-17"}
EVENTS = [USAGE, SECOND, AGENT, RATED | {"earlier": RATED}, EXPORTED]


def second_version():
    edited = schema("usage")
    edited["properties"]["schema_version"] = {"const": 2}
    edited["properties"]["zone"] = {"$ref": "shared.json#/$defs/zone"}
    edited["required"].append("zone")
    return edited


def grow(folder):
    app = Application(folder)
    app.add("usage-event-v2.schema.json", second_version())
    app.add("shared.json", SHARED)
    app.add("person.json", record(name=TEXT))
    app.add("rating-event.schema.json", RATING)
    app.add("audit-event.schema.json", AUDIT)
    return app


@pytest.fixture(scope="module")
def grown(tmp_path_factory):
    app = grow(tmp_path_factory.mktemp("grown"))
    before = app.files()
    result = app.generate()
    assert (result.returncode, result.stderr) == (0, "")
    changed = {name for name, code in app.files().items() if before.get(name) != code}
    assert changed == {"__init__.py", "events.py", "usage_v2.py", "rating.py", "audit.py"}
    (app.folder / "log.jsonl").write_text("\n".join(map(json.dumps, EVENTS)))
    return app


def test_every_kind_and_version_round_trips(grown):
    assert grown.round_trips(EVENTS) == EVENTS


def test_each_is_refused_by_its_own_rules(grown):
    refused = {
        "zone is not a field of the schema": USAGE | {"zone": "north"},
        "zone is required": USAGE | {"schema_version": 2},
        "schema_version is newer than 2, the last that this release reads; upgrade agent-events": (
            SECOND | {"schema_version": 3}
        ),
        "schema_version must be 1 or 2, the versions that this release reads": (
            USAGE | {"schema_version": "2"}
        ),
        "stars must be an integer of at most 5": RATED | {"stars": 6},
        "day is required": {"auditAction": "export"},
        "usage_status is required of a usage event, as eventType is of an agent event, and "
        "auditAction is of an audit event, and event_type is of a rating event": {},
    }
    assert grown.round_trips(refused.values()) == list(refused)


def test_the_commands_read_a_mixed_log(grown):
    assert (
        grown.python(*["-m", "shop", "validate", "log.jsonl"]).stdout
        == "5 valid events, 0 invalid\n"
    )
    assert "find_books" in grown.python(*["-m", "shop", "trace", "log.jsonl"]).stdout
    rows = json.loads(
        grown.python(
            *["-m", "shop", "summary", "log.jsonl", "--by", "zone", "--format", "json"]
        ).stdout
    )
    assert {row["zone"]: row["input_tokens"] for row in rows} == {None: 4100, "north": 4100}


PROGRAM = """
from typing import assert_type
from opentelemetry.logs import LoggerProvider
from unittest.mock import create_autospec
from shop import *
from shop import usage_v2
from agent_events.otel import OtelSink

first, second = read_events("log.jsonl", kind="usage")
assert_type(second, UsageEvent | usage_v2.UsageEvent)
assert isinstance(first, ConfirmedUsageEvent) and isinstance(second, usage_v2.ConfirmedUsageEvent)
assert_type(next(read_events("log.jsonl", kind="agent")), AgentEvent)
assert loads(dumps(RatingEvent(stars=1)), kind="rating") == RatingEvent(stars=1)

provider = create_autospec(LoggerProvider)
for event in read_events("log.jsonl"):
    OtelSink(provider)(event)
names = [call.kwargs["event_name"] for call in provider.get_logger.return_value.emit.call_args_list]
assert [name.split(".")[1] for name in names] == ["usage", "usage", "agent", "rating", "audit"]
"""


@pytest.mark.slow
def test_a_program_sees_narrow_types_and_every_name(grown):
    grown.lint(PROGRAM)


def test_one_setting_moves_the_recorders_and_a_removed_file_takes_its_module_along(tmp_path):
    app = grow(tmp_path)
    assert app.generate().returncode == 0
    app.set("current = { usage = 2 }")
    (tmp_path / "schemas/audit-event.schema.json").unlink()
    assert "Removed shop/audit.py" in app.generate().stdout
    program = f"""
from shop import *
event = UsageRecorder(**{RECORDER}).model(**{MODEL}).unknown(zone="south")
print(event.schema_version, isinstance(event, UsageEvent), parse({USAGE}).schema_version)
"""
    assert app.python("-c", program).stdout == "2 True 1\n"


def without_observed_at():
    edited = second_version()
    del edited["properties"]["observed_at"], edited["properties"]["zone"]
    return edited | {"required": [key for key in edited["required"] if key in edited["properties"]]}


@pytest.mark.parametrize(
    ("name", "content", "hint"),
    [
        ("note-event", record("note"), "cannot be told from those of agent-event.schema.json"),
        ("usage-event-v3", schema("usage"), "a constant of its own, such as `schema_version`"),
        ("usage-event", schema("usage"), "is version 1 of usage events already"),
        ("usage-event-v2", without_observed_at(), '"x-renamed-from": "observed_at"'),
        ("list-event", {"type": "array"}, 'must have `"type": "object"`'),
        ("events-event", CLOSED | record("a", a=TEXT), "cannot name a module"),
    ],
)
def test_a_file_that_cannot_be_a_kind_is_refused_by_name(tmp_path, name, content, hint):
    app = Application(tmp_path)
    app.add(f"{name}.schema.json", content)
    before = app.files()
    result = app.generate()
    assert (result.returncode, app.files()) == (2, before)
    assert f"schemas/{name}.schema.json#/" in result.stderr
    assert hint in result.stderr
