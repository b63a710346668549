"""Recognises the wire format of whatever a call returns, and keeps what it has said so far."""

import re
from collections.abc import Mapping

from agent_events.runtime import marks
from agent_events.runtime.providers.anthropic import AnthropicReader
from agent_events.runtime.providers.base import Counts, Fields, OtherModel, Reader, fields
from agent_events.runtime.providers.bedrock import BedrockReader
from agent_events.runtime.providers.cohere import CohereReader
from agent_events.runtime.providers.gemini import GeminiReader, VertexEmbeddingsReader
from agent_events.runtime.providers.gemini_interactions import InteractionsReader
from agent_events.runtime.providers.langchain import LangChainReader
from agent_events.runtime.providers.mistral_ocr import OcrReader
from agent_events.runtime.providers.ollama import OllamaReader
from agent_events.runtime.providers.openai_chat import ChatReader
from agent_events.runtime.providers.openai_embeddings import EmbeddingsReader
from agent_events.runtime.providers.openai_media import MediaReader
from agent_events.runtime.providers.openai_responses import DecisionsReader, ResponsesReader
from agent_events.runtime.providers.wrappers import unwrap

# Formats that name themselves come before those that are known by their shape.
READERS: tuple[type[Reader], ...] = (
    AnthropicReader,
    ResponsesReader,
    EmbeddingsReader,
    LangChainReader,
    ChatReader,
    GeminiReader,
    InteractionsReader,
    VertexEmbeddingsReader,
    DecisionsReader,
    MediaReader,
    BedrockReader,
    OllamaReader,
    CohereReader,
    OcrReader,
)
_USUAL_TIERS = (
    None,
    "auto",
    "default",
    "on_demand",
    "standard",
    "traffic_type_unspecified",
    "unspecified",
)
_USUAL_REGIONS = (None, "global", "not_available")


