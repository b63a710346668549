"""Respells an ECMA-262 pattern so that another regex engine gives it the same meaning."""

import re
from contextlib import suppress
from functools import lru_cache

from pydantic_core import SchemaError, SchemaValidator, core_schema

from . import validator

_SURROGATE_PAIR = r"\\u[dD][89abAB][0-9a-fA-F]{2}\\u[dD][c-fC-F][0-9a-fA-F]{2}"
_CODED = r"u[0-9a-fA-F]{4}|u\{[0-9a-fA-F]+\}|x[0-9a-fA-F]{2}|[pP]\{[\w=]+\}"
_ESCAPE = rf"{_SURROGATE_PAIR}|\\(?:{_CODED}|c[A-Za-z]|k<\w+>|[1-9][0-9]*|0(?![0-9])|.)"
_TOKEN = re.compile(
    rf"{_ESCAPE}|\[(?:\\.|[^\]\\])*\]|\(\?(?:[:=!]|<[=!]|<\w+>)?|(?:[*+?]|\{{\d+(?:,\d*)?\}})[?+]?|.",
    re.DOTALL,
)
_CLASS_MEMBER = re.compile(rf"({_ESCAPE}|.)(?:-({_ESCAPE}|.))?", re.DOTALL)
_EVERYTHING = r"\u0000-\u{10ffff}"
_SHORTHANDS = {
    r"\d": "0-9",
    r"\w": "A-Za-z0-9_",
    r"\s": r"\t-\r \u00a0\u1680\u2000-\u200a\u2028\u2029\u202f\u205f\u3000\ufeff",
    r"\D": r"\u0000-/:-\u{10ffff}",
    r"\W": r"\u0000-/:-@\[-\^`\{-\u{10ffff}",
    r"\S": (
        r"\u0000-\u0008\u000e-\u001f!-\u009f\u00a1-\u167f\u1681-\u1fff\u200b-\u2027"
        r"\u202a-\u202e\u2030-\u205e\u2060-\u2fff\u3001-\ufefe\uff00-\u{10ffff}"
    ),
}
_WORD = "[A-Za-z0-9_]"
_BOUNDARY = f"(?:(?<={_WORD})(?!{_WORD})|(?<!{_WORD})(?={_WORD}))"
_NO_BOUNDARY = f"(?:(?<={_WORD})(?={_WORD})|(?<!{_WORD})(?!{_WORD}))"
_WHOLE_TOKENS = {
    ".": r"[^\n\r\u2028\u2029]",
    "[^]": f"[{_EVERYTHING}]",
    "[]": f"[^{_EVERYTHING}]",
    # Both engines would count letters beyond ASCII as part of a word.
    r"\b": _BOUNDARY,
    r"\B": _NO_BOUNDARY,
    **{shorthand: f"[{members}]" for shorthand, members in _SHORTHANDS.items()},
}
_SYNTAX = "^$\\.*+?()[]{}|"


class UntranslatableError(ValueError):
    pass


@lru_cache(maxsize=1024)
def for_rules(pattern: str) -> str:
    """The pattern as jsonschema-rs reads it rightly, which is nearly always as it stands."""
    translated = _translate(pattern)
    has_boundary = {r"\b", r"\B"}.intersection(_TOKEN.findall(pattern))
    for spelling in [translated] if has_boundary else [pattern, translated]:
        with suppress(ValueError):
            validator.for_pattern(spelling)
            return spelling
    raise UntranslatableError("it is malformed or too large")


@lru_cache(maxsize=1024)
def for_pydantic(pattern: str) -> str | None:
    """The pattern for Pydantic's linear-time engine, which lacks look-around and back-references."""
    translated = _translate(pattern)
    translated = translated.replace(_BOUNDARY, r"(?-u:\b)").replace(_NO_BOUNDARY, r"(?-u:\B)")
    try:
        SchemaValidator(core_schema.str_schema(pattern=translated))
    except SchemaError:
        return None
    return translated


def matches_everything(pattern: str) -> bool:
    """True only if that is certain: it matches the empty start of any text."""
    looks_around = any(
        t == "$" or t.startswith(("(?=", "(?!", "(?<")) for t in _TOKEN.findall(pattern)
    )
    return not looks_around and validator.matches(pattern, "")


def _translate(pattern: str) -> str:
    return "".join(map(_translate_token, _TOKEN.findall(pattern)))


def _translate_token(token: str) -> str:
    if token in _WHOLE_TOKENS:
        return _WHOLE_TOKENS[token]
    if token.startswith("[") and len(token) > 1:
        return _translate_class(token)
    if re.fullmatch(r"\\([1-9][0-9]*|k<\w+>)", token):
        return token
    if token == "(?" or re.fullmatch(r"[*+?{].*\+", token):
        raise UntranslatableError(f"{token} is not ECMA-262")
    return _character(token, special="{}]") if token.startswith("\\") or token in "{}]" else token


def _translate_class(token: str) -> str:
    opening = "[^" if token.startswith("[^") else "["
    members = []
    for first, last in _CLASS_MEMBER.findall(token[len(opening) : -1]):
        ends = [_class_member(end) for end in (first, last) if end]
        is_range = first not in _SHORTHANDS and last not in _SHORTHANDS
        members.append(("-" if is_range else r"\-").join(ends))
    return f"{opening}{''.join(members)}]"


def _class_member(token: str) -> str:
    # In Rust, && and ~~ combine classes.
    coded = {r"\b": r"\x08", "&": r"\x26", r"\&": r"\x26", "~": r"\x7e", r"\~": r"\x7e"}
    return _SHORTHANDS.get(token) or coded.get(token) or _character(token, special="[^-")


def _character(token: str, special: str) -> str:
    if not token.startswith("\\"):
        return f"\\{token}" if token in special else token
    if re.fullmatch(_SURROGATE_PAIR, token):
        character = bytes.fromhex(token.replace(r"\u", "")).decode("utf-16-be")
        return rf"\u{{{ord(character):x}}}"
    if re.fullmatch(r"\\(c[A-Za-z]|0)", token):
        return rf"\x{0 if token[1] == '0' else ord(token[2]) % 32:02x}"
    if re.fullmatch(rf"\\([fnrtv]|(?!u[dD][89a-fA-F])(?:{_CODED}))", token):
        return token
    if len(token) == 1 or (token[1].isalnum() and token[1].isascii()):
        raise UntranslatableError(f"{token} is not supported")
    return token if token[1] in _SYNTAX + special else token[1]
