"""A LangChain message, or the chunks of one."""

from collections import Counter
from collections.abc import Callable, Mapping
from contextlib import suppress

from agent_events.providers.anthropic import HOUR_CACHE, anthropic_counts, describe
from agent_events.providers.base import Counts, Fields, Reader, count, detail, fields, make_counts
from agent_events.providers.openai_chat import chat_counts

_END_MARKS = ("finish_reason", "stop_reason", "stopReason", "done_reason")
_TIERS = ("", "priority_", "flex_")  # OpenAI's service tier prefixes a detail's key


class LangChainReader(Reader):
    _has_ended = False
    _ran_out = False  # LangChain's own mark, which a stream that was cut gets too
    _saw_running_totals = False

    def __init__(self) -> None:
        self._tokens: Counter[str] = Counter()

    @staticmethod
    def recognises(body: Fields) -> bool:
        is_message = body.get("type") in ("ai", "AIMessageChunk")
        return is_message or fields(body.get("usage_metadata")).get("input_tokens") is not None

    def read(self, body: Fields) -> None:
        if body.get("type") != "AIMessageChunk":
            self.read_whole(body)
            return
        metadata = self._read_metadata(body)
        self._has_ended |= any(metadata.get(mark) for mark in _END_MARKS)
        self._has_ended |= metadata.get("status") == "completed"
        self._ran_out |= body.get("chunk_position") == "last"
        if tokens := _flatten(fields(body.get("usage_metadata")), is_difference=True):
            # Chunks are meant to be added up, but one that repeats the input is a running total.
            if 0 < tokens["input_tokens"] == self._tokens["input_tokens"]:
                self._saw_running_totals = True
                self._tokens.clear()
            self._tokens.update(tokens)
            self.counts = _counts(self._tokens, None)
        self.is_final = self._has_ended or (self._ran_out and not self._saw_running_totals)

    def read_whole(self, body: Fields) -> None:
        metadata = self._read_metadata(body)
        raw_usage = fields(metadata.get("token_usage"))
        self.is_final = self._has_ended or not self._saw_running_totals
        if is_cache_hit(body):
            raise ValueError("it came from LangChain's cache, so no request was made")
        if (
            raw_usage.get("prompt_tokens") is not None
            and raw_usage.get("completion_tokens") is None
        ):
            self.counts = None  # LangChain would report the missing count as 0
        elif body.get("usage_metadata") is None:
            self.counts = chat_counts(raw_usage)
        elif not self._saw_running_totals:  # else the message holds their sum
            tokens = _flatten(fields(body.get("usage_metadata")))
            self.counts = _counts(tokens, detail(raw_usage.get("total_tokens")))
            self._add_what_langchain_drops(raw_usage, fields(metadata.get("usage")))

    def _add_what_langchain_drops(self, chat_usage: Fields, anthropic_usage: Fields) -> None:
        describe(self, anthropic_usage)
        if anthropic_usage.get("iterations"):
            self.counts = anthropic_counts(anthropic_usage) or self.counts
        elif self.counts:
            with suppress(ValueError):  # LangChain's own counts were readable, and they stand
                if raw := chat_counts(chat_usage):
                    for side in ("input_token_details", "output_token_details"):
                        known = self.counts[side]
                        known |= {
                            key: n for key, n in raw[side].items() if n and not known.get(key)
                        }

    def _read_metadata(self, body: Fields) -> Fields:
        metadata = fields(body.get("response_metadata"))
        # The first mention wins: adding chunks up joins a repeated name to itself.
        self.model = self.model or metadata.get("model_name") or metadata.get("model")
        self.tier = self.tier or metadata.get("service_tier")
        self.response_id = self.response_id or metadata.get("id")
        self.request_id = (
            self.request_id
            or fields(metadata.get("headers")).get("x-request-id")
            or fields(metadata.get("ResponseMetadata")).get("RequestId")
        )
        return metadata


def is_cache_hit(message: Fields) -> bool:
    return bool(fields(message.get("usage_metadata")).get("total_cost") == 0)


def _flatten(usage: Fields, *, is_difference: bool = False) -> Counter[str]:
    """A chunk's counts are differences, which are negative where a running total fell."""

    def signed(read: Callable[[object], int | None], value: object) -> int | None:
        return value if is_difference and type(value) is int else read(value)

    tokens: Counter[str] = Counter()
    for side in ("input", "output", "total"):
        if (number := signed(count, usage.get(f"{side}_tokens"))) is not None:
            tokens[f"{side}_tokens"] = number
        details = usage.get(f"{side}_token_details")
        for key, value in details.items() if isinstance(details, Mapping) else ():
            if (number := signed(detail, value)) is not None:
                tokens[f"{side}.{key}"] = number
    return tokens


def _counts(tokens: Counter[str], provider_total: int | None) -> Counts | None:
    def of(side: str, key: str) -> int | None:
        return detail(*(tokens.get(f"{side}.{tier}{key}") for tier in _TIERS))

    output, reasoning = tokens.get("output_tokens"), of("output", "reasoning")
    if output is not None and reasoning == tokens["total_tokens"] - tokens["input_tokens"] - output:
        output += reasoning or 0  # xAI through the OpenAI adapter
    by_lifetime = sum(
        number for key, number in tokens.items() if key.startswith("input.ephemeral_")
    )
    return make_counts(
        detail(tokens["input_tokens"]) or None,  # LangChain's 0 stands for a count that never came
        detail(output),
        total=provider_total,  # LangChain's own total may be computed
        cache_read=of("input", "cache_read"),
        cache_creation=detail(of("input", "cache_creation"), by_lifetime or None),
        input_audio=of("input", "audio"),
        reasoning=reasoning,
        output_audio=of("output", "audio"),
        other_inputs={key: of("input", key) for key in (HOUR_CACHE, "image", "video")},
        other_outputs={key: of("output", key) for key in ("image", "video")},
    )
