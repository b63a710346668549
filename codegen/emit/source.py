"""Spells values as Python source code."""

import textwrap


def literal(value: object) -> str:
    match value:
        case str() if "\\" in value and _fits_raw_string(value):
            return f'r"{value}"'
        case str() if '"' not in value:
            return f'"{repr(value)[1:-1]}"'
        case dict():
            members = (f"{literal(key)}: {literal(member)}" for key, member in value.items())
            return f"{{{', '.join(members)}}}"
        case list():
            return f"[{', '.join(map(literal, value))}]"
        case tuple():
            return f"({', '.join(map(literal, value))}{',' * (len(value) == 1)})"
    return repr(value)


def assignment(target: str, value: object, line_length: int) -> str:
    """A literal laid out as ruff would. The library's formatter takes seconds over a large one."""
    return "\n".join(laid_out(f"{target} = ", value, "", line_length)) + "\n"


def laid_out(start: str, value: object, end: str, width: int) -> list[str]:
    line = f"{start}{literal(value)}{end}"
    if len(line) <= width or not (value and isinstance(value, dict | list)):
        return [line]
    opening, closing = "{}" if isinstance(value, dict) else "[]"
    starts = [f"{literal(key)}: " if isinstance(value, dict) else "" for key in value]
    members = value.values() if isinstance(value, dict) else value
    inner = (
        f"    {line}"
        for own_start, member in zip(starts, members, strict=True)
        for line in laid_out(own_start, member, ",", width - 4)
    )
    return [start + opening, *inner, closing + end]


def call(function: str, *arguments: object, **keywords: object) -> str:
    spelt = [*map(literal, arguments), *(f"{k}={literal(v)}" for k, v in keywords.items())]
    return f"{function}({', '.join(spelt)})"


def docstring(text: str, indent: str = "") -> str:
    """Empty if there is no text."""
    lines = ("".join(c if c.isprintable() else " " for c in line) for line in text.splitlines())
    escaped = "\n".join(line.rstrip() for line in lines).strip()
    escaped = escaped.replace("\\", "\\\\").replace('"""', r"\"\"\"")
    first, _, rest = escaped.partition("\n")
    body = f"{first}\n{textwrap.indent(rest, indent)}\n{indent}" if rest else first
    return body and (f'"""{body} """' if body.endswith('"') else f'"""{body}"""')


def _fits_raw_string(text: str) -> bool:
    return text.isprintable() and '"' not in text and not text.endswith("\\")
