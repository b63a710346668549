"""Respells an ECMA-262 pattern so that another regex engine gives it the same meaning."""

import re
from collections.abc import Iterable
from typing import Literal

from pydantic_core import SchemaError, SchemaValidator, core_schema

Engine = Literal["rust", "python"]
"""Pydantic's linear-time engine, or `re` with `re.ASCII`, which rules use and has look-around."""

_ESCAPE = r"\\(?:u[0-9a-fA-F]{4}|x[0-9a-fA-F]{2}|[pP]\{[A-Z][a-z]?\}|.)"
_TOKEN = re.compile(
    rf"{_ESCAPE}|\[(?:\\.|[^\]\\])*\]|\(\?(?:[:=!]|<[=!]|<\w+>)?|(?:[*+?]|\{{\d+(?:,\d*)?\}})[?+]?|.",
    re.DOTALL,
)
_CLASS_MEMBER = re.compile(rf"({_ESCAPE}|.)(?:-({_ESCAPE}|.))?", re.DOTALL)
_SHORTHANDS = {
    r"\d": "0-9",
    r"\w": "A-Za-z0-9_",
    r"\s": r"\t-\r \u00a0\u1680\u2000-\u200a\u2028\u2029\u202f\u205f\u3000\ufeff",
    r"\D": r"\u0000-/:-\U0010ffff",
    r"\W": r"\u0000-/:-@\[-\^`\{-\U0010ffff",
    r"\S": (
        r"\u0000-\u0008\u000e-\u001f!-\u009f\u00a1-\u167f\u1681-\u1fff\u200b-\u2027"
        r"\u202a-\u202e\u2030-\u205e\u2060-\u2fff\u3001-\ufefe\uff00-\U0010ffff"
    ),
}


class UntranslatableError(ValueError):
    pass


def translate(pattern: str, engine: Engine) -> str:
    translated = "".join(_translate_token(token, engine) for token in _TOKEN.findall(pattern))
    try:
        if engine == "rust":
            SchemaValidator(core_schema.str_schema(pattern=translated))
        else:
            re.compile(translated, re.ASCII)
    except (SchemaError, re.error) as error:
        raise UntranslatableError(str(error).splitlines()[-1]) from None
    return translated


def objection(patterns: Iterable[str]) -> str | None:
    """Why one of `patterns` suits neither engine, if that is so."""
    for pattern in patterns:
        try:
            _ = for_pydantic(pattern) or translate(pattern, "python")
        except UntranslatableError as error:
            return f"{pattern!r} cannot keep its meaning: {error}"
    return None


def for_pydantic(pattern: str) -> str | None:
    try:
        return translate(pattern, "rust")
    except UntranslatableError:
        return None


def _translate_token(token: str, engine: Engine) -> str:
    if token in _SHORTHANDS:
        return f"[{_SHORTHANDS[token]}]"
    if token == ".":
        return r"[^\n\r\u2028\u2029]"
    if token == "$" and engine == "python":
        return r"$(?!\n)"  # `re` would also match before a final newline
    if token == r"\b" and engine == "python":
        return token
    if token.startswith("[") and len(token) > 1:
        return _translate_class(token)
    if re.fullmatch(r"\(\?<\w+>", token):
        return "(?:"
    if token == "(?" or re.fullmatch(r"[*+?{].*\+", token):
        raise UntranslatableError(f"{token} is not supported")
    return _character(token, special="{}]") if token.startswith("\\") or token in "{}]" else token


def _translate_class(token: str) -> str:
    opening = "[^" if token.startswith("[^") else "["
    members = []
    for first, last in _CLASS_MEMBER.findall(token[len(opening) : -1]):
        ends = [_SHORTHANDS.get(end) or _character(end, "[^-&~|") for end in (first, last) if end]
        is_range = first not in _SHORTHANDS and last not in _SHORTHANDS
        members.append(("-" if is_range else r"\-").join(ends))
    if not members:
        raise UntranslatableError(f"{token} is not supported")
    return f"{opening}{''.join(members)}]"


def _character(token: str, special: str) -> str:
    if not token.startswith("\\"):
        return f"\\{token}" if token in special else token
    if re.fullmatch(r"\\([fnrtv]|x..|u(?![dD][89a-fA-F])....|[pP]\{.*)", token):
        return token
    if len(token) == 1 or token[1].isalnum():
        raise UntranslatableError(f"{token} is not supported")
    return re.escape(token[1]) if token[1].isprintable() else token[1]
