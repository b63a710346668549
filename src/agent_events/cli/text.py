"""Exit statuses, and output in which the text of an event stays text."""

import re
import sys

CLEAN, INVALID, UNREADABLE = 0, 1, 2

# Control characters, line separators, and the marks that reorder text.
_ACTIVE = re.compile(r"[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069]")


def printable(text: str) -> str:
    return _ACTIVE.sub(lambda match: ascii(match[0])[1:-1], text)


def warn(message: str) -> None:
    print(f"agent-events: {printable(message)}", file=sys.stderr)


def counted(number: int, noun: str) -> str:
    return f"{number} {noun}{'' if number == 1 else 's'}"
