"""Recognises the wire format of whatever a call returns, and keeps what it has said so far."""

from agent_events.providers.anthropic import AnthropicReader
from agent_events.providers.base import Counts, Fields, Reader, fields
from agent_events.providers.bedrock import BedrockReader
from agent_events.providers.cohere import CohereReader
from agent_events.providers.gemini import GeminiReader
from agent_events.providers.langchain import LangChainReader
from agent_events.providers.ollama import OllamaReader
from agent_events.providers.openai_chat import ChatReader
from agent_events.providers.openai_embeddings import EmbeddingsReader
from agent_events.providers.openai_responses import ResponsesReader

# Formats that name themselves come before those that are known by their shape.
READERS: tuple[type[Reader], ...] = (
    AnthropicReader,
    ResponsesReader,
    EmbeddingsReader,
    LangChainReader,
    ChatReader,
    GeminiReader,
    BedrockReader,
    OllamaReader,
    CohereReader,
)


class Reading:
    """The usage of one call. It never raises, whatever it is shown."""

    _reader: Reader | None = None
    _request_id: object = None
    _fault: str | None = None
    replaced: Counts | None = None
    """The final counts of an earlier response, if the call was shown a second one."""

    def observe(self, response: object, *, is_whole: bool = False) -> None:
        try:
            body = fields(response)
            self._request_id = body.get("_request_id") or self._request_id  # the SDKs add it
            reader = self._reader
            if reader is None or not reader.recognises(body):
                reader = self._switch_reader(body)
            if reader is None:
                return
            earlier, earlier_id = reader.is_final and reader.counts, reader.response_id
            try:
                (reader.read_whole if is_whole else reader.read)(body)
            except Exception:
                reader.counts = None  # an earlier running total must not pass for the last
                raise
            if earlier and earlier_id and reader.response_id != earlier_id:
                self.replaced = earlier
        except Exception as error:
            self._fault = f"its usage is unreadable ({type(error).__name__}: {error})"

    def observe_error(self, error: BaseException) -> None:
        """Take what an SDK's exception knows: the request id, or a completion that was cut off."""
        known = vars(error)
        self._request_id = known.get("request_id") or self._request_id
        if self.counts is None:
            self.observe(known.get("completion"), is_whole=True)

    @property
    def counts(self) -> Counts | None:
        """The final counts, if they have arrived."""
        return self._reader.counts if self._reader and self._reader.is_final else None

    @property
    def why_no_counts(self) -> str:
        if self._reader is None:
            return self._fault or "no response in a known format was seen"
        return self._fault or "its final usage is missing or all zero"

    def ids(self) -> dict[str, object]:
        """The event fields that the response names, not yet validated."""
        reader = self._reader or Reader()
        found: dict[str, object] = {}
        if reader.model:
            found["upstream_model_id"] = reader.model
        if request_id := self._request_id or reader.request_id or reader.response_id:
            found["provider_request_id"] = request_id
        return found

    def _switch_reader(self, body: Fields) -> Reader | None:
        if self.counts is None:  # a stray chunk in another shape must not undo final counts
            for reader in READERS:
                if reader.recognises(body):
                    self._reader = reader()
                    return self._reader
        return None
