"""The generator reads YAML, OpenAPI, pointers and files of definitions."""

import json
import re
import shutil
import subprocess
import sys

import pytest
from pydantic import TypeAdapter

from agent_events.codegen.drafts import Draft
from agent_events.codegen.job import Job
from agent_events.codegen.package import generate_package
from agent_events.codegen.refusal import RefusalError, Warnings
from tests.codegen.edits import TEXT, WHOLE, record
from tests.codegen.generated import DRAFT_7, Generated
from tests.codegen.sdk.application import command

API = """
openapi: {version}
info: {{title: Parcels, version: "1"}}
paths: {{}}
components:
  schemas:
    Depot:
      type: object
      required: [code]
      properties:
        code: {{type: string, enum: [NO, on, 2026-05-17]}}
    Parcel:
      type: object
      required: [grams]
      properties:
        grams: {{type: integer, format: int32, {above_zero}}}
        depot: {{nullable: true, allOf: [{{$ref: "#/components/schemas/Depot"}}]}}
        200: {{type: boolean}}
"""
ABOVE_ZERO = {"3.0.3": "minimum: 0, exclusiveMinimum: true", "3.1.0": "exclusiveMinimum: 0"}


@pytest.mark.parametrize("version", ABOVE_ZERO)
def test_openapi_in_yaml(tmp_path, version):
    text = API.format(version=version, above_zero=ABOVE_ZERO[version])
    generated = Generated(tmp_path, text, root=None)
    parcel = TypeAdapter(generated.module.Parcel)
    assert not generated.warnings
    for depot in (None, {"code": "NO"}, {"code": "on"}, {"code": "2026-05-17"}):
        assert generated.accepts({"grams": 1, "depot": depot, "200": True}, parcel)
    for wrong in ({"grams": 0}, {"grams": None}, {"depot": {"code": False}}, {"200": 1}):
        assert not generated.accepts({"grams": 1} | wrong, parcel)


def test_openapi_with_a_repeat_in_required_and_the_recursion_of_2019(tmp_path):
    text = """
openapi: 3.1.0
components:
  schemas:
    Crate:
      $recursiveAnchor: true
      type: object
      required: [grams, grams]
      properties:
        grams: {type: integer}
        inside: {type: array, items: {$recursiveRef: "#"}}
"""
    generated = Generated(tmp_path, text, root=None)
    crate = TypeAdapter(generated.module.Crate)
    assert not generated.warnings
    assert crate.validate_python({"grams": 2, "inside": [{"grams": 1}]}).inside[0].grams == 1
    assert not generated.accepts({"grams": 2, "inside": [{}]}, crate)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (f"a: &a {'x' * 100_000}\nb: [{', '.join(['*a'] * 1000)}]", "1,000,000"),
        ("type: string\ntype: integer", "duplicate key, at line 2"),
        (
            "x0: &a0 [1, 1]\n"
            + "".join(f"x{n + 1}: &a{n + 1} [*a{n}, *a{n}]\n" for n in range(40)),
            "1,000,000",
        ),
    ],
    ids=["a long text, often", "a repeated key", "aliases that multiply"],
)
def test_yaml_that_is_refused_by_name(tmp_path, text, cause):
    with pytest.raises(RefusalError) as refusal:
        Generated(tmp_path, text)
    assert cause in str(refusal.value).partition("root.schema.yaml")[2]


def test_a_pointer_ignores_faults_elsewhere_and_a_whole_file_reports_them_all(tmp_path):
    definitions = {
        "Good": record("part", part={"$ref": "#/$defs/Part"}),
        "Part": record(size=WHOLE),
        "Dangling": {"$ref": "#/$defs/Gone"},
        "Mistyped": {"minLength": "1"},
    }
    (file := tmp_path / "all.json").write_text(json.dumps({"$defs": definitions}))
    code = generate_package(Job([f"{file}#/$defs/Good"], tmp_path), Warnings()).files["models.py"]
    assert "class Good(" in code
    assert "class Part(" in code
    with pytest.raises(RefusalError) as refusal:
        generate_package(Job([str(file)], tmp_path), Warnings())
    assert len(refusal.value.messages) == 2
    assert all(f"#/$defs/{name}/" in str(refusal.value) for name in ("Dangling", "Mistyped"))


