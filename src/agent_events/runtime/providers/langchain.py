"""A LangChain message, or the chunks of one."""

from collections.abc import Mapping
from contextlib import suppress

from agent_events.runtime.providers.anthropic import HOUR_CACHE, anthropic_counts, describe
from agent_events.runtime.providers.base import (
    Counts,
    Fields,
    Reader,
    count,
    detail,
    entries,
    fields,
    make_counts,
)
from agent_events.runtime.providers.gemini import GeminiReader
from agent_events.runtime.providers.openai_chat import chat_counts, describe_chat
from agent_events.runtime.providers.openai_responses import describe_tools

SERVED_MODEL_HEADER = "x-ms-served-model"
"""Azure names the model here, where the body has the name of a deployment."""

_END_MARKS = ("finish_reason", "stop_reason", "stopReason", "done_reason")
_Tokens = dict[str, int]
"""Counts by LangChain's names, and details by such names as `input.cache_read`."""


class LangChainReader(Reader):
    _has_ended = False
    _ran_out = False  # LangChain's own mark, which a stream that was cut gets too
    _saw_running_totals = False

    def __init__(self) -> None:
        self._tokens: _Tokens = {}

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
            if 0 < tokens.get("input_tokens", 0) == self._tokens.get("input_tokens"):
                self._saw_running_totals = True
                self._tokens.clear()
            self._tokens |= {key: self._tokens.get(key, 0) + n for key, n in tokens.items()}
            self.counts = _counts(self._tokens, None)
        self.is_final = self._has_ended or (self._ran_out and not self._saw_running_totals)
        self.is_unfinished = not (self._has_ended or self._ran_out)

    def read_whole(self, body: Fields) -> None:
        metadata = self._read_metadata(body)
        raw_usage, self.is_unfinished = fields(metadata.get("token_usage")), False
        self.is_final = self._has_ended or not self._saw_running_totals
        self._read_fees(body, metadata)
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

    def _read_fees(self, body: Fields, metadata: Fields) -> None:
        """LangChain keeps each provider's own words for them, in the content or the metadata."""
        if isinstance(content := body.get("content"), list):
            blocks = entries(content)
            describe_tools(self, blocks, fields(metadata.get("tool_usage")))
            uses = [b.get("name") for b in blocks if b.get("type") == "server_tool_use"]
            self.charge("web_search", uses.count("web_search"))  # a stream has no other trace of it
        if usage := metadata.get("usage"):
            describe(self, fields(usage))
        if usage := metadata.get("token_usage"):
            describe_chat(self, fields(usage))
        if grounding := metadata.get("grounding_metadata"):
            gemini = GeminiReader()
            gemini.identify(self.model, None)
            gemini.read_grounding(fields(grounding))
            self.charges = {**self.charges, **gemini.charges}

    def _add_what_langchain_drops(self, chat_usage: Fields, anthropic_usage: Fields) -> None:
        if anthropic_usage.get("iterations"):
            self.counts = anthropic_counts(anthropic_usage) or self.counts
        elif self.counts and chat_usage:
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
        headers = fields(metadata.get("headers"))
        served = headers.get(SERVED_MODEL_HEADER)
        self.model = served or self.model or metadata.get("model_name") or metadata.get("model")
        self.tier = self.tier or metadata.get("service_tier")
        self.response_id = self.response_id or metadata.get("id")
        self.request_id = (
            self.request_id
            or headers.get("x-request-id")
            or fields(metadata.get("ResponseMetadata")).get("RequestId")
        )
        return metadata


def is_cache_hit(message: Fields) -> bool:
    return bool(fields(message.get("usage_metadata")).get("total_cost") == 0)


def _flatten(usage: Fields, *, is_difference: bool = False) -> _Tokens:
    """A chunk's counts are differences, which are negative where a running total fell."""
    tokens: _Tokens = {}
    for name in ("input_tokens", "output_tokens", "total_tokens"):
        value = usage.get(name)
        if (n := value if is_difference and type(value) is int else count(value)) is not None:
            tokens[name] = n
    for side in ("input", "output"):
        details = usage.get(f"{side}_token_details")
        for key, value in details.items() if details and isinstance(details, Mapping) else ():
            if (n := value if is_difference and type(value) is int else detail(value)) is not None:
                # OpenAI's service tier prefixes a detail's key.
                name = f"{side}.{str(key).removeprefix('priority_').removeprefix('flex_')}"
                tokens[name] = tokens.get(name) or n
    return tokens


def _counts(tokens: _Tokens, provider_total: int | None) -> Counts | None:
    of = {key: n for key, n in tokens.items() if n >= 0}.get
    output, reasoning = of("output_tokens"), of("output.reasoning")
    rest = tokens.get("total_tokens", 0) - tokens.get("input_tokens", 0)
    if output is not None and reasoning and reasoning == rest - output:
        output += reasoning  # xAI through the OpenAI adapter
    cache_creation = of("input.cache_creation")
    by_lifetime = sum([n for key, n in tokens.items() if key.startswith("input.ephemeral_")])
    return make_counts(
        of("input_tokens") or None,  # LangChain's 0 stands for a count that never came
        output,
        total=provider_total,  # LangChain's own total may be computed
        cache_read=of("input.cache_read"),
        cache_creation=by_lifetime if by_lifetime > 0 and not cache_creation else cache_creation,
        input_audio=of("input.audio"),
        reasoning=reasoning,
        output_audio=of("output.audio"),
        other_inputs={
            HOUR_CACHE: of(f"input.{HOUR_CACHE}"),
            "image": of("input.image"),
            "video": of("input.video"),
        },
        other_outputs={"image": of("output.image"), "video": of("output.video")},
    )
