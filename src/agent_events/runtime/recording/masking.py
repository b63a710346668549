"""Keeps secrets out of agent events: first by the user's `redact`, then by the default masking."""

import re
from collections.abc import Callable
from typing import TypeAlias

from agent_events.runtime.recording.credentials import (
    credentials_in,
    is_secret_name,
    may_hold_credentials,
)

Redact: TypeAlias = Callable[[str], str]

MASK = "***"
_NOT_REDACTED = "<redaction failed>"
_WORD = re.compile(r"(?!(?i:bearer|basic)\b)\b[^\W_]{3,}")
_LONGEST_COMPARED = 10_000  # past this, comparing each word with the whole would be slow


class Masking:
    """What one recorder does to texts before any sink sees them."""

    def __init__(
        self, redact: Redact | None, masks_secrets: bool, warn_once: Callable[[str], None]
    ) -> None:
        self.redact, self.masks_secrets, self._warn_once = redact, masks_secrets, warn_once
        self.of_labels: Masking = Masking(None, masks_secrets, warn_once) if redact else self
        """The same without the user's function."""

    def of_text(self, text: str) -> str:
        redacted = self._redacted(text)
        if not (self.masks_secrets and may_hold_credentials(redacted)):
            return redacted
        pieces, done = [], 0
        for start, end in credentials_in(redacted):
            if start < done:
                done = max(done, end)
            elif redacted is text or _holds_part_of(text, redacted[start:end]):
                pieces += [redacted[done:start], MASK]
                done = end
        return "".join([*pieces, redacted[done:]])

    def is_secret(self, name: object, value: object) -> bool:
        """Whether `value` is a credential, by the name that it stands under."""
        is_empty = value is None or type(value) is bool or (type(value) is str and not value)
        if is_empty or not self.masks_secrets:
            return False
        name = name.decode("latin-1") if isinstance(name, bytes) else name
        return isinstance(name, str) and is_secret_name(name)

    def of_secret(self, value: object) -> str:
        """What `redact` put in its place, if nothing of the secret is left there."""
        if self.redact is None or not isinstance(value, str):
            return MASK
        redacted = self._redacted(value)
        return MASK if _holds_part_of(value, redacted) else redacted

    def _redacted(self, text: str) -> str:
        if self.redact is None:
            return text
        try:
            redacted: object = self.redact(text)
        except Exception as error:
            fault = f"raised {type(error).__name__}"  # its message could hold the secret
        else:
            if isinstance(redacted, str):
                return redacted
            fault = f"returned {type(redacted).__name__}"
        self._warn_once(f"redact {fault}, so that text is recorded as {_NOT_REDACTED}")
        return _NOT_REDACTED


def _holds_part_of(original: str, redacted: str) -> bool:
    """Tells what is left of a credential from a placeholder that `redact` wrote."""
    if max(len(original), len(redacted)) > _LONGEST_COMPARED or redacted in original:
        return True
    original = original.casefold()
    return any(word in original for word in _WORD.findall(redacted.casefold().replace("_", " ")))
