"""Gemini and Gemini Live, from Google AI or Vertex: camelCase on the wire, snake_case in the SDK's objects."""

import re
from functools import cache
from typing import Any

from agent_events.runtime.providers.base import (
    ChoiceReader,
    Counts,
    Fields,
    Reader,
    count,
    detail,
    entries,
    fields,
    make_counts,
    plus,
)

# Vertex can send the number of the enum. A document is priced as its pages' images.
_MODALITIES = {"audio": "audio", "image": "image", "video": "video", "document": "image"}
_MODALITIES |= {"2": "image", "3": "video", "4": "audio", "5": "image"}


class GeminiReader(ChoiceReader):
    _has_ended_turn = False
    _queries: frozenset[object] = frozenset()
    _has_web_source = False

    @staticmethod
    def recognises(body: Fields) -> bool:
        marks = (_get(body, "usageMetadata"), body.get("candidates"), _get(body, "serverContent"))
        return marks != (None, None, None)

    def read(self, body: Fields) -> None:
        model = _get(body, "modelVersion")
        model = model.removeprefix("models/") if isinstance(model, str) else None
        self.identify(model, _get(body, "responseId"))
        for candidate in entries(body.get("candidates")):
            self._follow(candidate.get("index") or 0, _get(candidate, "finishReason"))
            if grounding := _get(candidate, "groundingMetadata"):
                self.read_grounding(fields(grounding))
        # Google's SDK may have called functions and asked again, and keeps only the last usage.
        history = entries(body.get("automatic_function_calling_history"))
        self.charge("earlier_request", any(turn.get("role") == "model" for turn in history) * 1)

        usage = fields(_get(body, "usageMetadata"))
        ends_turn = _get(fields(_get(body, "serverContent")), "turnComplete")  # Live
        if counts := _counts(usage):
            self.counts, self._has_ended_turn = counts, False
            self.tier = _get(usage, "serviceTier") or _get(usage, "trafficType") or self.tier
        elif self._unfinished:
            self.counts = None  # text came after the last totals
        self._has_ended_turn |= bool(ends_turn and self.counts)
        is_blocked = _get(fields(_get(body, "promptFeedback")), "blockReason")
        is_embedding = body.get("embeddings") or body.get("embedding")
        has_ended = self._finished or is_blocked or ends_turn or is_embedding
        has_output = counts and counts["output_tokens"]
        self.is_final = not self._unfinished and bool(has_ended or has_output or self.is_final)
        self.is_unfinished = bool(self._unfinished)
        if is_embedding:
            self.operation = "embeddings"

    def read_grounding(self, grounding: Fields) -> None:
        """Up to Gemini 2.5 a prompt is charged once if it got a source; since then, each query is."""
        sources = entries(_get(grounding, "groundingChunks"))
        self._queries |= {query for query in _get(grounding, "webSearchQueries") or () if query}
        self._has_web_source |= any(source.get("web") for source in sources)
        is_charged_once = re.match(r"gemini-[12]\b", str(self.model))
        self.charge(
            "web_search", int(self._has_web_source) if is_charged_once else len(self._queries)
        )
        self.charge("maps_search", int(any(source.get("maps") for source in sources)))

    def is_other_response(self, later: Reader) -> bool:
        is_next_turn = self._has_ended_turn and later.counts not in (None, self.counts)  # Live
        return is_next_turn or super().is_other_response(later)

    def read_whole(self, body: Fields) -> None:
        self.read(body)
        self.is_final = not self._unfinished  # else it is one chunk of a stream


class VertexEmbeddingsReader(Reader):
    """Vertex's `:predict`, which counts the tokens of each text apart."""

    operation = "embeddings"

    @staticmethod
    def recognises(body: Fields) -> bool:
        return any(_get(each, "tokenCount") is not None for each in _statistics(body))

    def read(self, body: Fields) -> None:
        counts = [count(_get(each, "tokenCount")) for each in _statistics(body)]
        self.counts, self.is_final = (
            make_counts(None if None in counts else plus(0, *counts), 0),
            True,
        )


def _statistics(body: Fields) -> list[Fields]:
    """The wire has each embedding inside a prediction, and the SDK's object has them in a list."""
    embeddings = [fields(each.get("embeddings")) for each in entries(body.get("predictions"))]
    listed = body.get("embeddings")
    if isinstance(listed, list) and listed and not isinstance(listed[0], list):
        embeddings += entries(listed)
    return [fields(each.get("statistics")) for each in embeddings]


def _counts(usage: Fields) -> Counts | None:
    prompt = count(_get(usage, "promptTokenCount"))
    answer = _get(usage, "candidatesTokenCount") or _get(usage, "responseTokenCount")
    return gemini_counts(
        plus(prompt, count(_get(usage, "toolUsePromptTokenCount"))),
        count(answer),
        thoughts=count(_get(usage, "thoughtsTokenCount")),
        total=detail(_get(usage, "totalTokenCount")),
        cache_read=detail(_get(usage, "cachedContentTokenCount")),
        inputs=[_get(usage, "promptTokensDetails"), _get(usage, "toolUsePromptTokensDetails")],
        cached=_get(usage, "cacheTokensDetails"),
        outputs=_get(usage, "candidatesTokensDetails") or _get(usage, "responseTokensDetails"),
    )


def gemini_counts(
    input_tokens: int | None,
    answer: int | None,
    *,
    thoughts: int | None,
    total: int | None,
    cache_read: int | None,
    inputs: list[object],
    cached: object,
    outputs: object,
) -> Counts | None:
    """The last three hold lists of counts by modality."""
    output_tokens = plus(answer or 0, thoughts)
    if answer is None and input_tokens and total:  # zeros are left out, but it may be no zero
        output_tokens = max(total - input_tokens, thoughts or 0)
    by_input, by_output = _by_modality(*inputs), _by_modality(outputs)
    return make_counts(
        input_tokens,
        output_tokens,
        total=total,
        cache_read=cache_read,
        input_audio=by_input.get("audio"),
        reasoning=thoughts,
        output_audio=by_output.get("audio"),
        other_inputs=by_input,
        cached_media=_by_modality(cached) if cached else None,
        other_outputs=by_output,
    )


def _by_modality(*lists: object) -> dict[str, int]:
    found: dict[str, int] = {}
    for entry in (entry for listed in lists if listed for entry in entries(listed)):
        modality = entry.get("modality")
        name = _MODALITIES.get(str(getattr(modality, "value", modality)).lower())
        if name and (n := detail(_get(entry, "tokenCount"), entry.get("tokens"))) is not None:
            found[name] = found.get(name, 0) + n
    return found


def _get(source: Fields, camel_case: str) -> Any:
    value = source.get(camel_case)
    return source.get(_snake_case(camel_case)) if value is None else value


@cache
def _snake_case(name: str) -> str:
    return re.sub("[A-Z]", r"_\g<0>", name).lower()
