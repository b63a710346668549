"""The pages of the manual, and the code blocks on them."""

import re
from doctest import ELLIPSIS, NORMALIZE_WHITESPACE, OutputChecker

from tests.samples import PROJECT

PAGES = [PROJECT / "README.md", *sorted(PROJECT.glob("docs/**/*.md"))]
SCHEMA_PAGE = PROJECT / "docs" / "guides" / "schemas.md"


def blocks(page):
    """The language and text of each fenced block."""
    return re.findall(r"^```(\w*)\n(.*?)^```$", page.read_text("utf-8"), re.MULTILINE | re.DOTALL)


def commands(console):
    """Each command of a `console` block, and the output that is shown for it."""
    return re.findall(r"^\$ (.*)\n((?:(?!\$ ).*\n)*)", console, re.MULTILINE)


def assert_shown(shown, printed):
    assert OutputChecker().check_output(shown, printed, ELLIPSIS | NORMALIZE_WHITESPACE), printed