class Reading:
    """The usage of one call. It never raises, whatever it is shown."""

    _reader: Reader | None = None
    request_id: object = None
    served_model: object = None
    """The model that answered, where something other than the answer's body names it."""
    tier: object = None
    """Likewise, the service tier."""
    error_type: str | None = None
    """The HTTP status of a refusal, or the name of the exception that ended the call."""
    is_cut_short = False
    warns_without_counts = True
    _is_refused = False
    _marks: tuple[str, ...] = ()
    _fault: str | None = None
    _is_batch = _is_cache_hit = False
    _with_input: Counts | None = None
    """The latest counts of this response whose input was not zero."""
    knows_litellm = False
    """Whether whoever shows it LiteLLM's chunks has left out what LiteLLM estimates."""
    _is_from_litellm = _is_chunk = False

    def read_with(self, reader: Reader) -> None:
        """For an adapter whose framework has a format of its own."""
        self._reader = reader

    def observe(self, response: object, *, is_whole: bool = False) -> None:
        try:
            body = fields(response)
            self.request_id = body.get("_request_id") or self.request_id  # the SDKs add it
            if hidden := body.get("_hidden_params") or (
                body is not response and _private_notes(response)
            ):
                self._is_cache_hit |= fields(hidden).get("cache_hit") is True
                self._is_from_litellm = True
                self._is_chunk = body.get("object") == "chat.completion.chunk"
            reader = self._reader
            if reader is None or not reader.recognises(body):
                reader = self._switch_reader(body)
            if reader is None:
                if content := unwrap(body):
                    self._is_batch |= content.is_batch
                    self.request_id = content.request_id or self.request_id
                    self.observe(content.body, is_whole=is_whole or content.is_batch)
                return
            try:
                (reader.read_whole if is_whole else reader.read)(body)
            except Exception:
                reader.counts = None  # an earlier running total must not pass for the last
                raise
            if reader.counts and reader.counts["input_tokens"]:
                self._with_input = reader.counts
        except Exception as error:
            self._fault = f"its usage is unreadable ({type(error).__name__}: {error})"

    def is_followed_by(self, response: object) -> bool:
        """Whether `response` is, or begins, another response than the one that has been read."""
        try:
            reader = self._reader
            if reader is None or not (reader.is_final or reader.opens_response(fields(response))):
                return False
            later = Reading()
            later.observe(response)
            return later._reader is not None and reader.is_other_response(later._reader)
        except Exception:
            return False

    def observe_error(self, error: BaseException) -> None:
        """Take what an SDK's exception knows: the request id, or a completion that was cut off."""
        known = vars(error)
        if status := _http_status(known):
            self.observe_refusal(status)
        else:
            self.is_cut_short, self.warns_without_counts = True, False
            self.error_type = type(error).__name__
        self.request_id = known.get("request_id") or self.request_id
        if self.counts is None:
            self.observe(known.get("completion"), is_whole=True)

    def observe_refusal(self, http_status: int) -> None:
        self._is_refused, self.warns_without_counts = True, False
        self.error_type = str(http_status)

    def add_mark(self, mark: str) -> None:
        self._marks += (mark,)

    @property
    def knows_format(self) -> bool:
        return self._reader is not None

    @property
    def response_id(self) -> object:
        return self._reader and self._reader.response_id

    @property
    def operation(self) -> str:
        return (self._reader or Reader).operation

    @property
    def counts(self) -> Counts | None:
        """The final counts, if they have arrived."""
        reader = self._reader
        counts = reader.counts if reader and reader.is_final and not self._is_cache_hit else None
        # A real call has input, so zero is no count, unless the call is paid by the page.
        if counts and not counts["input_tokens"] and not isinstance(reader, OcrReader):
            counts = self._with_input and {
                **self._with_input,
                "output_tokens": counts["output_tokens"],
                "output_token_details": counts["output_token_details"],
                "provider_total_tokens": None,
            }
        if not (counts and reader):
            return None
        return self._completed(counts, reader.speed, self._charges(reader))

    @property
    def other_models(self) -> list[OtherModel]:
        """The further models that a finished answer has used."""
        reader = self._reader
        if not (reader and reader.other_models and reader.is_final) or self._is_cache_hit:
            return []
        return [
            OtherModel(name, self._completed(own, None, {})) for name, own in reader.other_models
        ]

    def _charges(self, reader: Reader) -> Mapping[str, int]:
        if self.knows_litellm or not self._is_from_litellm:
            return reader.charges
        # LiteLLM adds a cost of its own, and counts to a stream that has none, and marks neither.
        charges = {key: n for key, n in reader.charges.items() if key != marks.STATED_COST}
        return charges | {marks.FEE + "unverified_stream": 1} if self._is_chunk else charges

    def _completed(self, counts: Counts, speed: object, charges: Mapping[str, int]) -> Counts:
        """With the details that say how these tokens are priced."""
        reader = self._reader or Reader()
        tier, region = reader.tier or self.tier, reader.region
        if tier not in _USUAL_TIERS or speed or self._is_batch or region not in _USUAL_REGIONS:
            geo = region not in _USUAL_REGIONS and f"geo_{region}"
            counts = _with_tiers(counts, [tier, speed, self._is_batch and "batch", geo])
        if not (self._marks or charges):
            return counts
        details = {**counts["input_token_details"], **charges, **dict.fromkeys(self._marks, 1)}
        return {**counts, "input_token_details": details}

    def details_if_unknown(self) -> dict[str, dict[str, int]]:
        """The detail maps of an event without counts: why it has none, and any seen so far."""
        inputs, outputs = dict.fromkeys(self._marks, 1), {}
        if self._is_refused:
            inputs[f"{marks.OUTCOME}refused"] = 1
        elif self.is_cut_short or (self._reader and self._reader.is_unfinished):
            inputs[f"{marks.OUTCOME}cut_short"] = 1
            if seen := self._with_input:
                inputs[marks.PARTIAL] = seen["input_tokens"]
                outputs[marks.PARTIAL] = seen["output_tokens"]
        return {"input_token_details": inputs, "output_token_details": outputs}

    @property
    def _why_no_counts(self) -> str:
        if self._is_cache_hit:
            return "it came from LiteLLM's cache, so no request was made"
        if self._reader is None:
            return self._fault or "no response in a known format was seen"
        return self._fault or "its final usage is missing, or has no input"

    def doubts(self, *, has_counts: bool) -> dict[str, str]:
        """What the event's owner should know, by its kind. Each text continues "Usage of <event>"."""
        found, reader = {}, self._reader
        if self.warns_without_counts and not self.is_cut_short and not has_counts:
            found[self._why_no_counts.partition("(")[0]] = f" is unknown: {self._why_no_counts}"
        if reader is None or (counts := reader.counts) is None:
            return found
        for whole, details in (
            (counts["input_tokens"], counts["input_token_details"]),
            (counts["output_tokens"], counts["output_token_details"]),
        ):
            for key, part in details.items():
                if part > whole and key != marks.BILLED:
                    found[key] = f": its {key} detail, {part}, is more than the count, {whole}"
        return found

    def ids(self) -> dict[str, object]:
        """The event fields that the response names, not yet validated."""
        reader = self._reader or Reader()
        found: dict[str, object] = {}
        if model := self.served_model or reader.model:
            found["upstream_model_id"] = model
        if request_id := self.request_id or reader.request_id or reader.response_id:
            found["provider_request_id"] = request_id
        return found

    def _switch_reader(self, body: Fields) -> Reader | None:
        # A stray chunk in another shape must not undo final counts.
        if self._reader is None or self.counts is None:
            for reader in READERS:
                if reader.recognises(body):
                    self._reader = reader()
                    return self._reader
        return None


def _http_status(error: dict[str, object]) -> int | None:
    """Each vendor's exceptions keep the status under a name of their own."""
    response = fields(error.get("response") or error.get("raw_response"))
    places = (
        *(error.get("status_code"), error.get("code"), response.get("status_code")),
        fields(response.get("ResponseMetadata")).get("HTTPStatusCode"),
    )
    return next((status for status in places if type(status) is int and 400 <= status < 600), None)


def _private_notes(response: object) -> object:
    """LiteLLM's `_hidden_params`, where they are a private attribute of a model."""
    return fields(getattr(response, "__pydantic_private__", None)).get("_hidden_params")


def _with_tiers(counts: Counts, tiers: list[object]) -> Counts:
    """A tier other than the usual one is a detail that covers each whole count."""
    names = (str(getattr(tier, "value", tier)).lower() for tier in tiers if tier)
    usable = (n for n in names if n not in _USUAL_TIERS and re.fullmatch("[a-z_]{1,40}", n))
    keys = [marks.TIER + name.removeprefix("on_demand_") for name in usable]
    if not keys:
        return counts
    return {
        **counts,
        "input_token_details": counts["input_token_details"]
        | dict.fromkeys(keys, counts["input_tokens"]),
        "output_token_details": counts["output_token_details"]
        | dict.fromkeys(keys, counts["output_tokens"]),
    }
