"""`agent-events diff`: its verdicts are never wrong, and seldom unsure."""

import json
from collections import Counter
from random import Random

import jsonschema_rs
import pytest

from agent_events.cli import main
from agent_events.codegen.diff.report import compare
from agent_events.codegen.refusal import Warnings
from tests.codegen.edits import TEXT, WHOLE, record, when
from tests.codegen.generated import DRAFT_4
from tests.codegen.outside import outside_validator
from tests.codegen.random_schemas import DRAFTS, Schemas, document
from tests.samples import schema
from tests.strategies import changed

CLOSED = {"additionalProperties": False}
TREE = record("size", size=WHOLE, twigs={"type": "array", "items": {"$ref": "#"}})
KINDS = record("kind", kind={"enum": ["a", "b"]}, size=WHOLE)


def edited(kind, path, value):
    return schema(kind), changed(schema(kind), path.split("/"), value)


# The old schema, the new one, and the order to roll out in.
EDITS = {
    "a title": (*edited("agent", "title", "Steps"), "any order"),
    "another spelling": ({"enum": [1, 2]}, WHOLE | {"minimum": 1, "maximum": 2}, "any order"),
    "true for 1": ({"const": 1}, {"const": True}, "new version"),
    "another draft": (WHOLE | {"$schema": DRAFT_4}, WHOLE, "readers first"),
    "a key of a closed object": (*edited("usage", "properties/zone", TEXT), "readers first"),
    "a key of an open object": (*edited("agent", "properties/zone", TEXT), "writers first"),
    "shorter detail keys": (
        *edited("usage", "$defs/details/propertyNames/maxLength", 9),
        "writers first",
    ),
    "any zone": (*edited("usage", "$defs/utcTime/pattern", ""), "readers first"),
    "a pattern": (TEXT | {"pattern": "^o-[0-9]{3}$"}, TEXT | {"pattern": "^p-"}, "new version"),
    "null": ({}, {"not": {"type": "null"}}, "writers first"),
    "a condition": (KINDS, KINDS | when("kind", "b", record(size={"maximum": 9})), "writers first"),
    "a dependency": (KINDS, KINDS | {"dependentRequired": {"size": ["unit"]}}, "writers first"),
    "in a recursion": (
        TREE,
        changed(TREE, ["properties", "twigs", "maxItems"], 2),
        "writers first",
    ),
    "a tuple": ({"prefixItems": [TEXT, WHOLE]}, {"prefixItems": [TEXT, TEXT]}, "new version"),
}


def save(folder, old, new):
    files = folder / "old.json", folder / "new.json"
    for file, content in zip(files, (old, new), strict=True):
        file.write_text(json.dumps(content))
    return files


def accepts(content):
    return jsonschema_rs.validator_for(content, validate_formats=True).is_valid


@pytest.mark.parametrize("name", EDITS)
def test_an_edit_gets_its_verdicts_and_a_witness_of_each_break(tmp_path, capsys, name):
    old, new, rollout = EDITS[name]
    status = main(["diff", *map(str, save(tmp_path, old, new)), "--format", "json"])
    report = json.loads(capsys.readouterr().out)
    assert (report["rollout"], status) == (rollout, report["old_logs"]["verdict"] != "safe")
    for side, writer, reader in (("old_logs", old, new), ("old_readers", new, old)):
        if report[side] != {"verdict": "safe"}:
            assert accepts(writer)(report[side]["witness"])
            assert not accepts(reader)(report[side]["witness"])


def test_people_get_each_change_with_its_pointer_also_in_other_files(tmp_path, capsys):
    for age, zones, keys in (("old", ["a", "b"], {}), ("new", ["b", "\x9b"], {"a/b": TEXT})):
        (tmp_path / age).mkdir()
        root = record(zone={"$ref": "zone.json"}, **keys) | CLOSED
        (tmp_path / age / "root.json").write_text(json.dumps(root))
        (tmp_path / age / "zone.json").write_text(json.dumps({"enum": zones}))
    assert main(["diff", str(tmp_path / "old/root.json"), str(tmp_path / "new/root.json")]) == 1
    lines = capsys.readouterr().out.splitlines()
    assert lines[:3] == [
        'zone.json#/enum: removed "a"',
        'zone.json#/enum: added "\\x9b"',
        '#/properties/a~1b: added {"type": "string"}',
    ]
    assert lines[-1].startswith("Make it a new version")


def test_without_a_proof_or_an_example_it_is_unsure_and_advises_as_for_a_break(tmp_path):
    files = save(tmp_path, TEXT | {"pattern": "^a+$"}, TEXT | {"pattern": "^(?!a{77}$)"})
    report = compare(*files, Warnings())
    assert (report.old_logs.verdict, report.rollout) == ("unsure", "new version")


def test_a_proof_respects_formats(tmp_path):
    files = save(tmp_path, TEXT | {"pattern": "^[a-z]+$"}, TEXT | {"format": "hostname"})
    assert compare(*files, Warnings()).old_logs.verdict != "safe"  # a label has at most 63 letters


