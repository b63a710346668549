"""Recognises credentials: by the name that they stand under, and by their place or shape in a text.

The rules are narrow, so that ordinary data stays. Every pattern takes time linear in the text: it
starts at fixed letters, and either consumes what it has looked at or looks only a bounded way.
"""

import re
from collections.abc import Iterator
from functools import lru_cache
from itertools import groupby
from operator import itemgetter

_SECRET_KEYS = "api access secret private signing encryption master account subscription auth"
_NAME_ENDINGS = (
    *("password", "passwordhash", "passwd", "passphrase", "dbpass", "dbpwd", "smtppass"),
    *("secret", "credential", "authorization", "basicauth", "jwt", "setcookie", "sessioncookie"),
    *(f"{kind}key" for kind in _SECRET_KEYS.split()),
    *(f"{kind}token" for kind in ("access", "api", "auth", "refresh")),
)
_WHOLE_NAMES = ("auth", "cookie", "cookies")
# A token is a credential, unless it is a place in a list or a piece of a model's text.
_ORDINARY_TOKENS = """
    page next continuation pagination cursor sync resume cancellation
    bos eos pad unk sep cls mask stop start end first last per special input output max min
"""
_SECRET_ENDINGS = (*_NAME_ENDINGS, *(f"{ending}s" for ending in _NAME_ENDINGS))
_WORDS = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])")
_LONGEST_NAME = 64

# The fixed start of each vendor's keys, and a pattern for the rest.
_VENDORS_KEYS = {
    "sk-": r"(?=[\w-]{0,80}[A-Z0-9])[\w-]{16,}",  # OpenAI, Anthropic, OpenRouter, DeepSeek
    "k_live_": r"(?<=\b[sr]k_live_)\w{16,}",  # Stripe
    "k_test_": r"(?<=\b[sr]k_test_)\w{16,}",
    **dict.fromkeys(("AKIA", "ASIA"), r"[A-Z0-9]{16}\b"),  # AWS
    **dict.fromkeys(("AIza", "ya29.", "GOCSPX-"), r"[\w-]{20,}"),  # Google
    **dict.fromkeys(("ghp_", "gho_", "ghs_", "ghu_", "ghr_", "github_pat_"), r"\w{20,}"),
    **dict.fromkeys(("xoxb-", "xoxp-", "xapp-"), r"[0-9][\w-]{9,}"),  # Slack
    **dict.fromkeys(("hf_", "gsk_", "xai-", "pplx-", "npm_", "whsec_"), r"[A-Za-z0-9]{24,}"),
    **dict.fromkeys(("glpat-", "lsv2_", "nvapi-", "tvly-", "pypi-AgE"), r"[\w-]{20,}"),
    "eyJ": r"[\w-]{8,}+\.[\w-]{8,}+\.[\w-]*",  # a JSON Web Token
}
# `re` compiles this long pattern when it is first needed, which most programs never reach.
_VENDORS_KEY = "|".join(
    # In a text that holds JSON, a key may follow an escape such as `\n`.
    rf"(?:(?<![\w-])|(?<=\\[nrt])){'[sr]' * start.startswith('k_')}{re.escape(start)}{rest}"
    for start, rest in _VENDORS_KEYS.items()
)

# In each of these, the only group is the credential.
_IN_ITS_PLACE = {
    "://": re.compile(
        r"""://[^\s/:@"'\[]{0,256}+:(?!\d{1,5}[/?#])([^\s/"']{1,512}|[^\s@"']{1,256})@"""
    ),
    "@": re.compile(r"://(\w{20,256})@"),  # a token in place of the user's name
    "bearer": re.compile(r"(?i:\bbearer) +(?![A-Za-z][a-z-]*+\.?(?![\w+/=~.]))([\w.~+/=-]{6,})"),
    "curl": re.compile(r"""\s(?:-u|--user)[ =]["']?[^\s:"']{1,256}+:([^\s"']+)"""),
    "private key": re.compile(
        r"-----BEGIN [A-Z ]{0,20}PRIVATE KEY[A-Z ]{0,9}-----(.+?)(?:-----END|\Z)", re.S
    ),
    "hooks.slack.com": re.compile(r"hooks\.slack\.com/services/([\w/]+)"),
}

