"""Spells values as Python source code."""

import textwrap

from codegen.definitions import Rule


def literal(value: object) -> str:
    if isinstance(value, str) and "\\" in value and _fits_raw_string(value):
        return f'r"{value}"'
    return repr(value)


def call(function: str, *arguments: object, **keywords: object) -> str:
    spelt = [*map(literal, arguments), *(f"{k}={literal(v)}" for k, v in keywords.items())]
    return f"{function}({', '.join(spelt)})"


def rule(rule: Rule) -> str:
    subject = {"subject": rule.subject} if rule.subject else {}
    return call("Rule", rule.requirement, rule.schema, **subject)


def docstring(text: str, indent: str = "") -> str:
    escaped = "".join(c if c == "\n" or c.isprintable() else " " for c in text).strip()
    escaped = escaped.replace("\\", "\\\\").replace('"""', r"\"\"\"")
    first, _, rest = escaped.partition("\n")
    body = f"{first}\n{textwrap.indent(rest, indent)}\n{indent}" if rest else first
    return f'"""{body} """' if body.endswith('"') else f'"""{body}"""'


def _fits_raw_string(text: str) -> bool:
    return text.isprintable() and '"' not in text and not text.endswith("\\")
