"""The pages of the manual, and the code blocks on them."""

import re

from tests.samples import PROJECT

PAGES = [PROJECT / "README.md", *sorted(PROJECT.glob("docs/*.md"))]
SCHEMA_PAGE = PROJECT / "docs" / "schemas.md"


def blocks(page):
    """The language and text of each fenced block."""
    return re.findall(r"^```(\w*)\n(.*?)^```$", page.read_text("utf-8"), re.MULTILINE | re.DOTALL)
