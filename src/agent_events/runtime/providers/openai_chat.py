"""OpenAI Chat Completions, and the vendors that imitate it."""

from agent_events.runtime.providers.anthropic import HOUR_CACHE, describe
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
    media,
)
from agent_events.runtime.providers.openai_responses import describe_extras, twelve_hour_writes

_WHOLE = ("chat.completion", "chat.completion.done")


class ChatReader(ChoiceReader):
    _is_chunk = False

    @staticmethod
    def recognises(body: Fields) -> bool:
        return (
            body.get("choices") is not None
            or body.get("object") in (*_WHOLE, "chat.completion.chunk")
            or fields(body.get("usage")).get("prompt_tokens") is not None
            or body.get("type") == "chunk"
        )

    def is_other_response(self, later: Reader) -> bool:
        """Some vendors give each chunk an id of its own, also the last one that has the usage."""
        is_last_chunk = isinstance(later, ChatReader) and later._is_chunk and not later._unfinished
        return super().is_other_response(later) and not is_last_chunk

    def read(self, body: Fields) -> None:
        if body.get("type") == "chunk":  # the SDK's stream helper wraps each chunk
            body = fields(body.get("chunk"))
        self._is_chunk = body.get("object") == "chat.completion.chunk"
        self.identify(body.get("model"), body.get("id"))
        self.tier = body.get("service_tier") or self.tier
        choices = entries(body.get("choices"))
        usage = body.get("usage")
        if groq := body.get("x_groq"):
            self.request_id = fields(groq).get("id") or self.request_id
            usage = usage or fields(groq).get("usage")
        for choice in choices:
            usage = usage or choice.get("usage")  # Moonshot
            self._follow(choice.get("index"), choice.get("finish_reason"))

        if usage and (counts := chat_counts(fields(usage), fields(body.get("timings")))):
            self.counts = counts
            describe_chat(self, fields(usage))
            # Some vendors send running totals, which are final only once every choice has ended.
            self.is_final = not (choices and self._unfinished) or _is_whole(body, choices)
        elif choices and self._unfinished:
            self.counts, self.is_final = None, False  # text came after the last totals
        elif choices:
            self.is_final = True
        self.is_unfinished = bool(self._unfinished) and not _is_whole(body, choices)


def describe_chat(reader: Reader, usage: Fields) -> None:
    """Take what a usage object says beside its counts."""
    describe(reader, usage)  # LiteLLM and gateways pass on what Anthropic says
    describe_extras(reader, usage)
    if "-search-" in str(reader.model):  # these models search for each answer, and do not say so
        reader.charge("web_search", 1)
    reader.charge(
        "web_search", fields(usage.get("prompt_tokens_details")).get("web_search_requests")
    )  # LiteLLM
    reader.charge("web_search", usage.get("num_search_queries"))  # Perplexity
    reader.charge("citation_token", usage.get("citation_tokens"))
    reader.charge("connector_token", usage.get("connector_tokens"))  # Mistral
    reader.charge("audio_second", usage.get("prompt_audio_seconds"))


def _is_whole(body: Fields, choices: list[Fields]) -> bool:
    has_deltas = any(choice.get("delta") is not None for choice in choices)
    if body.get("object") == "chat.completion":  # Perplexity has called its chunks that too
        return not has_deltas
    return body.get("object") in _WHOLE or not (body.get("object") or has_deltas)


def chat_counts(usage: Fields, timings: Fields | None = None) -> Counts | None:
    prompt, completion = count(usage.get("prompt_tokens")), count(usage.get("completion_tokens"))
    total = detail(usage.get("total_tokens"))
    inputs = fields(usage.get("prompt_tokens_details") or usage.get("prompt_token_details"))
    outputs = fields(
        usage.get("completion_tokens_details") or usage.get("completion_token_details")
    )
    reasoning = detail(outputs.get("reasoning_tokens"), usage.get("reasoning_tokens"))
    input_audio = detail(inputs.get("audio_tokens"))
    by_lifetime = fields(inputs.get("cache_creation_token_details"))  # LiteLLM

    if (
        prompt
        and completion is not None
        and total
        and total - prompt - completion == input_audio != reasoning
    ):
        prompt = total - completion  # Mistral leaves audio out of its input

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
            timings.get("cache_n") if timings else None,  # llama.cpp
        ),
        cache_creation=detail(
            inputs.get("cache_write_tokens"),
            inputs.get("cache_creation_tokens"),  # LiteLLM
            inputs.get("cache_creation_input_tokens"),  # DashScope
            usage.get("cache_creation_input_tokens"),
        ),
        input_audio=input_audio,
        reasoning=reasoning,
        output_audio=detail(outputs.get("audio_tokens")),
        other_inputs=media(inputs)
        | twelve_hour_writes(inputs)
        | {HOUR_CACHE: detail(by_lifetime.get(HOUR_CACHE))},
        other_outputs=media(outputs),
    )
