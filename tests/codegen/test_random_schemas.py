"""Generated models agree with `jsonschema`, a validator that has no part in making them."""

import json
from itertools import product
from random import Random

import pytest
from pydantic import TypeAdapter

from tests.codegen.edits import TEXT, record
from tests.codegen.generated import Generated
from tests.codegen.outside import outside_validator
from tests.codegen.random_schemas import DRAFTS, KEYS, Schemas, document
from tests.models.test_exactness import comparable


def disagreements(folder, seed):
    random, draft = Random(seed), DRAFTS[seed % len(DRAFTS)]
    schemas = Schemas(random, draft, count=25)
    references = {name: {"$ref": f"#/definitions/{name}"} for name in schemas.names}
    whole = schemas.whole | {"type": "object", "properties": references}
    generated = Generated(folder, whole)
    outside = outside_validator(whole)
    documents = [document(random) for _ in range(60)]
    verdicts = []
    for name in schemas.names:
        for value in documents:
            verdicts.append(outside.is_valid({name: value}))
            if generated.accepts({name: value}) != verdicts[-1]:
                yield name, schemas.definitions[name], value, verdicts[-1]
    assert 0.15 < sum(verdicts) / len(verdicts) < 0.85


@pytest.mark.usefixtures("ecma_patterns")
@pytest.mark.parametrize("seed", range(16))
def test_models_give_the_verdicts_of_an_outside_validator(tmp_path, seed):
    assert next(disagreements(tmp_path, seed), None) is None


def member(schemas):
    """Lists of values are frequent, since a subclass often narrows one."""
    random = schemas.random
    listed = {"enum": random.sample(["a", "b", "ab"], random.randint(1, 3))}
    return listed if random.random() < 0.4 else schemas.schema(random.randrange(2))


def hierarchy(random):
    """Eight objects. Each but the first extends one or two of those before it."""
    schemas = Schemas(random, DRAFTS[-1], count=0)
    schemas.names, schemas.definitions = ["Part"], PART
    defined = {"Kind0": record("sort", sort=TEXT)}
    for name in [f"Kind{number}" for number in range(1, 8)]:
        parents = random.sample(list(defined), min(len(defined), random.choice([1, 1, 2])))
        own = record(**{key: member(schemas) for key in random.sample(KEYS, 2)})
        if random.random() < 0.25:
            own |= {k: v for k, v in schemas.object(0, False).items() if "unevaluated" not in k}
        defined[name] = {"allOf": [*({"$ref": f"#/definitions/{p}"} for p in parents), own]}
    return defined


PART = {"Part": record(a=TEXT)}


def objects(random, sorts):
    made = (document(random) for _ in range(150))
    return [each | {"sort": random.choice(sorts)} for each in made if isinstance(each, dict)]


@pytest.mark.usefixtures("ecma_patterns")
@pytest.mark.parametrize("seed", range(12))
def test_a_subclass_is_exact_and_is_written_whole_in_place_of_its_base(tmp_path, seed):
    defined = hierarchy(random := Random(seed))
    whole = record(**{name: {"$ref": f"#/definitions/{name}"} for name in defined})
    whole["definitions"] = defined | PART
    generated, outside = Generated(tmp_path, whole), outside_validator(whole)
    stood_for_base = 0
    for name, value in product(defined, objects(random, ["a"])):
        is_valid = outside.is_valid({name: value})
        assert generated.accepts({name: value}) == is_valid
        read = is_valid and getattr(generated.root.validate_python({name: value}), name.lower())
        if name != "Kind0" and isinstance(read, generated.module.Kind0):
            stood_for_base += 1
            written = generated.module.Root(kind0=read).model_dump(mode="json")
            assert comparable(written) == comparable({"Kind0": value})
    assert stood_for_base


@pytest.mark.usefixtures("ecma_patterns")
@pytest.mark.parametrize("seed", range(12))
def test_a_discriminator_gives_the_verdict_of_the_schema_that_the_tag_names(tmp_path, seed):
    defined = hierarchy(random := Random(seed))
    outside = {
        n: outside_validator({"$ref": f"#/definitions/{n}", "definitions": defined | PART})
        for n in defined
    }
    discriminator = {"discriminator": {"propertyName": "sort"}}
    has_parent, branches = seed % 2, list(defined)[1:]
    union = {"oneOf": [{"$ref": f"#/definitions/{name}"} for name in branches]} | discriminator
    schemas = defined | {"Kind0": defined["Kind0"] | discriminator} if has_parent else defined
    use = record(item={"$ref": "#/definitions/Kind0"} if has_parent else union)
    text = json.dumps(
        {"openapi": "3.1.0", "components": {"schemas": schemas | PART | {"Use": use}}}
    )
    document = json.loads(text.replace("#/definitions/", "#/components/schemas/"))
    generated = Generated(tmp_path, document, root=None)
    for value in objects(random, [*defined, "Other"]):
        is_branch = value["sort"] in branches
        is_valid = outside[value["sort"]].is_valid(value) if is_branch else bool(has_parent)
        assert generated.accepts({"item": value}, TypeAdapter(generated.module.Use)) == is_valid
