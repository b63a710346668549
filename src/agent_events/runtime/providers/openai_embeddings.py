"""OpenAI embeddings, and the vendors that imitate them."""

from agent_events.runtime.providers.base import Fields, Reader, count, detail, fields, make_counts


class EmbeddingsReader(Reader):
    operation = "embeddings"

    @staticmethod
    def recognises(body: Fields) -> bool:
        return bool(body.get("object") == "list")

    def read(self, body: Fields) -> None:
        self.identify(body.get("model"), body.get("id"))
        usage = fields(body.get("usage"))
        total = usage.get("total_tokens")  # Voyage sends nothing else
        input_tokens = count(usage.get("prompt_tokens")) or count(total)
        self.counts, self.is_final = make_counts(input_tokens, 0, total=detail(total)), True
