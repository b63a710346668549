"""Records the calls that go through LiteLLM. Needs the extra `litellm`."""

import sys
import weakref
from collections import OrderedDict
from collections.abc import Mapping, Sequence
from typing import Any

try:
    import litellm
    from litellm.integrations.custom_logger import CustomLogger
except ImportError as error:
    message = "agent_events.litellm needs the extra `litellm`: agent-events[litellm]"
    raise ImportError(message) from error

from agent_events.locks import ForkSafe
from agent_events.recording.adapters import AbandonedError, OpenCall, UsageAdapter, UsageRecorder

__all__ = ["UsageLogger"]

_MOST_REMEMBERED = 10_000
_Details = Mapping[str, Any]
"""What LiteLLM knows of a call. Its hooks call this `kwargs`."""


class _Attempt(OpenCall):
    is_answered = has_read_chunks = False
    _chunks: Sequence[object] | None = None

    def follow(self, stream: object) -> None:
        """LiteLLM makes up counts for a stream that has none, so only its chunks can be trusted."""
        if self._chunks is None and isinstance(stream, litellm.CustomStreamWrapper):
            self._chunks = stream.chunks
            weakref.finalize(stream, self.end).atexit = False  # an abandoned one gets no hook

    def succeed(self, response: Any, *, is_stream: bool) -> None:
        is_put_together = is_stream and hasattr(response, "choices")
        if is_put_together and self._chunks is None and not litellm.disable_token_counter:
            self.reading.warns_without_counts = False
            self.adapter.warn_once(
                "LiteLLM may have made up the counts of a stream, so they are unknown."
                " Set litellm.disable_token_counter = True to have them recorded."
            )
        elif self._chunks is None:
            self.reading.observe(response, is_whole=True)
            if self.reading.counts is None:  # LiteLLM may have respelt a Responses call's usage
                usage = getattr(getattr(response, "response", response), "usage", None)
                self.reading.observe({"usage": usage}, is_whole=True)
        self.end()

    def _emit(self, error: BaseException | None) -> None:
        for chunk in self._chunks or ():
            self.reading.observe(chunk)
        self.has_read_chunks, self._chunks = self._chunks is not None, None
        if (
            (outer := self.as_outer)
            and not self.is_answered
            and (answer := self.reading.response_id)
        ):
            # No hook says when an async stream has begun, so a later request may have been taken for it.
            outer.requests = [r for r in outer.requests if r.reading.response_id == answer]
        super()._emit(error)


class UsageLogger(CustomLogger):
    """Emits one usage event for each attempt. Put it in `litellm.callbacks`."""

    logs_every_failed_attempt = True

    def __init__(self, recorder: UsageRecorder) -> None:
        super().__init__()
        self._adapter, self._guard = UsageAdapter(recorder), ForkSafe()
        self._adapter.check_fields()
        # The latest attempt of each call. None stands for one that has succeeded.
        self._attempts: OrderedDict[str, _Attempt | None] = OrderedDict()

    def log_pre_api_call(self, model: object, messages: object, kwargs: _Details) -> None:
        """This hook alone always runs in the caller's context."""
        if earlier := self._open_attempt(kwargs):
            if not earlier.is_answered:
                return  # some of LiteLLM's providers announce one request twice
            earlier.end(AbandonedError("LiteLLM tried again"))
        self._start(kwargs).await_request()

    def log_post_api_call(self, kwargs: Any, *others: object, **named: object) -> None:
        if attempt := self._open_attempt(kwargs):
            attempt.is_answered = True
            attempt.stop_awaiting_request()
            attempt.follow(kwargs.get("original_response"))

    def log_success_event(
        self, kwargs: _Details, response_obj: object, *times: object, **named: object
    ) -> None:
        call_id = str(kwargs.get("litellm_call_id"))
        if kwargs.get("cache_hit") or self._is_settled(call_id):
            return
        attempt = self._open_attempt(kwargs) or self._start(kwargs)
        self._remember(call_id, None)
        attempt.succeed(response_obj, is_stream=bool(kwargs.get("stream")))

    def log_failure_event(self, kwargs: _Details, *others: object, **named: object) -> None:
        if attempt := self._open_attempt(kwargs):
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
        if self._open_attempt(request_data) and not request_data.get("stream"):
            self.log_success_event(request_data, response)

    async def async_post_call_streaming_deployment_hook(
        self, request_data: _Details, response_chunk: object, call_type: object
    ) -> None:
        """No hook is handed an async stream, but the stream itself is what calls this one."""
        if attempt := self._open_attempt(request_data):
            attempt.follow(sys._getframe(1).f_locals.get("self"))

    def _is_settled(self, call_id: str) -> bool:
        """A success can be reported twice, or after its stream was read from its chunks."""
        if call_id not in self._attempts:
            return False
        attempt = self._attempts.get(call_id)
        return attempt is None or (attempt.has_read_chunks and not attempt.reading.error_type)

    def _open_attempt(self, details: _Details) -> _Attempt | None:
        attempt = self._attempts.get(str(details.get("litellm_call_id")))
        return attempt if attempt and attempt.is_open else None

    def _start(self, details: _Details) -> _Attempt:
        url = (details.get("litellm_params") or {}).get("api_base")
        attempt = _Attempt(
            self._adapter,
            vendor=details.get("custom_llm_provider"),
            model=details.get("model"),
            url=str(url or ""),
            operation="embeddings" if "embedding" in str(details.get("call_type")) else "chat",
            is_request=True,
        )
        self._remember(str(details.get("litellm_call_id")), attempt)
        return attempt

    def _remember(self, call_id: str, attempt: _Attempt | None) -> None:
        with self._guard.lock:
            self._attempts[call_id] = attempt
            is_full = len(self._attempts) > _MOST_REMEMBERED
            oldest = self._attempts.popitem(last=False)[1] if is_full else None
        if oldest:
            oldest.end(AbandonedError("LiteLLM never reported its end"))
