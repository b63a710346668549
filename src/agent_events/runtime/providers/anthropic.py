"""Anthropic Messages, also as Bedrock's InvokeModel returns them."""

from agent_events.runtime.providers.base import (
    Counts,
    Fields,
    OtherModel,
    Reader,
    count,
    detail,
    entries,
    fields,
    is_null,
    make_counts,
    plus,
)

_CACHE = ("cache_read_input_tokens", "cache_creation_input_tokens")
_TOKENS = ("input_tokens", "output_tokens", *_CACHE)
_USAGE_FIELDS = (*_TOKENS, "cache_creation", "output_tokens_details", "iterations")
_TYPES = (
    *("content_block_delta", "content_block_start"),
    *("message", "message_start", "message_delta", "message_stop"),
)
HOUR_CACHE = "ephemeral_1h_input_tokens"


class AnthropicReader(Reader):
    _usage: Fields = {}  # noqa: RUF012 (replaced, never changed)
    _has_output = False

    @staticmethod
    def recognises(body: Fields) -> bool:
        return body.get("type") in _TYPES

    @staticmethod
    def opens_response(body: Fields) -> bool:
        return body.get("type") in ("message", "message_start")

    def read(self, body: Fields) -> None:
        match body.get("type"):
            case "message":
                self._read_message(body)
                self.is_final = not is_null(body, "stop_reason")  # else it is still being written
            case "message_start":
                self._read_message(fields(body.get("message")))
                self.is_final = self._has_output = False
            case "content_block_start":
                if (block := fields(body.get("content_block"))).get("type") == "fallback":
                    self.identify(fields(block.get("to")).get("model"), None)
            case "message_delta":
                self._read_delta(fields(body.get("usage")))
                delta = body.get("delta")
                self.is_final = self._has_output and (
                    not delta or bool(fields(delta).get("stop_reason"))
                )
            case "message_stop":
                if usage := body.get("usage"):  # Bedrock
                    self._read_delta(fields(usage))
                self.is_final = self.is_final or self._has_output
        self.is_unfinished = not self.is_final and body.get("type") != "message_stop"

    def _read_message(self, message: Fields) -> None:
        self.identify(message.get("model"), message.get("id"))
        self._usage = fields(message.get("usage"))
        self._take(self._usage)

    def _read_delta(self, update: Fields) -> None:
        # A delta's values are cumulative, and may be lower than before: overwrite, never add.
        self._has_output |= update.get("output_tokens") is not None
        changes = {name: update.get(name) for name in _USAGE_FIELDS if update.get(name) is not None}
        # Zero input is a placeholder, unless the input has moved to the cache counts.
        if not changes.get("input_tokens") and _cached(changes) <= _cached(self._usage):
            changes = {k: v for k, v in changes.items() if v or k == "output_tokens"}
        self._usage = {name: self._usage.get(name) for name in _USAGE_FIELDS} | changes
        self._take(update)

    def _take(self, latest: Fields) -> None:
        self.counts = anthropic_counts(self._usage)
        describe(self, latest)


def describe(reader: Reader, usage: Fields) -> None:
    """Take what a usage object says beside its counts."""
    reader.tier = usage.get("service_tier") or reader.tier
    reader.speed = usage.get("speed") or reader.speed
    reader.region = usage.get("inference_geo") or reader.region
    if tools := usage.get("server_tool_use"):
        reader.charge("web_search", fields(tools).get("web_search_requests"))
        reader.charge("code_execution", fields(tools).get("code_execution_requests"))
    if not (iterations := entries(usage.get("iterations"))):
        return
    served = next((i.get("model") for i in iterations if i.get("type") == "fallback_message"), None)
    reader.identify(served, None)
    reader.other_models = [
        OtherModel(iteration.get("model") or "advisor", counts)
        for iteration in iterations
        if iteration.get("type") == "advisor_message" and (counts := anthropic_counts(iteration))
    ]
    if served:  # the answer does not say whether an attempt that was declined is charged
        tried = (i.get("model") for i in iterations if i.get("type") == "message")
        reader.charge("declined_attempt", sum(model not in (None, served) for model in tried))


def anthropic_counts(usage: Fields) -> Counts | None:
    tokens = [count(usage.get(name)) for name in _TOKENS]
    by_lifetime = usage.get("cache_creation")
    for_an_hour = detail(fields(by_lifetime).get(HOUR_CACHE)) if by_lifetime else None
    for iteration in entries(usage.get("iterations")):
        if iteration.get("type") == "compaction":  # this model's, yet left out of the top level
            extra = [count(iteration.get(name)) for name in _TOKENS]
            tokens[:2] = map(plus, tokens[:2], extra[:2])
            tokens[2:] = (plus(n or 0, more) for n, more in zip(tokens[2:], extra[2:], strict=True))
            more = detail(fields(iteration.get("cache_creation")).get(HOUR_CACHE))
            for_an_hour = plus(for_an_hour or 0, more)
    uncached, output, cache_read, cache_creation = tokens
    return make_counts(
        plus(uncached, cache_read, cache_creation),
        output,
        cache_read=cache_read,
        cache_creation=cache_creation,
        reasoning=detail(fields(usage.get("output_tokens_details")).get("thinking_tokens")),
        other_inputs={HOUR_CACHE: for_an_hour} if for_an_hour else None,
    )


def _cached(usage: Fields) -> int:
    return sum(count(usage.get(name)) or 0 for name in _CACHE)
