"""A `ModelResponse` of pydantic-ai."""

from agent_events.runtime.providers.anthropic import HOUR_CACHE, anthropic_counts
from agent_events.runtime.providers.base import (
    Fields,
    OtherModel,
    Reader,
    count,
    detail,
    entries,
    fields,
    make_counts,
)
from agent_events.runtime.providers.cohere import with_billed_units

_MEDIA = ("audio", "image", "video")
_TOOLS_WITH_FEES = ("file_search", "x_search", "code_execution", "image_generation")


class PydanticAiReader(Reader):
    def __init__(self, advisor: object) -> None:
        """`advisor` is the model that the request offered as one. The response does not name it."""
        self._advisor = advisor or "advisor"

    @staticmethod
    def recognises(body: Fields) -> bool:
        return bool(body.get("kind") == "response")

    def read(self, body: Fields) -> None:
        usage, about = fields(body.get("usage")), fields(body.get("provider_details"))
        self.identify(body.get("model_name"), body.get("provider_response_id"))
        tier = about.get("service_tier") or about.get("traffic_type")
        self.tier = "batch" if about.get("processing") == "batch" else tier
        self.speed, self.region = about.get("speed"), about.get("inference_geo")
        self.is_unfinished = body.get("state") in ("incomplete", "interrupted")
        self.is_final = not self.is_unfinished

        def part(name: str) -> int | None:
            return detail(usage.get(f"{name}_tokens")) or None

        self.counts = make_counts(
            count(usage.get("input_tokens")),
            count(usage.get("output_tokens")),
            cache_read=part("cache_read"),
            cache_creation=part("cache_write"),
            input_audio=part("input_audio"),
            reasoning=part("output_reasoning"),
            other_inputs={HOUR_CACHE: part("cache_write_1h")}
            | {kind: part(f"input_{kind}") for kind in _MEDIA},
            other_outputs={kind: part(f"output_{kind}") for kind in _MEDIA},
            cached_media={kind: part(f"cache_{kind}_read") for kind in _MEDIA},
        )
        self._read_extras(body, usage, about)

    def _read_extras(self, body: Fields, usage: Fields, about: Fields) -> None:
        vendor, details = str(body.get("provider_name")), usage.get("details") or {}
        if vendor == "cohere":
            self.counts = with_billed_units(self.counts, details)
            self.charge("search_unit", details.get("search_units"))
        if not about.get("is_byok"):
            self.state_cost(about.get("cost"))
        self.charge("web_search", usage.get("web_searches"))
        if not vendor.startswith("google"):  # it charges for these tools by the token
            parts = entries(body.get("parts"))
            used = [p.get("tool_name") for p in parts if p.get("part_kind") == "builtin-tool-call"]
            for tool in _TOOLS_WITH_FEES:
                self.charge(tool, used.count(tool))
        prefix = "advisor_"
        advice = {
            key.removeprefix(prefix): n for key, n in details.items() if key.startswith(prefix)
        }
        if counts := anthropic_counts({"input_tokens": 0, "output_tokens": 0} | advice):
            self.other_models = [OtherModel(self._advisor, counts)]
