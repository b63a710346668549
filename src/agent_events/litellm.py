"""Records the calls that go through LiteLLM. Needs the extra `litellm`.

LiteLLM fills gaps in usage with estimates, and does not mark them. So the counts are read from what
the vendor sent: the text of a whole answer, or the chunks of a stream.
"""

import re
import sys
import weakref
from collections.abc import Mapping, Sequence
from types import FrameType
from typing import Any

from agent_events.runtime.extras import needs_extra

with needs_extra("litellm"):
    import litellm
    from litellm.integrations.custom_logger import CustomLogger
    from litellm.litellm_core_utils.litellm_logging import Logging
    from litellm.responses.streaming_iterator import BaseResponsesAPIStreamingIterator

from agent_events.clients.bodies import decoded
from agent_events.runtime.locks import ForkSafe
from agent_events.runtime.providers import Reading
from agent_events.runtime.recording.adapters import OpenCall, UsageAdapter
from agent_events.runtime.recording.flushing import AbandonedError
from agent_events.runtime.recording.usage import BaseUsageRecorder
from agent_events.runtime.recording.wrapping import Function, wrap

__all__ = ["UsageLogger"]

# These run the same hooks as a model call. An `a` before a name marks the async form.
_FREE_CALL_TYPES = re.compile(
    r"(^a?|_)(get|list|retrieve|status|delete|cancel|upload|file|assistants?|skill|mcp|moderation)(_|$)"
    r"|vector_store|create_thread|add_message|video_content|count_tokens"
)
_NUMBER_IN_JSON = re.compile(r'":\s*(\d+)')

_Details = Mapping[str, Any]
"""What LiteLLM knows of a call. Its hooks call this `kwargs`."""


class _Attempt(OpenCall):
    """One request. LiteLLM's hooks report on it from several threads, in no fixed order."""

    is_inside_client = True
    is_answered = False
    _has_succeeded = _is_stream_over = False
    _chunks: Sequence[object] | None = None
    _chunks_read = 0
    _unknown_text: str | None = None
    """The vendor's answer, if it is in no format that the SDK knows."""

    def __init__(self, adapter: UsageAdapter, details: _Details) -> None:
        self._provider, self._guard = details.get("custom_llm_provider"), ForkSafe()
        super().__init__(
            adapter,
            vendor=self._provider,
            model=details.get("model"),
            url=str((details.get("litellm_params") or {}).get("api_base") or ""),
            operation="embeddings" if "embedding" in str(details.get("call_type")) else "chat",
            is_request=True,
        )

    def take_answer(self, answer: object) -> None:
        self.is_answered = True
        self.stop_awaiting_request()
        if self._chunks is not None or isinstance(answer, litellm.CustomStreamWrapper):
            return
        if isinstance(answer, str):
            self.reading.observe(decoded(answer.encode(errors="replace")), is_whole=True)
            self._unknown_text = None if self.reading.knows_format else answer
        else:
            self.reading.observe(answer, is_whole=True)
        if self.reading.counts:
            self.end()

    def take_event(self, text: str) -> None:
        """Take one event of a Responses stream."""
        self.reading.observe(decoded(text.encode(errors="replace")))
        if self.reading.counts:
            self.end()

    def follow(self, chunks: Sequence[object]) -> None:
        """Of streams within streams the first is the vendor's. A later one may hold estimates."""
        if self._chunks is None:
            self._chunks, self.reading.knows_litellm = chunks, True

    def end_stream(self, chunks: Sequence[object]) -> None:
        """LiteLLM is putting the chunks together, as it also does after a failure."""
        self.follow(chunks)
        self._is_stream_over = True
        self._read_chunks()
        if self.reading.counts or self._has_succeeded:
            self.end()

    def succeed(self, response: object, *, is_stream: bool) -> None:
        self._has_succeeded = True
        if self._chunks is not None and not self._is_stream_over:
            return  # a chat that is bridged to Responses succeeds before its last chunks
        is_put_together = is_stream and hasattr(response, "choices")
        if not (self._chunks is not None or is_put_together or self.reading.knows_format):
            self._read_litellms_own(response, is_stream=is_stream)
        self.end()

    def _read_litellms_own(self, response: object, *, is_stream: bool) -> None:
        """Take LiteLLM's account of the answer, if the vendor's text has the same numbers."""
        # LiteLLM may have respelt the usage of a Responses call, so that it is known only alone.
        inner = getattr(response, "response", response)
        for candidate in (response, {"usage": getattr(inner, "usage", None)}):
            trial = Reading()
            trial.observe(candidate, is_whole=True)
            if counts := trial.counts:
                claimed = {str(n) for n in (counts["input_tokens"], counts["output_tokens"]) if n}
                text = None if is_stream else self._unknown_text
                if text is None or claimed <= set(_NUMBER_IN_JSON.findall(text)):
                    self.reading.observe(candidate, is_whole=True)
                return

    def _read_chunks(self) -> None:
        with self._guard.lock:
            for chunk in (self._chunks or ())[self._chunks_read :]:
                self._chunks_read += 1
                self.reading.observe(chunk)

    def _emit(self, error: BaseException | None) -> None:
        self._read_chunks()
        self._chunks, self._unknown_text = (), None
        reading, prefix = self.reading, f"{self._provider}/"
        served = reading.ids().get("upstream_model_id")
        if isinstance(served, str) and not str(self.model).startswith(prefix):
            reading.served_model = served.removeprefix(prefix)
        if self.as_outer and not self.is_answered and (answer := reading.response_id):
            # No hook says when an async stream has begun, so a later request may have been taken for it.
            requests = self.as_outer.requests
            self.as_outer.requests = [r for r in requests if r.reading.response_id == answer]
        super()._emit(error)

    def abandon(self) -> None:
        """LiteLLM has let go of the call. No hook tells of a cancellation or a dropped stream."""
        self.end(None if self._has_succeeded else AbandonedError("LiteLLM never reported its end"))


