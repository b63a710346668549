"""Gemini, from Google AI or Vertex: camelCase on the wire, snake_case in the SDK's objects."""

import re
from functools import cache
from typing import Any

from agent_events.providers.base import (
    ChoiceReader,
    Counts,
    Fields,
    count,
    detail,
    entries,
    fields,
    make_counts,
    plus,
)

_AUDIO = ("AUDIO", 4)  # Vertex can send the number of the enum


class GeminiReader(ChoiceReader):
    @staticmethod
    def recognises(body: Fields) -> bool:
        return _get(body, "usageMetadata") is not None or body.get("candidates") is not None

    def read(self, body: Fields) -> None:
        model = _get(body, "modelVersion")
        model = model.removeprefix("models/") if isinstance(model, str) else None
        self.identify(model, _get(body, "responseId"))
        for candidate in entries(body.get("candidates")):
            self._follow(candidate.get("index") or 0, _get(candidate, "finishReason"))

        if counts := _counts(fields(_get(body, "usageMetadata"))):
            self.counts = counts
        elif self._unfinished:
            self.counts = None  # text came after the last totals
        is_blocked = _get(fields(_get(body, "promptFeedback")), "blockReason")
        has_ended = self._finished or is_blocked or (counts and counts["output_tokens"])
        self.is_final = not self._unfinished and bool(has_ended or self.is_final)

    def read_whole(self, body: Fields) -> None:
        self.read(body)
        self.is_final = True


def _counts(usage: Fields) -> Counts | None:
    thoughts = count(_get(usage, "thoughtsTokenCount"))
    return make_counts(
        plus(count(_get(usage, "promptTokenCount")), count(_get(usage, "toolUsePromptTokenCount"))),
        plus(count(_get(usage, "candidatesTokenCount")) or 0, thoughts),  # zeros are left out
        total=detail(_get(usage, "totalTokenCount")),
        cache_read=detail(_get(usage, "cachedContentTokenCount")),
        input_audio=_audio(_get(usage, "promptTokensDetails")),
        reasoning=thoughts,
        output_audio=_audio(_get(usage, "candidatesTokensDetails")),
    )


def _audio(modalities: object) -> int | None:
    for entry in entries(modalities):
        modality = entry.get("modality")
        if getattr(modality, "value", modality) in _AUDIO:
            return detail(_get(entry, "tokenCount"))
    return None


def _get(source: Fields, camel_case: str) -> Any:
    value = source.get(camel_case)
    return source.get(_snake_case(camel_case)) if value is None else value


@cache
def _snake_case(name: str) -> str:
    return re.sub("[A-Z]", r"_\g<0>", name).lower()
