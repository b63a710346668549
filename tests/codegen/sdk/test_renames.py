"""`x-renamed-from` carries the whole SDK over to a new key, and `upgrade` carries old events."""

import pytest

from tests.codegen.edits import TEXT
from tests.codegen.sdk.application import Application
from tests.samples import AGENT, MODEL, RECORDER, USAGE, schema


def rename(owner, old, new, *, is_marked=True):
    """Renames a key in an object's schema, and in the conditions on that object."""
    for node in (owner, *(each[k] for each in owner.get("allOf", ()) for k in each)):
        if old in node.get("properties", ()):
            node["properties"][new] = node["properties"].pop(old)
        if "required" in node:
            node["required"] = [new if key == old else key for key in node["required"]]
    if is_marked:
        owner["properties"][new]["x-renamed-from"] = old


def version(kind, number, *renames, **options):
    edited = schema(kind)
    edited["properties"]["schema_version"] = {"const": number}
    edited["required"] = list({*edited["required"], "schema_version"})
    for old, new in renames:
        rename(edited, old, new, **options)
    return edited


def generate(folder, current, first_agent=None, **files):
    app = Application(folder, **({"agent": first_agent} if first_agent else {}))
    for name, content in files.items():
        app.add(f"{name.replace('_', '-event-')}.schema.json", content)
    app.set(f"current = {{ {current} }}")
    return app, app.generate()


@pytest.fixture(scope="module")
def renamed(tmp_path_factory):
    """Usage events are at version 3, with one key renamed twice. Agent events are at version 2."""
    second = version("usage", 2, ("source_agent", "agent"), ("input_tokens", "prompt_tokens"))
    third = version("usage", 3, ("source_agent", "agent"), ("input_tokens", "prompt_tokens"))
    rename(third, "agent", "agent_name")
    rename(third, "model_call_id", "call_id")
    third["properties"]["thread_id"] = {"type": ["string", "null"], "maxLength": 12}
    third["properties"]["zone"] = TEXT | {"default": "north"}
    third["required"].append("zone")

    steps = version("agent", 2, ("sessionId", "runId"))
    rename(steps["properties"]["data"]["properties"]["toolInfo"], "toolName", "label")
    unversioned = schema("agent") | {"not": {"required": ["schema_version"]}}
    files = {"usage_v2": second, "usage_v3": third, "agent_v2": steps}
    folder = tmp_path_factory.mktemp("renamed")
    app, result = generate(folder, "usage = 3, agent = 2", unversioned, **files)
    assert (result.returncode, result.stderr) == (0, "")
    return app


def run(app, program):
    start = f"import shop as a\nUSAGE, AGENT = {USAGE | {'thread_id': 't'}}, {AGENT}\n"
    result = app.python("-c", start + program)
    assert result.stderr == ""
    return result.stdout


def test_an_event_is_upgraded_across_two_versions(renamed):
    program = """
old = a.parse(USAGE | {"source_agent": "scout"})
new = a.upgrade(old)
assert (new.event_id, new.prompt_tokens, new.call_id) == (old.event_id, old.input_tokens, old.model_call_id)
assert a.upgrade(new) is new
print(new.schema_version, new.agent_name, new.source_agent, new.zone)
step = a.upgrade(a.parse(AGENT | {"sessionId": "s", "data": {"toolInfo": {"toolName": "grep"}}}))
print(step.run_id, a.to_dict(step)["data"])
"""
    assert run(renamed, program) == "3 scout scout north\ns {'toolInfo': {'label': 'grep'}}\n"


def test_an_event_that_cannot_be_upgraded_is_reported_with_its_key_and_line(renamed):
    program = """
with a.JsonlSink("old.jsonl") as sink:
    for event in (USAGE, USAGE | {"thread_id": "t" * 13}, AGENT | {"runId": "mine"}):
        sink(a.parse(event))
print(len(list(a.read_events("old.jsonl", upgrade=True, on_invalid=print))))
"""
    too_long, in_use, count = run(renamed, program).splitlines()
    assert too_long.startswith(
        "old.jsonl:2: thread_id must have at most 12 characters in version 3"
    )
    assert in_use.startswith("old.jsonl:3: runId is in use already")
    assert count == "1"


