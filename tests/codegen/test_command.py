"""`agent-events generate`, as its user meets it."""

import json
import os
import subprocess
import sys
import zipfile
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path

import pytest

from agent_events.cli import main
from agent_events.codegen.config import MAX_FILE_BYTES
from tests.codegen.edits import FIELDS, TEXT, WHOLE, record
from tests.codegen.generated import DRAFT_7
from tests.codegen.test_types import CASES, SHAPES
from tests.samples import PROJECT

ORDER = record("id", id=TEXT | {"description": "Its number."})
UNIQUE = {"type": "array", "uniqueItems": True}
OUT = Path("orders")


@pytest.fixture
def generate(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)

    def run(schema, *options):
        content = schema if isinstance(schema, bytes) else json.dumps(schema, indent=1).encode()
        Path("order.schema.json").write_bytes(content)
        status = main(["generate", "order.schema.json", "--out", str(OUT), *options])
        printed = capsys.readouterr()
        return status, printed.out + printed.err

    return run


def files():
    return {path.name: path.read_bytes() for path in OUT.iterdir() if path.is_file()}


def python(code, **environment):
    command = [sys.executable, *(["-c", code] if isinstance(code, str) else code)]
    result = subprocess.run(command, env=os.environ | environment, capture_output=True, text=True)
    return result.stdout + result.stderr


def nested(depth):
    return {"items": nested(depth - 1)} if depth else {}


def choices(count):
    either = [{"oneOf": [record(f"a{n}"), record(f"b{n}")]} for n in range(count)]
    return {"properties": {"x": {"allOf": either}}}


def choices_within_choices(count):
    def choice(n):
        further = {"$ref": f"#/$defs/c{n + 1}"}
        return {"oneOf": [record(f"{key}{n}") | further for key in "ab"]}

    choices = {f"c{n}": choice(n) for n in range(count)}
    return {"$ref": "#/$defs/c0", "$defs": choices | {f"c{count}": {}}}


def chain(length):
    links = {f"n{n}": record(next={"$ref": f"#/$defs/n{n + 1}"}) for n in range(length)}
    return {"$ref": "#/$defs/n0", "$defs": links | {f"n{length}": {}}}


REFUSED = {
    "broken JSON": (b'{\n"a": 1,}', "#/: not valid JSON", "line 2"),
    "empty": (b"", "#/: not valid JSON", "line 1"),
    "Latin-1": (b'{"title": "\xe9"}', "#/: save the file as UTF-8", ""),
    "a repeated key": (b'{"items": {"a/b": 1, "a/b": 2}}', "#/items/a~1b", "twice"),
    "NaN": (b'{"minimum": NaN}', "#/minimum", "finite"),
    "a lone surrogate": (b'{"const": "\\ud800"}', "#/const", "surrogate"),
    "not a schema": ([], "#/: not a valid 2020-12 schema", ""),
    "a wrong value": (record(a={"minimum": "0"}), "#/properties/a/minimum", '"number"'),
    "a wrong type": ({"items": {"type": "text"}}, "#/items/type", '"text"'),
    "an unnamed draft": ({"items": [{}]}, "#/items", "name that in `$schema`"),
    "a wrong definition": ({"$schema": DRAFT_7, "$defs": {"a": {"enum": 1}}}, "#/$defs/a/enum", ""),
    "an unknown draft": ({"$schema": "https://example.com/s"}, "#/$schema", "draft-07"),
    "a pattern": ({"pattern": "(a"}, "#/pattern", "'(a'"),
    "another dialect": ({"patternProperties": {"a++": {}}}, "#/patternProperties/a++", "ECMA"),
    "dangling": ({"not": {"$ref": "#/$defs/a"}}, "#/not/$ref", "points at nothing"),
    "not at a schema": ({"$ref": "#/title", "title": "a"}, "#/title", "not a valid"),
    "a missing file": ({"$ref": "lost.json"}, "#/$ref", "no file 'lost.json'"),
    "a loop": ({"allOf": [{"$ref": "#"}]}, "#/allOf/0/$ref", "back to itself"),
    "too large": (b" " * MAX_FILE_BYTES + b"{}", "#/", "larger than"),
    "too deep": (nested(101), "#/items/items", "100 levels"),
    "far too deep": (b"[" * 100_000, "#/", "100 levels"),
    "too many alternatives": (choices(40), "#/properties/x", "the limit is 256"),
    "nested alternatives": (choices_within_choices(40), "#/", "the limit is 256"),
    "too long a chain": (chain(60), "#/", "in a row"),
}


@pytest.mark.parametrize("name", REFUSED)
def test_bad_input_gets_the_place_and_a_hint_and_nothing_is_written(generate, name):
    schema, place, hint = REFUSED[name]
    status, said = generate(schema)
    assert (status, OUT.exists(), said.count("\n")) == (2, False, 1)
    assert f"order.schema.json{place}" in said
    assert hint in said


def test_a_reference_to_a_server_is_refused_without_a_request(generate):
    with HTTPServer(("127.0.0.1", 0), BaseHTTPRequestHandler) as server:
        status, said = generate({"$ref": f"http://127.0.0.1:{server.server_port}/a.json"})
        server.socket.setblocking(False)
        with pytest.raises(BlockingIOError):
            server.socket.accept()
    assert status == 2
    assert "the network is never used" in said


def test_other_files_are_found_by_path_and_by_id(generate):
    Path("shared").mkdir()
    Path("shared/a.json").write_text(json.dumps(record("b", b={"$ref": "../b.json#/$defs/b"})))
    Path("b.json").write_text(json.dumps({"$defs": {"b": {"$ref": "urn:example:count"}}}))
    Path("c.json").write_text(json.dumps(WHOLE | {"$id": "urn:example:count"}))
    Path("broken.json").write_text("{")
    root = record(a={"$ref": "shared/a.json"}) | {"$id": "https://example.com/v1/order.json"}
    assert generate(root)[0] == 0
    assert python("from orders import *; print(Order(a=A(b=1.0)))") == "a=A(b=1)\n"


