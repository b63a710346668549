"""Gemini's Interactions API."""

from agent_events.runtime.providers.base import Fields, Reader, count, detail, entries, fields, plus
from agent_events.runtime.providers.gemini import gemini_counts


class InteractionsReader(Reader):
    @staticmethod
    def recognises(body: Fields) -> bool:
        return (
            body.get("object") == "interaction"
            or body.get("interaction") is not None
            or fields(body.get("usage")).get("total_input_tokens") is not None
        )

    def read(self, body: Fields) -> None:
        interaction = fields(body.get("interaction") or body)
        self.identify(interaction.get("model"), interaction.get("id"))
        self.tier = interaction.get("service_tier") or self.tier
        is_running = interaction.get("status") in ("queued", "in_progress")
        self.is_unfinished = is_running and interaction is not body
        if is_running or not interaction.get("usage"):
            return
        usage = fields(interaction.get("usage"))
        self.is_final = True
        for tool in entries(usage.get("grounding_tool_count")):
            kind = {"google_search": "web_search", "google_maps": "maps_search"}.get(
                tool.get("type")
            )
            self.charge(kind or "retrieval", tool.get("count"))
        self.counts = gemini_counts(
            plus(count(usage.get("total_input_tokens")), count(usage.get("total_tool_use_tokens"))),
            count(usage.get("total_output_tokens")),
            thoughts=count(usage.get("total_thought_tokens")),
            total=detail(usage.get("total_tokens")),
            cache_read=detail(usage.get("total_cached_tokens")),
            inputs=[
                usage.get("input_tokens_by_modality"),
                usage.get("tool_use_tokens_by_modality"),
            ],
            cached=usage.get("cached_tokens_by_modality"),
            outputs=usage.get("output_tokens_by_modality"),
        )
