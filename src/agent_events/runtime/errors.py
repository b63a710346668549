"""Why an event was refused, in one sentence for each field."""

import re
from collections.abc import Iterable
from typing import NamedTuple

from pydantic import ValidationError

from agent_events.exact.rules import RULE_ERROR

_MOST_PROBLEMS = 20
_LONGEST_KEY = 80
_REASONS = {
    "missing": "is required",
    "extra_forbidden": "is not a field of the schema",
    "model_type": "must be an object",
    "dict_type": "must be an object",
    "list_type": "must be an array",
    "string_unicode": "must be free of lone surrogates",
}


class Problem(NamedTuple):
    """One fault. `field` is a path such as `data.taskInfo.priority`, or empty for the whole."""

    field: str
    reason: str


class InvalidEventError(ValueError):
    """Data that is not a valid event. `read_events` adds `file` and `line`, counted from 1."""

    def __init__(self, *problems: Problem) -> None:
        super().__init__(*problems)
        self.problems = problems
        self.file: str | None = None
        self.line: int | None = None
        self.ends_file = False
        """Whether the rest of the file could not be read."""

    def __str__(self) -> str:
        place = f"{self.file}:{self.line}: " if self.line else ""
        return place + "; ".join(f"{field} {reason}".lstrip() for field, reason in self.problems)


def invalid(reason: str, field: str = "") -> InvalidEventError:
    return InvalidEventError(Problem(field, reason))


def from_pydantic(error: ValidationError, *, is_tagged: bool, unseen: int = 0) -> InvalidEventError:
    """`is_tagged` says that Pydantic starts each location with the variant's tag.

    `unseen` is the number of faults that it was spared.
    """
    problems = []
    for detail in error.errors(include_url=False, include_input=False)[:_MOST_PROBLEMS]:
        field = _path(detail["loc"][1:] if is_tagged else detail["loc"])
        if detail["type"] == RULE_ERROR and (subject := detail["ctx"]["subject"]):
            field = f"{field}.{subject}".lstrip(".")
        reason = _REASONS.get(detail["type"])
        reason = reason or re.sub(r"^.*? (must|should) ", "must ", detail["msg"], count=1)
        problems.append(Problem(field, reason))
    if error.error_count() > _MOST_PROBLEMS:
        problems.append(Problem("", f"and {error.error_count() + unseen - _MOST_PROBLEMS} more"))
    return InvalidEventError(*problems)


def _path(location: Iterable[str | int]) -> str:
    steps = []
    for step in location:
        if step == "[key]":
            steps.append(" (the key)")
        elif isinstance(step, str) and re.fullmatch(rf"[\w-]{{1,{_LONGEST_KEY}}}", step):
            steps.append(f".{step}")
        else:  # an index, or a key that is not safe to print as it is
            steps.append(f"[{step[:_LONGEST_KEY] if isinstance(step, str) else step!r}]")
    return "".join(steps).lstrip(".")