_LAST_WORDS = (
    "pass",
    "pwd",
    "secret",
    "credential",
    "auth",
    "jwt",
    "cookie",
    "key",
    "token",
    "sig",
)
_NAME_AND_SEPARATOR = re.compile(
    rf"(?:{'|'.join(_LAST_WORDS)})[a-z_]{{0,12}}+\d{{0,3}}+(?P<separator>"
    r"""\\*+["']?\]?[ \t]{0,8}+(?:=>|=(?!=)|:(?![:/])|%3d)[ \t]{0,8}+"""
    r"""|(?P<after_option>["'], ?| +)(?!-))""",
    re.IGNORECASE,
)
_NAME_BACKWARDS = re.compile(r"[\w-]*")
_SCHEME = r"(?i:(?:bearer|basic|token|bot|apikey|negotiate) +)?+"
_VALUE = re.compile(
    rf"""b?"{_SCHEME}((?:[^"\\]|\\.)*+)|b?'{_SCHEME}((?:[^'\\]|\\.)*+)"""
    rf"""|\\++["']{_SCHEME}((?:[^\\]|\\(?!["']))*+)"""  # in JSON that stands inside JSON
    r"|[\[({]([^\])}]*+)"
    # Without quotes, it ends at a space or where the next pair begins.
    rf"""|{_SCHEME}((?:[^\s"'&;,)}}\\]|[&;,)}}](?![\s"']|$|[\w.-]{{1,40}}=))++)"""
)
_COOKIES = re.compile(r"""([^\r\n"'\\]++)""")
_NO_VALUES = ("", "null", "none", "true", "false")
_SHORTEST_SIGNATURE = 16

_HINTS = sorted(hint.lower() for hint in (*_LAST_WORDS, *_IN_ITS_PLACE, *_VENDORS_KEYS))
_HINT = re.compile(
    "|".join(  # `re` tries each branch in turn, so those with one first letter are joined
        f"{re.escape(first)}(?:{'|'.join(re.escape(hint[1:]) for hint in hints)})"
        for first, hints in groupby(_HINTS, itemgetter(0))
    )
)


def is_secret_name(name: str) -> bool:
    """Whether a value under this name is a credential. The end of the name decides."""
    return _is_secret_ending(name[-_LONGEST_NAME:])


@lru_cache(maxsize=1024)
def _is_secret_ending(name: str) -> bool:
    words = [word.lower() for word in _WORDS.findall(name)]
    letters = "".join(words)
    if letters.endswith(_SECRET_ENDINGS) or letters in _WHOLE_NAMES:
        return True
    if words[-1:] == ["pwd"]:
        return name != "PWD"  # a shell's working directory
    kind = letters.removesuffix("token") if len(words) < 2 else words[-2]
    return letters.endswith("token") and kind not in _ORDINARY_TOKENS.split()


def may_hold_credentials(text: str) -> bool:
    """A quick test. If it fails, the text holds neither a credential nor the name of one."""
    return _HINT.search(text.lower()) is not None


def credentials_in(text: str) -> list[tuple[int, int]]:
    """Where each credential starts and ends, in order. They may overlap."""
    lowered = text.lower()
    found = []
    for hint, pattern in _IN_ITS_PLACE.items():
        if hint in lowered:
            found += [match.span(1) for match in pattern.finditer(text)]
    if any(start in text for start in _VENDORS_KEYS):
        found += [match.span() for match in re.finditer(_VENDORS_KEY, text)]
    if any(word in lowered for word in _LAST_WORDS):
        found += _named_values(text)
    return sorted(found)


def _named_values(text: str) -> Iterator[tuple[int, int]]:
    """The values in `name=value`, `name: value`, `"name": "value"` and `--name value`."""
    position = 0
    while pair := _NAME_AND_SEPARATOR.search(text, position):
        end_of_name, position = pair.span("separator")
        before = text[max(end_of_name - _LONGEST_NAME, 0) : end_of_name]
        name = next(_NAME_BACKWARDS.finditer(before[::-1]))[0][::-1]
        outside = before.removesuffix(name)
        is_in_brackets = outside.endswith(("('", '("', "(b'", "['", '["'))  # a pair in a repr
        if pair["after_option"] and not (
            name.startswith("--") or (is_in_brackets and "," in pair["after_option"])
        ):
            continue
        is_signed_url = outside.endswith(("?", "&")) and name.lower().endswith(("sig", "signature"))
        needs_length = is_signed_url or before.endswith(("?key", "&key"))
        is_password = before.endswith(";PWD") or before.lower().endswith("api key")
        if not (needs_length or is_password or is_secret_name(name)):
            continue
        is_cookies = name.lower().endswith("cookie") and text[position : position + 1].isalnum()
        if value := (_COOKIES if is_cookies else _VALUE).match(text, position):
            start, position = value.span(value.lastindex or 0)
            is_long_enough = position - start >= _SHORTEST_SIGNATURE or not needs_length
            if is_long_enough and text[start:position].lower() not in _NO_VALUES:
                yield start, position
