"""Generated models agree with `jsonschema`, a validator that has no part in making them."""

from random import Random

import pytest

from tests.codegen.generated import Generated
from tests.codegen.outside import outside_validator
from tests.codegen.random_schemas import DRAFTS, Schemas, document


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