@pytest.mark.parametrize(
    ("schema", "warning"),
    [
        ({"minLenght": 1}, "#/minLenght: ignored: not a keyword; did you mean `minLength`?"),
        ({"$schema": DRAFT_7, "prefixItems": []}, "draft-07 has no such keyword"),
        ({"$schema": DRAFT_7, "format": "uuid"}, "draft-07 has no format 'uuid'"),
        ({"then": {}}, "it needs `if`"),
        ({"nullable": True}, 'add "null" to `type`'),
        (record(a=TEXT | {"enum": [1]}), "#/properties/a: no value can satisfy"),
        (
            TEXT
            | {"x-minLenght": 1, "enumNames": [], "deprecated": True, "markdownDescription": ""},
            None,
        ),
        ({"name": "a-package", "version": "1.0.0"}, "nothing here constrains anything"),
    ],
)
def test_what_is_likely_a_mistake_gets_a_warning(generate, schema, warning):
    status, said = generate(schema)
    assert status == 0
    assert warning in said if warning else "warning" not in said


def test_the_output_is_the_same_however_the_file_is_saved_and_in_every_run(generate):
    schema = record(**{key: entry[0] for key, entry in FIELDS.items()})
    generate(schema)
    saved = b"\xef\xbb\xbf" + json.dumps(schema, indent=2).replace("\n", "\r\n").encode()
    assert generate(saved, "--check")[0] == 0
    command = ["-m", "agent_events.cli", "generate", "order.schema.json", "--out", OUT, "--check"]
    for seed in "12":
        assert "is up to date" in python(command, PYTHONHASHSEED=seed)


def test_check_writes_nothing_and_fails_on_drift(generate):
    assert (generate(ORDER, "--check")[0], OUT.exists()) == (1, False)
    assert generate(ORDER) == (0, "Wrote Order to orders\n")
    before = files()
    status, said = generate(ORDER | {"required": []}, "--check")
    assert (status, files()) == (1, before)
    assert "models.py is out of date" in said


@pytest.mark.parametrize("name", ["__init__.py", "models.py"])
def test_a_file_that_it_did_not_write_is_never_replaced(generate, name):
    OUT.mkdir()
    (OUT / name).write_text("mine = 1\n")
    status, said = generate(ORDER)
    assert (status, files()) == (2, {name: b"mine = 1\n"})
    assert f"{name}: this file was not generated" in said


def test_only_its_own_stale_files_are_removed(generate):
    generate(CASES["unevaluated by choice"][0])
    assert "definitions.py" in files()
    generate(ORDER)
    assert "definitions.py" not in files()
    (OUT / "definitions.py").write_text("mine = 1\n")
    assert (generate(UNIQUE)[0], files()["definitions.py"]) == (0, b"mine = 1\n")


@pytest.mark.parametrize("name", ["order", "List[int]", "Field", "None"])
def test_a_root_name_that_cannot_work_is_refused(generate, name):
    status, said = generate(ORDER, "--root", name)
    assert (status, said.startswith("agent-events: --root: ")) == (2, True)


def test_only_models_with_rules_need_the_validator(generate):
    use = "import sys; sys.modules['jsonschema_rs'] = None; import orders; print('imported')"
    assert "[rules]" not in generate(ORDER)[1]
    assert python(use) == "imported\n"
    assert "agent-events[rules]" in generate(UNIQUE)[1]
    assert "install agent-events[rules]" in python(use)


PROGRAM = """
from typing import assert_type
from orders import CircleShape, Order

order = Order(shape=CircleShape(radius=1), pair=("a", 1))
assert_type(order.pair, tuple[str, int] | None)
if order.shape.shape_kind == "circle":
    assert_type(order.shape.radius, int)
Order(shape=order.shape, pair=(1, 1))  # type: ignore[arg-type]
"""


@pytest.mark.slow
def test_the_output_passes_mypy_and_ruff(generate):
    for number, (schema, *_) in enumerate(CASES.values()):
        generate(schema)
        OUT.rename(f"case_{number}")
    pair = {"type": "array", "prefixItems": [TEXT, WHOLE], "minItems": 2, "maxItems": 2}
    generate(record("shape", shape=SHAPES, pair=pair))
    assert "All checks passed" in python(["-m", "ruff", "check", "--isolated"])
    assert "would" not in python(["-m", "ruff", "format", "--isolated", "--check"]).lower()
    Path("program.py").write_text(PROGRAM)
    assert python(["-m", "mypy", "--strict", "."]).startswith("Success")


@pytest.mark.slow
def test_it_works_from_a_wheel_that_takes_only_its_own_name(generate, tmp_path):
    build = [sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", tmp_path]
    subprocess.run(build, cwd=PROJECT, check=True, capture_output=True)
    with zipfile.ZipFile(next(tmp_path.glob("*.whl"))) as wheel:
        wheel.extractall("installed")
    assert [p.name for p in Path("installed").iterdir() if "." not in p.name] == ["agent_events"]
    shipped = {path.name: path.read_bytes() for path in Path("installed").glob("*/schemas/*")}
    assert shipped == {path.name: path.read_bytes() for path in PROJECT.glob("schemas/*")}

    generate(ORDER)
    check = """
import agent_events.cli, agent_events.codegen
assert "installed" in agent_events.codegen.__file__
agent_events.cli.main(["generate", "order.schema.json", "--out", "orders", "--check"])
"""
    assert python(check, PYTHONPATH="installed") == "Order in orders is up to date\n"