def test_definitions_keep_their_names_and_get_no_made_up_root(tmp_path):
    names = ["Root", "Model", "HTTPError", "Заказ", "注文"]
    definitions = {name: record(**{f"key{n}": TEXT}) for n, name in enumerate(names)}
    module = Generated(tmp_path, {"$defs": definitions}, root=None).module
    for n, name in enumerate(names):
        assert getattr(module, name).__name__ == name
        assert list(getattr(module, name).model_fields) == [f"key{n}"]


def test_the_draft_of_a_file_that_names_none(tmp_path):
    generated = Generated(tmp_path, {"minimum": 1, "exclusiveMinimum": True}, draft=Draft(4))
    assert [generated.accepts(number) for number in (1, 2)] == [False, True]


def test_a_name_for_a_class_that_has_none(tmp_path):
    names = {"#/properties/meta": "Envelope"}
    module = Generated(tmp_path, record(meta=record(a=TEXT)), names=names).module
    assert type(module.Root.model_validate({"meta": {}}).meta) is module.Envelope


def test_warnings_of_one_kind_are_grouped(tmp_path):
    schema = record(**dict.fromkeys("abcde", TEXT | {"minLenght": 1}))
    [warning] = Generated(tmp_path, schema).warnings
    assert "and 2 more" in warning


def test_a_yaml_merge_prefers_own_keys_and_then_the_earliest(tmp_path):
    text = """
x-first: &first {a: {const: 1}, b: {const: 1}}
x-second: &second {b: {const: 2}, c: {const: 2}}
properties: {<<: [*first, *second], a: {const: 0}, "<<": {const: 3}}
"""
    generated = Generated(tmp_path, text)
    assert generated.accepts({"a": 0, "b": 1, "c": 2, "<<": 3})
    assert not any(generated.accepts({key: 9}) for key in ("a", "b", "c", "<<"))


def test_a_chosen_draft_overrides_only_a_metaschema_that_is_not_known(tmp_path):
    own = {"$schema": "https://example.com/meta", "const": 1}
    with pytest.raises(RefusalError, match="--draft"):
        Generated(tmp_path, own)
    assert not Generated(tmp_path, own, draft=Draft.V7).accepts(2)
    assert not Generated(tmp_path, own | {"$schema": DRAFT_7}, draft=Draft.V4).accepts(2)


def test_a_folder_is_one_package_with_shared_types(tmp_path):
    (folder := tmp_path / "spec/parts").mkdir(parents=True)
    (folder / "place.yaml").write_text("{type: object, properties: {town: {type: string}}}")
    for name, kind in (("author", TEXT), ("editor", WHOLE)):
        own = record(home={"$ref": "parts/place.yaml"}, pen={"$ref": "#/$defs/Pen"})
        own["$defs"] = {"Pen": record(mark=kind)}
        (tmp_path / f"spec/{name}.json").write_text(json.dumps(own))
    assert command(tmp_path, "generate spec --out people").returncode == 0
    classes = re.findall(r"class (\w+)", (tmp_path / "people/models.py").read_text())
    assert sorted(classes) == ["Author", "Editor", "EditorPen", "Pen", "Place"]

    shutil.copytree(tmp_path / "spec", tmp_path / "next")
    (tmp_path / "next/parts/place.yaml").write_text("{type: object, required: [town]}")
    result = command(tmp_path, "diff spec next")
    assert (result.returncode, "parts/place.yaml#/required: added" in result.stdout) == (1, True)
    assert "replaces the models of spec/" in command(tmp_path, "generate next --out people").stderr


def test_a_package_that_a_formatter_has_touched_is_up_to_date(tmp_path):
    schema = record(**{f"key{n}": TEXT | {"description": "Two\nlines."} for n in range(3)})
    (tmp_path / "a.json").write_text(json.dumps(schema))
    command(tmp_path, "generate a.json --out made")
    before = (models := tmp_path / "made/models.py").read_text()
    style = ["--config", "format.quote-style='single'", "--config", "indent-width=2"]
    subprocess.run([sys.executable, "-m", "ruff", "format", "-n", *style, models], check=True)
    assert models.read_text() != before
    assert command(tmp_path, "generate a.json --out made --check").returncode == 0
    models.write_text(before.replace("key1", "key9"))
    assert command(tmp_path, "generate a.json --out made --check").returncode == 1
