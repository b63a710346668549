import re

import jsonschema
import pytest


def ecma_search(pattern, text):
    return re.search(pattern.replace("$", r"\Z"), text)


@pytest.fixture
def ecma_patterns(monkeypatch):
    """Python's `$` would match before a final newline."""
    for module in (jsonschema._keywords, jsonschema._legacy_keywords, jsonschema._utils):
        monkeypatch.setattr(module, "re", type("re", (), {"search": ecma_search}))
