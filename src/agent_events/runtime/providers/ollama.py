"""Ollama's own API. Its /v1 endpoints use the OpenAI formats."""

from agent_events.runtime.providers.base import Fields, Reader, count, detail, make_counts


class OllamaReader(Reader):
    _time: object = None

    @staticmethod
    def recognises(body: Fields) -> bool:
        return isinstance(body.get("done"), bool) or body.get("prompt_eval_count") is not None

    def is_other_response(self, later: Reader) -> bool:
        """An answer has no id, but nothing follows its last chunk."""
        return isinstance(later, OllamaReader) and (later.counts, later._time) != (
            self.counts,
            self._time,
        )

    def read(self, body: Fields) -> None:
        self.identify(body.get("model"), None)
        self._time = body.get("created_at")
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
