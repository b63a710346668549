"""OpenAI Chat Completions, and the vendors that imitate it."""

from agent_events.providers.base import (
    ChoiceReader,
    Counts,
    Fields,
    count,
    detail,
    entries,
    fields,
    make_counts,
)

_WHOLE = ("chat.completion", "chat.completion.done")


class ChatReader(ChoiceReader):
    @staticmethod
    def recognises(body: Fields) -> bool:
        return (
            body.get("choices") is not None
            or body.get("object") in (*_WHOLE, "chat.completion.chunk")
            or fields(body.get("usage")).get("prompt_tokens") is not None
            or body.get("type") == "chunk"
        )

    def read(self, body: Fields) -> None:
        if body.get("type") == "chunk":  # the SDK's stream helper wraps each chunk
            body = fields(body.get("chunk"))
        self.identify(body.get("model"), body.get("id"))
        choices = entries(body.get("choices"))
        usage = body.get("usage")
        if groq := body.get("x_groq"):
            self.request_id = fields(groq).get("id") or self.request_id
            usage = usage or fields(groq).get("usage")
        for choice in choices:
            usage = usage or choice.get("usage")  # Moonshot
            self._follow(choice.get("index"), choice.get("finish_reason"))

        if usage and (counts := chat_counts(fields(usage))):
            self.counts = counts
            # Some vendors send running totals, which are final only once every choice has ended.
            self.is_final = not (choices and self._unfinished) or _is_whole(body, choices)
        elif choices and self._unfinished:
            self.counts, self.is_final = None, False  # text came after the last totals
        elif choices:
            self.is_final = True


def _is_whole(body: Fields, choices: list[Fields]) -> bool:
    has_deltas = any(choice.get("delta") is not None for choice in choices)
    if body.get("object") == "chat.completion":  # Perplexity has called its chunks that too
        return not has_deltas
    return body.get("object") in _WHOLE or not (body.get("object") or has_deltas)


def chat_counts(usage: Fields) -> Counts | None:
    prompt, completion = count(usage.get("prompt_tokens")), count(usage.get("completion_tokens"))
    total = detail(usage.get("total_tokens"))
    inputs = fields(usage.get("prompt_tokens_details") or usage.get("prompt_token_details"))
    outputs = fields(
        usage.get("completion_tokens_details") or usage.get("completion_token_details")
    )
    reasoning = detail(outputs.get("reasoning_tokens"), usage.get("reasoning_tokens"))
    input_audio = detail(inputs.get("audio_tokens"))

    # A detail that is exactly what the total has over the two counts was left out of its parent.
    if prompt is not None and completion is not None and total:
        gap = total - prompt - completion
        if gap == reasoning:  # xAI
            completion += gap
        elif gap == input_audio:  # Mistral
            prompt += gap

    return make_counts(
        prompt,
        completion,
        total=total,
        cache_read=detail(
            inputs.get("cached_tokens"),
            usage.get("prompt_cache_hit_tokens"),  # DeepSeek
            usage.get("num_cached_tokens"),  # Mistral
            usage.get("cache_read_input_tokens"),  # LiteLLM
            usage.get("cached_tokens"),  # Hugging Face, Moonshot
        ),
        cache_creation=detail(
            inputs.get("cache_write_tokens"),
            inputs.get("cache_creation_tokens"),  # LiteLLM
            usage.get("cache_creation_input_tokens"),
        ),
        input_audio=input_audio,
        reasoning=reasoning,
        output_audio=detail(outputs.get("audio_tokens")),
    )
