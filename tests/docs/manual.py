"""The pages of the manual, and the code blocks on them."""

import re
from doctest import ELLIPSIS, NORMALIZE_WHITESPACE, OutputChecker

import pytest

from tests.samples import PROJECT

PAGES = [PROJECT / "README.md", *sorted(PROJECT.glob("docs/**/*.md"))]
_EDITS_A_SCHEMA = re.compile(
    r"^#+ Chang(?:e|ing) a schema\n.*?(?=^## Let |^In an application|\Z)", re.MULTILINE | re.DOTALL
)


def blocks(page):
    """The language and text of each fenced block that runs in an empty folder."""
    return _blocks_in(_EDITS_A_SCHEMA.sub("", page.read_text("utf-8")))


def schema_blocks(page):
    """The blocks that edit the project's own schemas, and so run in a copy of the project."""
    return _blocks_in("".join(_EDITS_A_SCHEMA.findall(page.read_text("utf-8"))))


def _blocks_in(text):
    found = re.findall(r"^```(\w*)\n(.*?)^```$", text, re.MULTILINE | re.DOTALL)
    return [(language, code) for language, code in found if language != "mermaid"]


def commands(console):
    """Each command of a `console` block, and the output that is shown for it."""
    return re.findall(r"^\$ (.*)\n((?:(?!\$ ).*\n)*)", console, re.MULTILINE)


def assert_shown(shown, printed):
    assert OutputChecker().check_output(shown, printed, ELLIPSIS | NORMALIZE_WHITESPACE), printed


def as_cases(pages):
    """`make test` runs the README, and leaves the other pages to `make test-all`."""
    slow = [pytest.mark.slow]
    return [pytest.param(p, id=p.name, marks=[] if p.name == "README.md" else slow) for p in pages]
