"""Amazon Bedrock's Converse API, and the form of its model ids."""

import re

from agent_events.runtime.providers.anthropic import HOUR_CACHE
from agent_events.runtime.providers.base import (
    Fields,
    Reader,
    count,
    detail,
    entries,
    fields,
    make_counts,
    plus,
)

_REGION_PREFIX = re.compile(r"(?:^|/)((?:global|apac|us-gov|[a-z]{2})\.[a-z]+\.)")


class BedrockReader(Reader):
    @staticmethod
    def recognises(body: Fields) -> bool:
        is_response = body.get("stopReason") or body.get("ResponseMetadata")
        is_event = body.get("messageStart") or body.get("messageStop")
        return bool(is_response or is_event) or _usage(body).get("inputTokens") is not None

    def is_other_response(self, later: Reader) -> bool:
        """A stream has no id, but its usage comes last."""
        return later.is_unfinished or super().is_other_response(later)

    def read(self, body: Fields) -> None:
        self.request_id = fields(body.get("ResponseMetadata")).get("RequestId") or self.request_id
        usage = _usage(body)
        self.is_unfinished = bool(body.get("messageStart") or body.get("messageStop"))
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


def with_bedrock_prefix(answered: str, asked: str) -> str:
    """The id of the model that answered, with the ARN or region prefix that decides its price.

    A model's own answer has a shorter id than Bedrock was asked for, such as `claude-sonnet-4-6`
    for `global.anthropic.claude-sonnet-4-6`.
    """
    prefix = _REGION_PREFIX.search(asked)
    if not (prefix or asked.startswith("arn:")):
        return answered
    if answered.startswith("arn:") or _REGION_PREFIX.search(answered):
        return answered
    return prefix[1] + answered if prefix and answered not in asked else asked


def _cached(usage: Fields, prefix: str) -> int | None:
    # A raw body may repeat the count under a second name.
    return detail(*(count(usage.get(prefix + name)) for name in ("InputTokens", "InputTokenCount")))


def _usage(body: Fields) -> Fields:
    return fields(body.get("usage") or fields(body.get("metadata")).get("usage"))
