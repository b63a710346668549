"""Anthropic Messages, also as Bedrock's InvokeModel returns them."""

from agent_events.providers.base import (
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

_TOKENS = (
    "input_tokens",
    "output_tokens",
    "cache_read_input_tokens",
    "cache_creation_input_tokens",
)
_USAGE_FIELDS = (*_TOKENS, "output_tokens_details", "iterations")
_TYPES = ("content_block_delta", "message", "message_start", "message_delta", "message_stop")


class AnthropicReader(Reader):
    _usage: Fields = {}  # noqa: RUF012 (replaced, never changed)
    _has_output = False

    @staticmethod
    def recognises(body: Fields) -> bool:
        return body.get("type") in _TYPES

    def read(self, body: Fields) -> None:
        match body.get("type"):
            case "message":
                self._read_message(body)
                self.is_final = True
            case "message_start":
                self._read_message(fields(body.get("message")))
                self.is_final = self._has_output = False
            case "message_delta":
                self._read_delta(fields(body.get("usage")))
                delta = body.get("delta")
                self.is_final = self._has_output and (
                    not delta or bool(fields(delta).get("stop_reason"))
                )
            case "message_stop":
                self.is_final = self.is_final or self._has_output

    def _read_message(self, message: Fields) -> None:
        self.identify(message.get("model"), message.get("id"))
        self._usage = fields(message.get("usage"))
        self.counts = _counts(self._usage)

    def _read_delta(self, update: Fields) -> None:
        # A delta's values are cumulative, and may be lower than before: overwrite, never add.
        self._has_output |= update.get("output_tokens") is not None
        self._usage = {
            name: self._usage.get(name) if update.get(name) is None else update.get(name)
            for name in _USAGE_FIELDS
        }
        self.counts = _counts(self._usage)


def _counts(usage: Fields) -> Counts | None:
    tokens = [count(usage.get(name)) for name in _TOKENS]
    for iteration in entries(usage.get("iterations")):
        if iteration.get("type") == "compaction":  # the only kind that the top level leaves out
            extra = [count(iteration.get(name)) for name in _TOKENS]
            tokens[:2] = map(plus, tokens[:2], extra[:2])
            tokens[2:] = (plus(n or 0, more) for n, more in zip(tokens[2:], extra[2:], strict=True))
    uncached, output, cache_read, cache_creation = tokens
    return make_counts(
        plus(uncached, cache_read, cache_creation),
        output,
        cache_read=cache_read,
        cache_creation=cache_creation,
        reasoning=detail(fields(usage.get("output_tokens_details")).get("thinking_tokens")),
    )
