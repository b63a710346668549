"""The OpenAI Responses API."""

from agent_events.providers.base import Fields, Reader, count, detail, fields, make_counts


class ResponsesReader(Reader):
    @staticmethod
    def recognises(body: Fields) -> bool:
        event_type = body.get("type")
        is_event = isinstance(event_type, str) and event_type.startswith("response.")
        return is_event or body.get("object") in ("response", "response.compaction")

    def read(self, body: Fields) -> None:
        response = fields(body.get("response") or body)
        if response is body and not (body.get("object") or body.get("usage")):
            return  # an event about one item, whose id is not the response's
        self.identify(response.get("model"), response.get("id"))
        if not response.get("usage") or response.get("status") in ("queued", "in_progress"):
            return
        usage = fields(response.get("usage"))
        inputs = fields(usage.get("input_tokens_details"))
        outputs = fields(usage.get("output_tokens_details"))
        self.is_final = True
        self.counts = make_counts(
            count(usage.get("input_tokens")),
            count(usage.get("output_tokens")),
            total=detail(usage.get("total_tokens")),
            cache_read=detail(inputs.get("cached_tokens")),
            cache_creation=detail(inputs.get("cache_write_tokens")),
            reasoning=detail(outputs.get("reasoning_tokens")),
        )
