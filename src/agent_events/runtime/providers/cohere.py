"""Cohere's chat, in both versions, and its embeddings."""

from agent_events.runtime.marks import BILLED
from agent_events.runtime.providers.base import (
    Counts,
    Fields,
    Reader,
    count,
    detail,
    fields,
    make_counts,
    plus,
)


class CohereReader(Reader):
    @staticmethod
    def recognises(body: Fields) -> bool:
        usage = _usage(_response(body))
        return (
            _marks_stream(body, "start")
            or _marks_stream(body, "end")
            or bool(usage.get("billed_units") or usage.get("tokens"))
        )

    def read(self, body: Fields) -> None:
        response = _response(body)
        self.identify(None, body.get("id") or response.get("response_id"))
        usage = _usage(response)
        # `billed_units` leaves out tokens that the cached count includes, so it is the last resort.
        tokens = fields(usage.get("tokens"))
        if tokens.get("input_tokens") is None:
            tokens = fields(usage.get("billed_units"))
        is_chat = response.get("finish_reason") or response.get("generation_id")
        is_embedding = response.get("meta") is not None and not is_chat
        output_tokens = count(tokens.get("output_tokens"))
        self.is_final, self.is_unfinished = True, _marks_stream(body, "start")
        if is_embedding:
            self.operation = "embeddings"
        self.counts = make_counts(
            plus(count(tokens.get("input_tokens")), count(tokens.get("image_tokens"))),
            output_tokens or 0 if is_embedding else output_tokens,
            cache_read=detail(usage.get("cached_tokens")),
            reasoning=detail(tokens.get("reasoning_tokens")),
        )
        billed = fields(usage.get("billed_units"))
        self.counts = with_billed_units(self.counts, billed)
        self.charge("search_unit", billed.get("search_units"))


def _marks_stream(body: Fields, edge: str) -> bool:
    return (body.get("type") or body.get("event_type")) in (f"message-{edge}", f"stream-{edge}")


def _response(body: Fields) -> Fields:
    if body.get("type") == "message-end":
        return fields(body.get("delta"))
    return fields(body.get("response")) if body.get("event_type") == "stream-end" else body


def _usage(response: Fields) -> Fields:
    return fields(response.get("usage") or response.get("meta"))


def with_billed_units(counts: Counts | None, billed: Fields) -> Counts | None:
    """Cohere does not charge for the tokens of its own preamble."""
    inputs, outputs = detail(billed.get("input_tokens")), detail(billed.get("output_tokens")) or 0
    if counts and inputs is not None:
        inputs += detail(billed.get("image_tokens")) or 0
        if (inputs, outputs) != (counts["input_tokens"], counts["output_tokens"]):
            counts["input_token_details"][BILLED] = inputs
            counts["output_token_details"][BILLED] = outputs
    return counts
