"""Envelopes around a response: a line of a batch's results, or an SDK's event around a chunk."""

from typing import NamedTuple

from agent_events.runtime.providers.base import Fields, fields


class Content(NamedTuple):
    body: Fields
    is_batch: bool = False
    request_id: object = None


def unwrap(envelope: Fields) -> Content | None:
    if envelope.get("custom_id") is not None:
        if result := envelope.get("result"):  # Anthropic
            return Content(fields(fields(result).get("message")), is_batch=True)
        response = fields(envelope.get("response"))  # OpenAI and Mistral
        return Content(fields(response.get("body")), True, response.get("request_id"))
    response = fields(envelope.get("response"))
    if response.get("usageMetadata") or response.get("usage_metadata"):  # Gemini
        return Content(response, is_batch=True)
    data = envelope.get("data")  # the streams of Mistral and of Gemini's Interactions
    return None if data is None or isinstance(data, (list, str)) else Content(fields(data))
