"""The OpenAI Responses, Realtime and Decisions APIs."""

from agent_events.marks import OPERATION
from agent_events.providers.base import (
    Counts,
    Fields,
    Reader,
    count,
    detail,
    fields,
    make_counts,
    media,
)

TWELVE_HOUR_CACHE = "ephemeral_12h_input_tokens"
# A whole response has no `type`.
_ENDS = (None, "response.completed", "response.incomplete", "response.done")


class ResponsesReader(Reader):
    @staticmethod
    def recognises(body: Fields) -> bool:
        event_type = body.get("type")
        is_event = isinstance(event_type, str) and event_type.startswith("response.")
        return is_event or body.get("object") in (
            "response",
            "response.compaction",
            "realtime.response",
        )

    def read(self, body: Fields) -> None:
        response = fields(body.get("response") or body)
        self.is_unfinished = body.get("type") not in _ENDS
        if response is body and not (body.get("object") or body.get("usage")):
            return  # an event about one item, whose id is not the response's
        self.identify(response.get("model"), response.get("id"))
        if not response.get("usage") or response.get("status") in ("queued", "in_progress"):
            return
        self.tier = response.get("service_tier")
        self.counts, self.is_final = responses_counts(fields(response.get("usage"))), True
        images = fields(fields(response.get("tool_usage")).get("image_gen"))
        if tokens := (detail(images.get("input_tokens")) or 0) + (
            detail(images.get("output_tokens")) or 0
        ):
            self.left_out = (
                f"{tokens} tokens of the image generation tool, which runs another model"
            )


class DecisionsReader(Reader):
    """OpenAI's Decisions API, which has prices of its own."""

    operation = "decisions"

    @staticmethod
    def recognises(body: Fields) -> bool:
        has_input = fields(body.get("usage")).get("input_tokens") is not None
        return has_input and body.get("answers") is not None

    def read(self, body: Fields) -> None:
        self.identify(body.get("model"), body.get("id"))
        self.counts, self.is_final = responses_counts(fields(body.get("usage"))), True
        if self.counts:
            self.counts["input_token_details"][OPERATION + self.operation] = 1


def twelve_hour_writes(inputs: Fields) -> dict[str, int | None]:
    by_lifetime = inputs.get("cache_write_tokens_details")
    return (
        {TWELVE_HOUR_CACHE: detail(fields(by_lifetime).get("ttl_12h_tokens"))}
        if by_lifetime
        else {}
    )


def responses_counts(usage: Fields) -> Counts | None:
    inputs = fields(usage.get("input_tokens_details") or usage.get("input_token_details"))
    outputs = fields(usage.get("output_tokens_details") or usage.get("output_token_details"))
    cached = inputs.get("cached_tokens_details")
    return make_counts(
        count(usage.get("input_tokens")),
        count(usage.get("output_tokens")),
        total=detail(usage.get("total_tokens")),
        cache_read=detail(inputs.get("cached_tokens")),
        cache_creation=detail(inputs.get("cache_write_tokens")),
        input_audio=detail(inputs.get("audio_tokens")),
        reasoning=detail(outputs.get("reasoning_tokens")),
        output_audio=detail(outputs.get("audio_tokens")),
        other_inputs=media(inputs) | twelve_hour_writes(inputs),
        cached_media=None if cached is None else media(fields(cached)),
        other_outputs=media(outputs),
    )
