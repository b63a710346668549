"""The callback handler: one usage event for each model run, and the steps around it."""

from asyncio import CancelledError
from collections import OrderedDict
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any
from uuid import UUID

from langchain_core.callbacks import BaseCallbackHandler
from langchain_core.messages import ToolMessage
from langchain_core.outputs import ChatGeneration, LLMResult

from agent_events.langchain.fields import FieldReader, FieldsFromMetadata, base_url_of
from agent_events.langchain.steps import Steps, ToolError
from agent_events.runtime.locks import ForkSafe
from agent_events.runtime.providers.langchain import LangChainReader, is_cache_hit
from agent_events.runtime.recording.adapters import OpenCall, UsageAdapter
from agent_events.runtime.recording.agent import BaseAgentRecorder
from agent_events.runtime.recording.flushing import AbandonedError
from agent_events.runtime.recording.usage import BaseUsageRecorder


@dataclass
class _Run:
    call: OpenCall
    parent_run_id: UUID | None
    is_streamed: bool = False


class UsageCallbackHandler(BaseCallbackHandler):
    """Emits one usage event for each model run.

    `fields_from_metadata` maps a run's metadata to fields, such as `scope`. Past `max_open_runs`
    unfinished runs, the oldest is closed as `unknown`. With `agent`, the run's agents, tools and
    model calls are recorded too. `infer_scope` fills in `scope` and `source_agent`.
    """

    run_inline = True  # the work is brief, and a thread pool could reorder a stream's chunks

    def __init__(
        self,
        recorder: BaseUsageRecorder,
        fields_from_metadata: FieldsFromMetadata | None = None,
        *,
        max_open_runs: int = 10_000,
        agent: BaseAgentRecorder | None = None,
        infer_scope: bool = False,
    ) -> None:
        if max_open_runs < 1:
            raise ValueError("max_open_runs must be at least 1")
        self._adapter = UsageAdapter(recorder, steps=agent)
        self._fields = FieldReader(fields_from_metadata, self._adapter, infers_scope=infer_scope)
        self._steps = Steps(self._adapter.steps, max_open_runs)
        self._max_open_runs, self._infers_scope = max_open_runs, infer_scope
        self._guard = ForkSafe()
        # A caller can give several runs one id.
        self._open_runs: OrderedDict[UUID, list[_Run]] = OrderedDict()
        self._uses_of_recent_ids: OrderedDict[str, int] = OrderedDict()
        self._open_count = 0

    def flush(self) -> None:
        """Close every open run: as `unknown`, unless its final usage has arrived."""
        while run := self._take(None):
            run.call.end(AbandonedError("the run was still open"))
        self._steps.abandon_all()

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
        self._start(run_id, parent_run_id, metadata or {}, serialized, kwargs)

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
        self._start(run_id, parent_run_id, metadata or {}, serialized, kwargs)

    def on_llm_new_token(
        self, token: object, *, run_id: UUID, chunk: object = None, **kwargs: object
    ) -> None:
        runs = self._open_runs.get(run_id, [])[:]
        for run in runs:
            run.is_streamed = True
            run.call.stop_awaiting_request()
        if len(runs) == 1 and isinstance(chunk, ChatGeneration):  # else the owner is not known
            runs[0].call.reading.observe(chunk.message)

    def on_llm_end(self, response: LLMResult, *, run_id: UUID, **kwargs: object) -> None:
        run, message = self._take(run_id), _as_one_message(response)
        if is_cache_hit(message):
            if run:
                run.call.end(is_billed=False)
            return
        if run is None or not run.call.is_open:
            self._adapter.warn_once(
                "A run ended after it had been closed, by flush() or max_open_runs, so it stays"
                " unknown."
            )
            return
        reading = run.call.reading
        reading.observe(message, is_whole=True)
        if run.is_streamed and reading.counts is None:
            reading.warns_without_counts = False
            self._adapter.warn_once(
                "A stream arrived without usage; set stream_usage=True on the model"
            )
        run.call.end()

    def on_llm_error(self, error: BaseException, *, run_id: UUID, **kwargs: object) -> None:
        if run := self._take(run_id):
            run.call.end(error)

    def on_chain_start(
        self,
        serialized: object,
        inputs: object,
        *,
        run_id: UUID,
        parent_run_id: UUID | None = None,
        metadata: Mapping[str, Any] | None = None,
        **kwargs: object,
    ) -> None:
        name, metadata = str(kwargs.get("name") or "chain"), metadata or {}
        is_agent, fields = name == metadata.get("lc_agent_name"), self._fields.named(metadata)
        self._steps.start_chain(run_id, parent_run_id, name, fields, is_agent=is_agent)
        if name == metadata.get("langgraph_node"):
            self._steps.nest_within(run_id)

    def on_retriever_start(
        self,
        serialized: object,
        query: str,
        *,
        run_id: UUID,
        parent_run_id: UUID | None = None,
        metadata: Mapping[str, Any] | None = None,
        **kwargs: object,
    ) -> None:
        self.on_chain_start(
            serialized,
            query,
            run_id=run_id,
            parent_run_id=parent_run_id,
            metadata=metadata,
            name=kwargs.get("name"),
        )

    def on_tool_start(
        self,
        serialized: Mapping[str, Any] | None,
        input_str: str,
        *,
        run_id: UUID,
        parent_run_id: UUID | None = None,
        metadata: Mapping[str, Any] | None = None,
        inputs: Mapping[str, Any] | None = None,
        **kwargs: object,
    ) -> None:
        name = str((serialized or {}).get("name", "tool"))
        fields = self._fields.named(metadata or {})
        arguments = input_str if inputs is None else inputs
        self._steps.start_tool(run_id, parent_run_id, name, fields, arguments=arguments)

    def on_tool_end(self, output: object, *, run_id: UUID, **kwargs: object) -> None:
        if isinstance(output, ToolMessage):
            error = ToolError(output.text) if output.status == "error" else None
            self._steps.end(run_id, error, output.content)
        else:
            self._steps.end(run_id, result=output)

    def on_chain_end(self, outputs: object, *, run_id: UUID, **kwargs: object) -> None:
        self._steps.end(run_id)

    def on_retriever_end(self, documents: object, *, run_id: UUID, **kwargs: object) -> None:
        self.on_chain_end(documents, run_id=run_id)

    def on_chain_error(self, error: BaseException, *, run_id: UUID, **kwargs: object) -> None:
        ended = [run_id]
        # LangChain may tell only an outer run that those within it were cancelled.
        if isinstance(error, CancelledError):
            ended = self._steps.within(run_id)
            with self._guard.lock:
                children = [
                    k for k, runs in self._open_runs.items() if runs[0].parent_run_id in ended
                ]
            for child in children:
                self.on_llm_error(error, run_id=child)
        for each in reversed(ended):
            self._steps.end(each, error)

    on_tool_error = on_retriever_error = on_chain_error

    def _start(
        self,
        run_id: UUID,
        parent_run_id: UUID | None,
        metadata: Mapping[str, Any],
        serialized: object,
        hook_arguments: Mapping[str, Any],
    ) -> None:
        own = self._fields.named(metadata)
        if own and parent_run_id:
            own = self._steps.nearest(parent_run_id, own)
        if parent_run_id:
            own["parent_run_id"] = str(parent_run_id)
        own |= self._fields.mapped(metadata)
        own["model_call_id"] = call_id = str(run_id)
        is_below_tool = self._infers_scope and self._steps.is_subagent(parent_run_id)
        inferred = self._fields.inferred(metadata, is_below_tool=is_below_tool)
        vendor, model = inferred.get("provider_adapter"), inferred.get("upstream_model_id")
        call = OpenCall(
            self._adapter,
            vendor=vendor,
            model=model or "unknown",
            url=base_url_of(serialized),
            inferred=inferred,
            own=own,
        )
        call.reading.read_with(LangChainReader())
        self._steps.draw_model_call(parent_run_id, call)
        # `ls_model_name` is only a label. Azure's, for one, has the model's version added.
        call.await_request((hook_arguments.get("invocation_params") or {}).get("model"))

        with self._guard.lock:
            use = self._uses_of_recent_ids[call_id] = self._uses_of_recent_ids.pop(call_id, 0) + 1
            if len(self._uses_of_recent_ids) > self._max_open_runs:
                self._uses_of_recent_ids.popitem(last=False)
            if use > 1:  # a consumer must not drop this call as a repeat
                call.usage.own["event_id"] = f"{call.usage.check_fields().event_id}#{use}"
            self._open_runs.setdefault(run_id, []).append(_Run(call, parent_run_id))
            self._open_count += 1
            oldest = self._take(None) if self._open_count > self._max_open_runs else None
        if oldest:
            oldest.call.end(AbandonedError("too many runs were open"))

    def _take(self, run_id: UUID | None) -> _Run | None:
        """Remove and return the oldest open run with this id, or the oldest of all."""
        with self._guard.lock:
            run_id = run_id or next(iter(self._open_runs), None)
            if run_id is None or not (runs := self._open_runs.get(run_id)):
                return None
            if len(runs) == 1:
                del self._open_runs[run_id]
            self._open_count -= 1
            return runs.pop(0)


def _as_one_message(result: LLMResult) -> dict[str, object]:
    # With n > 1 each generation repeats the whole usage, and the ids are in `llm_output` alone.
    first = next((generation for batch in result.generations for generation in batch), None)
    message = first.message if isinstance(first, ChatGeneration) else None
    return {
        "type": "ai",
        "content": getattr(message, "content", None),
        "usage_metadata": getattr(message, "usage_metadata", None),
        "response_metadata": {
            **(result.llm_output or {}),
            **getattr(message, "response_metadata", {}),
        },
    }
