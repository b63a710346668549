"""API descriptions are read as their authors mean them."""

import json

import pytest
from pydantic import TypeAdapter

from agent_events.codegen.refusal import RefusalError
from tests.codegen.edits import TEXT, WHOLE, record
from tests.codegen.generated import Generated
from tests.codegen.sdk.application import command


def to(name):
    return {"$ref": f"#/components/schemas/{name}"}


def api(folder, *, top=None, **schemas):
    document = {"openapi": "3.0.3", "components": {"schemas": schemas}} | (top or {})
    return Generated(folder, document, root=None)


def class_of(generated, name, document):
    """The name of the class that a document is read as, or None if it is refused."""
    adapter = TypeAdapter(getattr(generated.module, name))
    is_valid = generated.accepts(document, adapter)
    return type(adapter.validate_python(document)).__name__ if is_valid else None


def by_sort(**mapping):
    return {"discriminator": {"propertyName": "sort", "mapping": mapping}}


def child(parent, **properties):
    return {"allOf": [to(parent), record(**properties)]}


WORK = record("sort", sort=TEXT)


@pytest.mark.parametrize("tags", [TEXT, {"enum": ["novel", "saga", "Atlas"]}])
def test_a_branch_has_its_mapped_tags_or_else_its_name(tmp_path, tags):
    generated = api(
        tmp_path,
        Shared=record("sort", sort=tags),
        Novel=child("Shared", pages=WHOLE),
        Atlas=child("Shared", maps=WHOLE),
        Work={"oneOf": [to("Novel"), to("Atlas")]}
        | by_sort(novel="Novel", saga=to("Novel")["$ref"]),
    )
    sorts = ("novel", "saga", "Atlas", "Novel")
    found = [class_of(generated, "Work", {"sort": sort}) for sort in sorts]
    assert found == ["Novel", "Novel", "Atlas", None]
    assert not generated.package.has_rules


def test_a_branch_may_extend_its_own_union(tmp_path):
    work = WORK | {"oneOf": [to("Novel"), to("Atlas")], "nullable": True} | by_sort()
    generated = api(tmp_path, Work=work, Novel=child("Work", pages=WHOLE), Atlas=child("Work"))
    documents = [{"sort": "Novel"}, {"sort": "Atlas"}, None, {"sort": "Novel", "pages": "x"}, {}]
    found = [class_of(generated, "Work", each) for each in documents]
    assert found == ["Novel", "Atlas", "NoneType", None, None]


def test_two_unions_may_give_one_branch_different_tags(tmp_path):
    unions = {
        name: {"oneOf": [to("Novel"), to("Atlas")]} | by_sort(**{name: "Novel"}) for name in "AB"
    }
    generated = api(tmp_path, Novel=WORK, Atlas=record("sort", sort=TEXT, maps=WHOLE), **unions)
    verdicts = [bool(class_of(generated, union, {"sort": tag})) for union in "AB" for tag in "AB"]
    assert verdicts == [True, False, False, True]


def test_where_a_parent_is_used_each_descendant_is_read_as_itself(tmp_path):
    generated = api(
        tmp_path,
        Work=record("sort", sort=TEXT, sequel=to("Work")) | by_sort(),
        Novel=child("Work", pages=WHOLE),
        Saga=child("Novel", volumes=WHOLE),
        Shelf=record(work=to("Work"), novel=to("Novel")),
    )
    module = generated.module
    for key, sort, name in [
        *[("work", "Novel", "Novel"), ("work", "Saga", "Saga")],
        *[("work", "Poem", "OtherWork"), ("novel", "Saga", "Saga")],
    ]:
        read = getattr(module.Shelf.model_validate({key: {"sort": sort}}), key)
        assert (type(read).__name__, isinstance(read, module.Work)) == (name, True)
    deep = {"sort": "Novel", "sequel": {"sort": "Saga", "pages": "x"}}
    assert class_of(generated, "Shelf", {"work": deep}) is None


def test_a_pointer_into_an_api_still_knows_the_descendants(tmp_path):
    schemas = {"Work": WORK | by_sort(), "Novel": child("Work", pages=WHOLE), "Lost": to("Nowhere")}
    schemas["Shelf"] = record(work=to("Work"))
    document = {"openapi": "3.1.0", "components": {"schemas": schemas}}
    (tmp_path / "api.json").write_text(json.dumps(document))
    (tmp_path / "log.jsonl").write_text('{"work": {"sort": "Novel", "pages": "x"}}')
    result = command(tmp_path, "validate log.jsonl --schema api.json#/components/schemas/Shelf")
    assert (result.returncode, result.stderr) == (1, "")