def test_recorders_bills_and_traces_follow_over_a_mixed_log(renamed):
    program = f"""
import sys
from agent_events.cli import main
from shop.tables import read_table
from shop.totals import summarize

old = a.parse(USAGE | {{"source_agent": "scout", "input_tokens": 100}})
with a.JsonlSink("mixed.jsonl") as sink:
    sink(old), sink(a.upgrade(old))
    model = a.UsageRecorder(**{RECORDER}, zone="south", sink=sink).model(**{MODEL})
    agent = a.AgentRecorder(agent_id="a", run_id="r", sink=sink)
    with a.usage_context(agent_name="scout"), agent.tool("grep"):
        assert model.confirmed(prompt_tokens=20, output_tokens=1, call_id="c").event_id.endswith("c")
        with agent.llm(model) as call:
            call.observe({{"object": "chat.completion", "usage": {{"prompt_tokens": 3, "completion_tokens": 1}}}})
    assert model.unknown(source_agent="other").agent_name == "other"

for key in ("agent_name", "source_agent"):
    summary = summarize("mixed.jsonl", by=[key], where={{key: "scout"}}, on_conflict=print)
    print(summary.groups[0].key, summary.overall.input_tokens, summary.repeats)
print(read_table("mixed.jsonl")["prompt_tokens"].to_pylist())
sys.stderr = sys.stdout
main(["trace", "mixed.jsonl", "--session", "r"], sdk=a.events.SDK)
"""
    by_new, by_old, column, *trace = run(renamed, program).splitlines()
    assert (by_new, by_old) == ("{'agent_name': 'scout'} 123 1", "{'source_agent': 'scout'} 123 1")
    assert column == "[100, 20, 3, None]"
    assert "grep" in "".join(trace)


@pytest.mark.slow
def test_the_renamed_sdk_passes_mypy_which_sees_the_current_type(renamed):
    (renamed.folder / "use.py").write_text(
        "from typing import assert_type\n"
        "import shop as a\n"
        "assert_type(a.upgrade(a.loads(b'', kind='usage')).zone, str)\n"
        "assert_type(next(a.read_events('a', kind='usage', upgrade=True)), a.UsageEvent)\n"
    )
    result = renamed.python("-m", "mypy", "--strict", "shop", "use.py")
    assert result.returncode == 0, result.stdout


def test_a_rename_without_the_mark_is_refused_with_the_mark_to_add(tmp_path):
    unmarked = version("usage", 2, ("source_agent", "agent_name"), is_marked=False)
    _, result = generate(tmp_path, "usage = 2", usage_v2=unmarked)
    assert result.returncode == 2
    assert '`"x-renamed-from": "source_agent"`' in result.stderr


@pytest.mark.parametrize(
    ("was", "hint"), [("sorce_agent", "no earlier version has"), ("turn_id", "takes the place of")]
)
def test_a_wrong_mark_is_refused(tmp_path, was, hint):
    edited = version("usage", 2)
    edited["properties"]["agent_name"] = TEXT | {"x-renamed-from": was}
    _, result = generate(tmp_path, "", usage_v2=edited)
    assert "#/properties/agent_name/x-renamed-from: " in result.stderr
    assert hint in result.stderr


def test_a_key_that_is_dropped_in_place_is_refused_too(tmp_path):
    edited = schema("usage")
    rename(edited, "source_agent", "agent_name", is_marked=False)
    assert "#/properties/source_agent: " in Application(tmp_path, usage=edited).generate().stderr


def test_generating_mends_models_with_a_merge_conflict(tmp_path):
    app = Application(tmp_path)
    before = app.files()
    for name in ("usage.py", "__init__.py"):
        (tmp_path / "shop" / name).write_bytes(before[name] + b"<<<<<<< ours\n")
    assert app.generate().returncode == 0
    assert app.files() == before