_loggers: "weakref.WeakSet[UsageLogger]" = weakref.WeakSet()
_begun: "weakref.WeakSet[Logging]" = weakref.WeakSet()
"""The calls that some logger has. One that replaces it must not record them again."""


class UsageLogger(CustomLogger):
    """Emits one usage event for each attempt. Put it in `litellm.callbacks`."""

    logs_every_failed_attempt = True

    def __init__(self, recorder: BaseUsageRecorder) -> None:
        super().__init__()
        self._adapter = UsageAdapter(recorder)
        # The latest attempt of each call. It lives as long as the call's `Logging` object does.
        self._by_logging: weakref.WeakKeyDictionary[Logging, _Attempt] = weakref.WeakKeyDictionary()
        self._by_id: weakref.WeakValueDictionary[str, _Attempt] = weakref.WeakValueDictionary()
        wrap(litellm.CustomStreamWrapper, "__init__", _following_streams)
        wrap(litellm, "stream_chunk_builder", _ending_streams)
        wrap(BaseResponsesAPIStreamingIterator, "_process_chunk", _reading_events)
        _loggers.add(self)

    def log_pre_api_call(self, model: object, messages: object, kwargs: _Details) -> None:
        """This hook alone always runs in the caller's context."""
        if _is_free(kwargs):
            return
        logging = _calling_logging()
        earlier = self._by_logging.get(logging) if logging else self._attempt(None, kwargs)
        if earlier and earlier.is_open:
            if not earlier.is_answered:
                return  # some of LiteLLM's providers announce one request twice
            earlier.end(AbandonedError("LiteLLM tried again"))
        self._start(logging, kwargs).await_request()

    def log_post_api_call(self, kwargs: Any, *others: object, **named: object) -> None:
        if (attempt := self._attempt(_calling_logging(), kwargs)) and attempt.is_open:
            attempt.take_answer(kwargs.get("original_response"))

    def log_success_event(
        self, kwargs: _Details, response_obj: object, *times: object, **named: object
    ) -> None:
        if kwargs.get("cache_hit") or _is_free(kwargs):
            return
        logging = _calling_logging()
        attempt = self._attempt(logging, kwargs)
        if attempt is None and logging not in _begun:  # some providers announce no request
            attempt = self._start(logging, kwargs)
        if attempt and attempt.is_open:
            attempt.succeed(response_obj, is_stream=bool(kwargs.get("stream")))

    def log_failure_event(self, kwargs: _Details, *others: object, **named: object) -> None:
        if attempt := self._attempt(_calling_logging(), kwargs):
            attempt.end(kwargs.get("exception") or AbandonedError("LiteLLM gave no reason"))

    async def async_log_success_event(
        self, kwargs: _Details, response_obj: object, *times: object, **named: object
    ) -> None:
        self.log_success_event(kwargs, response_obj)

    async def async_log_failure_event(
        self, kwargs: _Details, *others: object, **named: object
    ) -> None:
        self.log_failure_event(kwargs)

    async def async_post_call_success_deployment_hook(
        self, request_data: _Details, response: Any, call_type: object
    ) -> None:
        """This runs before an async call returns. The hook above can be as late as the exit."""
        attempt = self._attempt(request_data.get("litellm_logging_obj"), request_data)
        if attempt and attempt.is_open and not request_data.get("stream"):
            attempt.succeed(response, is_stream=False)

    def _attempt(self, logging: object, details: _Details) -> _Attempt | None:
        """A program may give several calls one id, so the `Logging` object is asked first."""
        own = self._by_logging.get(logging) if isinstance(logging, Logging) else None
        return own or self._by_id.get(str(details.get("litellm_call_id")))

    def _start(self, logging: Logging | None, details: _Details) -> _Attempt:
        attempt = self._by_id[str(details.get("litellm_call_id"))] = _Attempt(
            self._adapter, details
        )
        if logging:
            _begun.add(logging)
            self._by_logging[logging] = attempt
            weakref.finalize(logging, attempt.abandon).atexit = False
        return attempt


