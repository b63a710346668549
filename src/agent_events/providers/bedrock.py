"""Amazon Bedrock's Converse API."""

from agent_events.providers.anthropic import HOUR_CACHE
from agent_events.providers.base import (
    Fields,
    Reader,
    count,
    detail,
    entries,
    fields,
    make_counts,
    plus,
)


class BedrockReader(Reader):
    @staticmethod
    def recognises(body: Fields) -> bool:
        is_response = body.get("stopReason") or body.get("ResponseMetadata")
        return bool(is_response) or _usage(body).get("inputTokens") is not None

    def read(self, body: Fields) -> None:
        self.request_id = fields(body.get("ResponseMetadata")).get("RequestId") or self.request_id
        usage = _usage(body)
        if usage.get("inputTokens") is None:
            return
        read, written = _cached(usage, "cacheRead"), _cached(usage, "cacheWrite")
        about = fields(body.get("metadata") or body)
        self.tier = fields(about.get("serviceTier")).get("type")
        # A prompt router chooses the model.
        self.identify(
            fields(fields(about.get("trace")).get("promptRouter")).get("invokedModelId"), None
        )
        writes = entries(usage.get("cacheDetails"))
        for_an_hour = sum(detail(w.get("inputTokens")) or 0 for w in writes if w.get("ttl") == "1h")
        self.is_final = True
        self.counts = make_counts(
            plus(count(usage.get("inputTokens")), read, written),
            count(usage.get("outputTokens")),
            total=detail(usage.get("totalTokens")),
            cache_read=read,
            cache_creation=written,
            other_inputs={HOUR_CACHE: for_an_hour},
        )


def _cached(usage: Fields, prefix: str) -> int | None:
    # A raw body may repeat the count under a second name.
    return detail(*(count(usage.get(prefix + name)) for name in ("InputTokens", "InputTokenCount")))


def _usage(body: Fields) -> Fields:
    return fields(body.get("usage") or fields(body.get("metadata")).get("usage"))