def test_bad_input_has_status_2(tmp_path, capsys):
    assert main(["diff", *map(str, save(tmp_path, {}, {"$ref": "#/lost"}))]) == 2
    printed = capsys.readouterr()
    assert (printed.out, "new.json#/$ref" in printed.err) == ("", True)


def verdicts_on_random_edits(folder, seed):
    random = Random(seed)
    schemas = Schemas(random, DRAFTS[seed % len(DRAFTS)], count=3)
    documents = [document(random) for _ in range(200)]
    old = schemas.whole | {"allOf": [{"$ref": "#/definitions/case2"}]}
    patch = schemas.schema(2, is_in_place=True)
    new = json.loads(json.dumps(old))
    if isinstance(patch, dict) and "$ref" not in patch and "case2" not in json.dumps(patch):
        new["definitions"]["case2"] |= patch
    report = compare(*save(folder, old, new), Warnings())
    for answer, writer, reader in ((report.old_logs, old, new), (report.old_readers, new, old)):
        writes, reads = outside_validator(writer).is_valid, outside_validator(reader).is_valid
        if answer.verdict == "breaks":
            assert (writes(answer.witness), reads(answer.witness)) == (True, False)
        elif answer.verdict == "safe":
            assert all(map(reads, filter(writes, documents))), seed
        yield answer.verdict


@pytest.mark.usefixtures("ecma_patterns")
def test_no_verdict_on_random_edits_is_wrong(tmp_path):
    tally = Counter(v for seed in range(30) for v in verdicts_on_random_edits(tmp_path, seed))
    assert min(tally["safe"], tally["breaks"]) > 5 * tally["unsure"]


def run_diff(folder, capsys, old, new, *options):
    files = [folder / "before.json", folder / "after.json"]
    for file, content in zip(files, (old, new), strict=True):
        file.write_text(json.dumps(content))
    status = main(["diff", *map(str, files), "--format", "json", *options])
    printed = capsys.readouterr()
    return status, json.loads(printed.out) if printed.out else printed.err


def test_definitions_are_compared_by_name_and_the_worst_decides(tmp_path, capsys):
    old = {"Same": TEXT, "Wider": record("a", a=TEXT), "Narrower": WHOLE, "Gone": TEXT}
    new = {"Same": TEXT, "Wider": record(a=TEXT), "Narrower": WHOLE | {"minimum": 0}}
    status, report = run_diff(tmp_path, capsys, {"$defs": old}, {"$defs": new})
    assert status == 1
    broken = [
        (each["definition"], each["is_missing"]) for each in report["old_logs"]["definitions"]
    ]
    assert broken == [("Narrower", False), ("Gone", True)]
    assert report["old_logs"]["witness"] < 0
    assert report["old_readers"]["definition"] == "Wider"
    assert [(change["pointer"], change["may_break"]) for change in report["changes"]] == [
        ("#/$defs/Narrower/minimum", True),
        ("#/$defs/Gone", True),
        ("#/$defs/Wider/required", False),
    ]


def test_it_never_calls_nothing_safe(tmp_path, capsys):
    status, said = run_diff(tmp_path, capsys, {"version": "1"}, {"version": "2"})
    assert status == 2
    assert "nothing to compare" in said


def test_descriptions_are_listed_only_on_request(tmp_path, capsys):
    old = record(description=TEXT) | {"description": "Old."}
    new = record(description=WHOLE) | {"description": "New."}
    for options, extra in (((), []), (("--descriptions",), ["#/description"])):
        changes = run_diff(tmp_path, capsys, old, new, *options)[1]["changes"]
        assert [each["pointer"] for each in changes] == ["#/properties/description/type", *extra]


def test_a_marked_rename_is_one_change(tmp_path, capsys):
    new = record(b=TEXT | {"x-renamed-from": "a"})
    [change] = run_diff(tmp_path, capsys, record(a=TEXT), new)[1]["changes"]
    assert (change["pointer"], change["change"]) == ("#/properties/b", 'renamed from "a"')


def test_an_added_definition_breaks_only_old_readers(tmp_path):
    old = {"$defs": {"A": TEXT}}
    report = compare(*save(tmp_path, old, {"$defs": {"A": TEXT, "B": TEXT}}), Warnings())
    assert report.rollout == "readers first"


def test_definitions_are_compared_when_only_one_file_has_a_root(tmp_path):
    old, new = WHOLE | {"$defs": {"A": TEXT}}, {"$defs": {"A": WHOLE}}
    assert compare(*save(tmp_path, old, new), Warnings()).old_logs.definition == "A"


def test_one_unsure_definition_makes_the_file_unsure(tmp_path):
    old, new = ({"$defs": {"A": TEXT, "B": TEXT | {"pattern": p}}} for p in ("^a+$", "^(?!a{77}$)"))
    assert compare(*save(tmp_path, old, new), Warnings()).old_logs.verdict == "unsure"


def test_a_change_in_a_safe_definition_is_not_listed_as_breaking(tmp_path):
    old, new = ({"$defs": {"A": TEXT | {"maxLength": length}}} for length in (1, 2))
    assert [c.may_break for c in compare(*save(tmp_path, old, new), Warnings()).changes] == [False]