def test_a_key_of_one_direction_is_optional_wherever_it_is_required(tmp_path):
    generated = api(
        tmp_path,
        Id=TEXT | {"readOnly": True},
        Stored=record(id=to("Id"), pin={"allOf": [TEXT], "writeOnly": True}),
        Reader={"allOf": [to("Stored"), {"required": ["id", "pin", "name"]}]},
    )
    found = [class_of(generated, "Reader", each) for each in ({"name": 1}, {"id": "a", "pin": "b"})]
    assert found == ["Reader", None]


def content(schema):
    return {"content": {"application/json": {"schema": schema}, "text/xml": {"schema": schema}}}


def test_bodies_are_named_for_their_operations_and_may_stand_in_other_files(tmp_path):
    (tmp_path / "parts").mkdir()
    lend = {"required": True, **content({"$ref": "shapes.json#/Loan"})}
    (tmp_path / "parts/lend.json").write_text(json.dumps(lend))
    (tmp_path / "parts/shapes.json").write_text(json.dumps({"Loan": record(days=WHOLE)}))
    responses = {"200": content(record(due=TEXT)), "404": content(record(why=TEXT))}
    responses |= {"409": content(to("Book")), "410": content(TEXT), "500": content(to("Lost"))}
    post = {"requestBody": {"$ref": "parts/lend.json"}, "responses": responses}
    item = {
        "post": post | {"operationId": "lend-book"},
        "get": {"responses": {"200": content(record(n=WHOLE))}},
    }
    generated = api(tmp_path, top={"paths": {"/books/{id}": item}}, Book=record(title=TEXT))
    names = ["Book", "GetBooksIdResponse", "LendBookResponse", "LendBookResponse404", "Loan"]
    assert generated.module.__all__ == names
    [warning] = generated.warnings
    assert "/500/" in warning


def test_swagger(tmp_path):
    parent = WORK | {"discriminator": "sort"}
    novel = {"allOf": [{"$ref": "#/definitions/Work"}, record(note=TEXT | {"x-nullable": True})]}
    body = {"in": "body", "schema": record(work={"$ref": "#/definitions/Work"})}
    top = {"swagger": "2.0", "definitions": {"Work": parent, "Novel": novel}}
    top["paths"] = {"/works": {"put": {"operationId": "add", "parameters": [body]}}}
    module = Generated(tmp_path, top, root=None).module
    read = module.AddRequest.model_validate({"work": {"sort": "Novel", "note": None}})
    assert type(read.work) is module.Novel


def test_asyncapi_leaves_out_what_is_in_another_language(tmp_path):
    avro = {"schemaFormat": "application/vnd.apache.avro", "payload": {"type": "record"}}
    lent = {"name": "lent", "payload": record(days=WHOLE)}
    channels = {"loans": {"publish": {"message": {"oneOf": [lent, avro]}}}}
    generated = Generated(tmp_path, {"asyncapi": "2.6.0", "channels": channels}, root=None)
    assert generated.module.__all__ == ["LentPayload"]
    assert "avro is not JSON Schema" in generated.warnings[0]


@pytest.mark.parametrize(
    ("document", "hint"),
    [
        ({"openapi": "3.9.0"}, "#/openapi: this version"),
        ({"swaggerVersion": "1.2"}, "Swagger 1 is not supported"),
        ({"openrpc": "1.3.2"}, "OpenRPC is not supported"),
        ({"openapi": "3.1.0", "paths": {}}, "has no schemas"),
        ("#%RAML 1.0\ntitle: Library", "RAML is not supported"),
    ],
)
def test_another_kind_of_api_file_is_refused_by_name(tmp_path, document, hint):
    with pytest.raises(RefusalError, match=hint):
        Generated(tmp_path, document, root=None)


def test_in_a_plain_schema_these_keywords_are_annotations(tmp_path):
    schema = record("id", id=TEXT | {"readOnly": True}) | {"discriminator": {"propertyName": "id"}}
    assert not Generated(tmp_path, schema).accepts({})
