"""Amazon Bedrock's Converse API."""

from agent_events.providers.base import Fields, Reader, count, detail, fields, make_counts, plus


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
        read = count(
            usage.get("cacheReadInputTokens") or usage.get("cacheReadInputTokenCount") or 0
        )
        written = count(
            usage.get("cacheWriteInputTokens") or usage.get("cacheWriteInputTokenCount") or 0
        )
        self.is_final = True
        self.counts = make_counts(
            plus(count(usage.get("inputTokens")), read, written),
            count(usage.get("outputTokens")),
            total=detail(usage.get("totalTokens")),
            cache_read=read or detail(usage.get("cacheReadInputTokens")),
            cache_creation=written or detail(usage.get("cacheWriteInputTokens")),
        )


def _usage(body: Fields) -> Fields:
    return fields(body.get("usage") or fields(body.get("metadata")).get("usage"))
