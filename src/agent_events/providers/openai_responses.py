"""The OpenAI Responses and Realtime APIs."""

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
        other_inputs=media(inputs),
        cached_media=None if cached is None else media(fields(cached)),
        other_outputs=media(outputs),
    )