def _is_free(details: _Details) -> bool:
    call_type = details.get("call_type")
    return bool(_FREE_CALL_TYPES.search(str(getattr(call_type, "value", call_type))))


def _calling_logging() -> Logging | None:
    """The object that runs the hooks of a call. It is not passed to them, but their callers have it."""
    frame: FrameType | None = sys._getframe(2)
    for _ in range(5):
        if frame is None:
            break
        for name in ("self", "litellm_logging_obj"):
            if isinstance(found := frame.f_locals.get(name), Logging):
                return found
        frame = frame.f_back
    return None


def _open_attempts(logging: object) -> list[_Attempt]:
    details = getattr(logging, "model_call_details", {})
    attempts = (each._attempt(logging, details) for each in list(_loggers))
    return [attempt for attempt in attempts if attempt and attempt.is_open]


def _following_streams(initialise: Function) -> Function:
    def wrapper(stream: Any, /, *arguments: object, **keywords: object) -> None:
        initialise(stream, *arguments, **keywords)
        for attempt in _open_attempts(stream.logging_obj):
            attempt.follow(stream.chunks)

    return wrapper


def _ending_streams(build: Function) -> Function:
    def wrapper(chunks: Sequence[object], *arguments: object, **keywords: object) -> object:
        for attempt in _open_attempts(keywords.get("logging_obj") or _calling_logging()):
            attempt.end_stream(chunks)
        return build(chunks, *arguments, **keywords)

    return wrapper


def _reading_events(process: Function) -> Function:
    def wrapper(stream: Any, chunk: str) -> object:
        for attempt in _open_attempts(stream.logging_obj) if chunk else ():
            attempt.take_event(chunk)
        return process(stream, chunk)

    return wrapper
