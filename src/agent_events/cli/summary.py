"""Totals usage events by group, counting each event_id once."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass
from datetime import datetime
from typing import Literal, get_origin

from pydantic_core import to_jsonable_python

from agent_events.models.events import VERSIONS, AnyUsageEvent

_FIELDS = {
    name: field
    for version in VERSIONS
    if version.kind == "usage"
    for variant in version.classes
    for name, field in variant.model_fields.items()
}
GROUP_FIELDS = [
    "day",
    *(name for name, f in _FIELDS.items() if get_origin(f.annotation) not in (Mapping, Sequence)),
]

Row = dict[str, object]


@dataclass(slots=True)
class Totals:
    calls: int = 0
    unknown_calls: int = 0
    input_tokens: int = 0
    output_tokens: int = 0
    cache_read_tokens: int = 0
    cache_creation_tokens: int = 0
    reasoning_tokens: int = 0

    def add(self, event: AnyUsageEvent) -> None:
        self.calls += 1
        if event.usage_status == "unknown":
            self.unknown_calls += 1
            return
        self.input_tokens += event.input_tokens or 0
        self.output_tokens += event.output_tokens or 0
        self.cache_read_tokens += event.input_token_details.get("cache_read", 0)
        self.cache_creation_tokens += event.input_token_details.get("cache_creation", 0)
        self.reasoning_tokens += event.output_token_details.get("reasoning", 0)

    @property
    def tokens(self) -> int:
        return self.input_tokens + self.output_tokens

    def as_row(self) -> Row:
        """Where every call is unknown, the tokens are too: None, not 0."""
        is_unknown = 0 < self.calls == self.unknown_calls
        return {
            k: None if is_unknown and k.endswith("_tokens") else n for k, n in asdict(self).items()
        }


class Summary:
    def __init__(self, by: Sequence[str]) -> None:
        self._by = by
        self.overall = Totals()
        self._groups: dict[tuple[object, ...], Totals] = {} if by else {(): Totals()}
        self._fingerprints: dict[str, int] = {}
        self.repeats = 0
        # A group can be named like a total, as with `--by input_tokens`.
        self.group_columns = [f"by_{name}" if name in asdict(self.overall) else name for name in by]

    def add(self, event: AnyUsageEvent) -> Literal["new", "repeat", "conflict"]:
        values = vars(event)
        # Two observers of one call agree on everything but their clocks.
        fingerprint = hash(tuple([v for v in values.values() if type(v) is not datetime]))
        if (first := self._fingerprints.get(event.event_id)) is not None:
            self.repeats += 1
            return "repeat" if first == fingerprint else "conflict"
        self._fingerprints[event.event_id] = fingerprint

        group = tuple(
            [event.observed_at.date() if name == "day" else values.get(name) for name in self._by]
        )
        if group not in self._groups:
            self._groups[group] = Totals()
        self._groups[group].add(event)
        self.overall.add(event)
        return "new"

    def groups(self) -> list[tuple[Row, Totals]]:
        """By date where the first field is `day`, and otherwise the largest first."""
        is_by_day = self._by[:1] == ["day"]
        ordered = sorted(
            self._groups.items(),
            key=lambda item: (item[0][:is_by_day], -item[1].tokens, str(item[0])),
        )
        return [
            (dict(zip(self.group_columns, to_jsonable_python(group), strict=True)), totals)
            for group, totals in ordered
        ]
