"""Generated models agree with `jsonschema`, a validator that has no part in making them."""

import re
from datetime import datetime
from random import Random

import jsonschema
import pytest

from tests.codegen.generated import Generated
from tests.codegen.random_schemas import DRAFTS, Schemas, document

FORMATS = jsonschema.FormatChecker(["date"])


@FORMATS.checks("date-time", raises=ValueError)
def is_date_time(value):
    return not isinstance(value, str) or datetime.fromisoformat(value.upper()).tzinfo


def ecma_search(pattern, text):
    return re.search(pattern.replace("$", r"\Z"), text)


@pytest.fixture(autouse=True)
def ecma_patterns(monkeypatch):
    """Python's `$` would match before a final newline."""
    for module in (jsonschema._keywords, jsonschema._legacy_keywords, jsonschema._utils):
        monkeypatch.setattr(module, "re", type("re", (), {"search": ecma_search}))


def disagreements(folder, seed):
    random, draft = Random(seed), DRAFTS[seed % len(DRAFTS)]
    schemas = Schemas(random, draft, count=25)
    references = {name: {"$ref": f"#/definitions/{name}"} for name in schemas.names}
    whole = schemas.whole | {"type": "object", "properties": references}
    generated = Generated(folder, whole)
    outside = jsonschema.validators.validator_for(whole)(whole, format_checker=FORMATS)
    documents = [document(random) for _ in range(60)]
    verdicts = []
    for name in schemas.names:
        for value in documents:
            verdicts.append(outside.is_valid({name: value}))
            if generated.accepts({name: value}) != verdicts[-1]:
                yield name, schemas.definitions[name], value, verdicts[-1]
    assert 0.15 < sum(verdicts) / len(verdicts) < 0.85


@pytest.mark.parametrize("seed", range(16))
def test_models_give_the_verdicts_of_an_outside_validator(tmp_path, seed):
    assert next(disagreements(tmp_path, seed), None) is None
