"""The OpenAI Responses, Realtime and Decisions APIs."""

from agent_events.runtime.marks import OPERATION
from agent_events.runtime.providers.base import (
    Counts,
    Fields,
    OtherModel,
    Reader,
    count,
    detail,
    entries,
    fields,
    make_counts,
    media,
)

TWELVE_HOUR_CACHE = "ephemeral_12h_input_tokens"
IMAGE_TOOL = "image_generation_tool"
"""Stands for the model of that tool, which an answer does not name."""
# A whole response has no `type`.
_ENDS = (None, "response.completed", "response.incomplete", "response.done")


class ResponsesReader(Reader):
    @staticmethod
    def recognises(body: Fields) -> bool:
        event_type = body.get("type")
        is_event = isinstance(event_type, str) and event_type.startswith("response.")
        return is_event or body.get("object") in (
            "response",
            "response.compaction",
            "realtime.response",
        )

    @staticmethod
    def opens_response(body: Fields) -> bool:
        return body.get("type") in (None, "response.created")

    def read(self, body: Fields) -> None:
        response = fields(body.get("response") or body)
        self.is_unfinished = body.get("type") not in _ENDS
        if response is body and not (body.get("object") or body.get("usage")):
            return  # an event about one item, whose id is not the response's
        self.identify(response.get("model"), response.get("id"))
        if not response.get("usage") or response.get("status") in ("queued", "in_progress"):
            return
        self.tier = response.get("service_tier")
        self.counts, self.is_final = responses_counts(fields(response.get("usage"))), True
        describe_extras(self, fields(response.get("usage")))
        if not fields(response.get("usage")).get("server_side_tool_usage_details"):
            describe_tools(
                self, entries(response.get("output")), fields(response.get("tool_usage"))
            )


def describe_tools(reader: Reader, items: list[Fields], tool_usage: Fields) -> None:
    """Take the fees and tokens of OpenAI's own tools, from the items of a response's output."""
    kinds = [item.get("type") for item in items]
    searches = fields(tool_usage.get("web_search")).get("num_requests")
    if searches is None and "web_search_call" in kinds:  # opening a page is free
        calls = (item for item in items if item.get("type") == "web_search_call")
        searches = sum(fields(call.get("action")).get("type") in ("search", None) for call in calls)
    reader.charge("web_search", searches)
    reader.charge("file_search", kinds.count("file_search_call"))
    reader.charge("code_execution", kinds.count("code_interpreter_call"))
    if (images := tool_usage.get("image_gen")) and (counts := responses_counts(fields(images))):
        reader.other_models = [OtherModel(IMAGE_TOOL, counts)]
    else:
        reader.charge("image_generation", kinds.count("image_generation_call"))


def describe_extras(reader: Reader, usage: Fields) -> None:
    """Take what OpenRouter and xAI add to the usage of either of OpenAI's formats."""
    if not usage.get("is_byok"):  # with the caller's own key, the cost is only OpenRouter's share
        reader.state_cost(usage.get("cost"))
    if tools := usage.get("server_tool_use_details"):
        reader.charge("web_search", fields(tools).get("web_search_requests"))
    if tools := usage.get("server_side_tool_usage_details"):
        for name in ("web_search", "x_search", "file_search", "document_search"):
            reader.charge(name, fields(tools).get(f"{name}_calls"))
        reader.charge("code_execution", fields(tools).get("code_interpreter_calls"))
    reader.charge("search_source", usage.get("num_sources_used"))


class DecisionsReader(Reader):
    """OpenAI's Decisions API, which has prices of its own."""

    operation = "decisions"

    @staticmethod
    def recognises(body: Fields) -> bool:
        has_input = fields(body.get("usage")).get("input_tokens") is not None
        return has_input and body.get("answers") is not None

    def read(self, body: Fields) -> None:
        self.identify(body.get("model"), body.get("id"))
        self.counts, self.is_final = responses_counts(fields(body.get("usage"))), True
        if self.counts:
            self.counts["input_token_details"][OPERATION + self.operation] = 1


def twelve_hour_writes(inputs: Fields) -> dict[str, int | None]:
    by_lifetime = inputs.get("cache_write_tokens_details")
    return (
        {TWELVE_HOUR_CACHE: detail(fields(by_lifetime).get("ttl_12h_tokens"))}
        if by_lifetime
        else {}
    )


def responses_counts(usage: Fields) -> Counts | None:
    inputs = fields(usage.get("input_tokens_details") or usage.get("input_token_details"))
    outputs = fields(usage.get("output_tokens_details") or usage.get("output_token_details"))
    cached = inputs.get("cached_tokens_details")
    return make_counts(
        count(usage.get("input_tokens")),
        count(usage.get("output_tokens")),
        total=detail(usage.get("total_tokens")),
        cache_read=detail(inputs.get("cached_tokens")),
        cache_creation=detail(inputs.get("cache_write_tokens")),
        input_audio=detail(inputs.get("audio_tokens")),
        reasoning=detail(outputs.get("reasoning_tokens")),
        output_audio=detail(outputs.get("audio_tokens")),
        other_inputs=media(inputs) | twelve_hour_writes(inputs),
        cached_media=None if cached is None else media(fields(cached)),
        other_outputs=media(outputs),
    )
