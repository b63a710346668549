"""Ollama's own API. Its /v1 endpoints use the OpenAI formats."""

from agent_events.providers.base import Fields, Reader, count, detail, make_counts


class OllamaReader(Reader):
    @staticmethod
    def recognises(body: Fields) -> bool:
        return isinstance(body.get("done"), bool) or body.get("prompt_eval_count") is not None

    def read(self, body: Fields) -> None:
        self.identify(body.get("model"), None)
        self.is_unfinished = body.get("done") is False
        if body.get("embeddings") is not None:
            self.operation = "embeddings"
        if not self.is_unfinished:
            self.is_final = True
            self.counts = make_counts(
                count(body.get("prompt_eval_count")),
                count(body.get("eval_count")) if body.get("embeddings") is None else 0,
                cache_read=detail(body.get("prompt_eval_cached_count")),
            )
