"""Records the usage of every model run in LangChain. Needs the extra `langchain`."""

import threading
from asyncio import CancelledError
from collections import OrderedDict
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from os import PathLike, getpid
from typing import Any
from uuid import UUID

try:
    from langchain_core.callbacks import BaseCallbackHandler
    from langchain_core.outputs import ChatGeneration, LLMResult
except ImportError as error:
    message = "agent_events.langchain needs the extra `langchain`: agent-events[langchain]"
    raise ImportError(message) from error

from agent_events.models.usage_keywords import UsageFields
from agent_events.providers.langchain import is_cache_hit
from agent_events.recording.checks import is_acceptable
from agent_events.recording.delivery import logger
from agent_events.recording.exit import unfinished
from agent_events.recording.usage import UsageRecorder
from agent_events.recording.usage_builder import PendingUsage, UsageBuilder, warn_if_no_counts

__all__ = ["UsageCallbackHandler"]

_FALLBACKS = {
    "provider_profile_id": "ls_provider",
    "provider_adapter": "ls_provider",
    "model_alias": "ls_model_name",
    "upstream_model_id": "ls_model_name",
}


@dataclass
class _Run:
    usage: PendingUsage
    parent_run_id: UUID | None
    is_streamed: bool = False


class UsageCallbackHandler(BaseCallbackHandler):
    """Emits one usage event for each model run.

    `fields_from_metadata` maps a run's metadata to fields, such as `scope`. Past `max_open_runs`
    unfinished runs, the oldest is closed as `unknown`.
    """

    run_inline = True  # the work is brief, and a thread pool could reorder a stream's chunks

    def __init__(
        self,
        recorder: UsageRecorder,
        fields_from_metadata: Callable[[Mapping[str, Any]], UsageFields | None] | None = None,
        *,
        max_open_runs: int = 10_000,
    ) -> None:
        if max_open_runs < 1:
            raise ValueError("max_open_runs must be at least 1")
        self._recorder, self._fields_from_metadata = recorder, fields_from_metadata
        self._max_open_runs = max_open_runs
        self._locks: dict[int, threading.RLock] = {}
        # A caller can give several runs one id.
        self._open_runs: OrderedDict[UUID, list[_Run]] = OrderedDict()
        self._uses_of_recent_ids: OrderedDict[UUID, int] = OrderedDict()
        self._open_count = 0
        self._warned: set[str] = set()

    @property
    def _lock(self) -> threading.RLock:
        return self._locks.setdefault(
            getpid(), threading.RLock()
        )  # a forked child must not wait for its parent's threads

    def flush(self) -> None:
        """Close every open run: as `unknown`, unless its final usage has arrived."""
        while run := self._take(None):
            self._emit(run)

    def on_chat_model_start(
        self,
        serialized: object,
        messages: object,
        *,
        run_id: UUID,
        parent_run_id: UUID | None = None,
        metadata: Mapping[str, Any] | None = None,
        **kwargs: object,
    ) -> None:
        self._start(run_id, parent_run_id, metadata or {})

    def on_llm_start(
        self,
        serialized: object,
        prompts: object,
        *,
        run_id: UUID,
        parent_run_id: UUID | None = None,
        metadata: Mapping[str, Any] | None = None,
        **kwargs: object,
    ) -> None:
        self._start(run_id, parent_run_id, metadata or {})

    def on_llm_new_token(
        self, token: object, *, run_id: UUID, chunk: object = None, **kwargs: object
    ) -> None:
        runs = self._open_runs.get(run_id, [])[:]
        for run in runs:
            run.is_streamed = True
        if len(runs) == 1 and isinstance(chunk, ChatGeneration):  # else the owner is not known
            runs[0].usage.reading.observe(chunk.message)

    def on_llm_end(self, response: LLMResult, *, run_id: UUID, **kwargs: object) -> None:
        run, message = self._take(run_id), _as_one_message(response)
        if is_cache_hit(message):
            return
        if run is None:
            usage = message["usage_metadata"]
            logger.warning("Run %s ended after it was closed; not recorded: %s", run_id, usage)
            return
        reading = run.usage.reading
        reading.observe(message, is_whole=True)
        if run.is_streamed and reading.counts is None:
            self._warn_once("A stream arrived without usage; set stream_usage=True on the model")
        self._emit(run, should_have_counts=not run.is_streamed)

    def on_llm_error(self, error: BaseException, *, run_id: UUID, **kwargs: object) -> None:
        if run := self._take(run_id):
            self._emit(run, error)

    def on_chain_error(self, error: BaseException, *, run_id: UUID, **kwargs: object) -> None:
        # Some versions of LangChain tell only the parent that a model run was cancelled.
        if isinstance(error, CancelledError):
            with self._lock:
                children = [
                    key for key, runs in self._open_runs.items() if runs[0].parent_run_id == run_id
                ]
            for child in children:
                self.on_llm_error(error, run_id=child)

    def _start(self, run_id: UUID, parent_run_id: UUID | None, metadata: Mapping[str, Any]) -> None:
        fallbacks = self._tidy({name: metadata.get(key) for name, key in _FALLBACKS.items()})
        builder = UsageBuilder(
            dict.fromkeys(_FALLBACKS, "unknown") | fallbacks | self._recorder._fields
        )
        own = self._tidy({name: metadata.get(name) for name in UsageFields.__annotations__})
        own |= self._tidy({"parent_run_id": parent_run_id, **self._mapped_fields(metadata)})
        usage = PendingUsage(builder, own | {"model_call_id": str(run_id)})

        with self._lock:
            use = self._uses_of_recent_ids[run_id] = self._uses_of_recent_ids.pop(run_id, 0) + 1
            if len(self._uses_of_recent_ids) > self._max_open_runs:
                self._uses_of_recent_ids.popitem(last=False)
            if use > 1:  # a consumer must not drop this call as a repeat
                usage.own["event_id"] = f"{usage.if_unknown.event_id}#{use}"
            self._open_runs.setdefault(run_id, []).append(_Run(usage, parent_run_id))
            self._open_count += 1
            unfinished[self] = self.flush
            oldest = self._take(None) if self._open_count > self._max_open_runs else None
        if oldest:
            self._emit(oldest)

    def _take(self, run_id: UUID | None) -> _Run | None:
        """Remove and return the oldest open run with this id, or the oldest of all."""
        with self._lock:
            run_id = run_id or next(iter(self._open_runs), None)
            if run_id is None or not (runs := self._open_runs.get(run_id)):
                return None
            if len(runs) == 1:
                del self._open_runs[run_id]
            self._open_count -= 1
            if not self._open_count:
                unfinished.pop(self, None)
            return runs.pop(0)

    def _emit(
        self, run: _Run, error: BaseException | None = None, *, should_have_counts: bool = False
    ) -> None:
        event = run.usage.finish(error)
        if should_have_counts:
            warn_if_no_counts(run.usage.reading, event)
        self._recorder._deliver(event)

    def _mapped_fields(self, metadata: Mapping[str, Any]) -> dict[str, object]:
        try:
            return dict((self._fields_from_metadata and self._fields_from_metadata(metadata)) or {})
        except Exception:
            logger.exception("fields_from_metadata failed; the run is recorded without its fields")
            return {}

    def _tidy(self, fields: Mapping[str, object]) -> dict[str, object]:
        """Keep what the schema accepts. A host's untidy value must not cost the event."""
        kept = {}
        for name, value in fields.items():
            if value is None or (isinstance(value, str) and not value):
                continue
            can_be_text = isinstance(value, (UUID, int, PathLike)) and not isinstance(value, bool)
            spellings = (value, str(value)) if can_be_text else (value,)
            if accepted := [v for v in spellings if is_acceptable(UsageFields, name, v)]:
                kept[name] = accepted[0]
            else:
                self._warn_once(f"A run's {name} is not valid by the schema, and is left out")
        return kept

    def _warn_once(self, message: str) -> None:
        with self._lock:
            is_new = message not in self._warned
            self._warned.add(message)
        if is_new:
            logger.warning(message)


def _as_one_message(result: LLMResult) -> dict[str, object]:
    # With n > 1 each generation repeats the whole usage, and the ids are in `llm_output` alone.
    first = next((generation for batch in result.generations for generation in batch), None)
    message = first.message if isinstance(first, ChatGeneration) else None
    return {
        "type": "ai",
        "usage_metadata": getattr(message, "usage_metadata", None),
        "response_metadata": {
            **(result.llm_output or {}),
            **getattr(message, "response_metadata", {}),
        },
    }
