"""Records the runs of pydantic-ai's agents. Needs the extra `pydantic-ai`."""

from collections.abc import AsyncGenerator, Awaitable, Iterator
from contextlib import asynccontextmanager, contextmanager, nullcontext
from contextvars import ContextVar
from copy import copy
from typing import Any, NamedTuple

from agent_events.runtime.extras import needs_extra

with needs_extra("pydantic-ai"):
    from pydantic_ai import (
        AgentRunResult,
        ModelMessage,
        ModelResponse,
        ModelSettings,
        RunContext,
        ToolCallPart,
    )
    from pydantic_ai.capabilities import AbstractCapability
    from pydantic_ai.models import Model, ModelRequestParameters, StreamedResponse
    from pydantic_ai.models.fallback import FallbackModel
    from pydantic_ai.models.wrapper import WrapperModel

from agent_events.runtime.providers.pydantic_ai import PydanticAiReader
from agent_events.runtime.recording.adapters import OpenCall, UsageAdapter
from agent_events.runtime.recording.agent import BaseAgentRecorder
from agent_events.runtime.recording.usage import BaseUsageRecorder
from agent_events.runtime.recording.wrapping import Function, require, wrap

__all__ = ["UsageCapability"]


class _Run(NamedTuple):
    id: object
    capabilities: "tuple[UsageCapability, ...]"


_run: ContextVar[_Run | None] = ContextVar("agent_events.pydantic_ai_run", default=None)
"""The innermost run that is recorded."""


class UsageCapability(AbstractCapability[Any]):
    """Emits one usage event for each model request. With `agent`, it records the steps too."""

    def __init__(
        self, recorder: BaseUsageRecorder, *, agent: BaseAgentRecorder | None = None
    ) -> None:
        self._adapter = UsageAdapter(recorder, steps=agent)
        self._steps = self._adapter.steps
        require(Model, "compact_messages")

    def get_wrapper_model(self, model: Model) -> Model:
        """Each model of a fallback is a call of its own, to a vendor of its own."""
        if isinstance(model, FallbackModel):
            model = copy(model)
            model.models = [self.get_wrapper_model(each) for each in model.models]
        elif isinstance(model, WrapperModel) and isinstance(model.wrapped, FallbackModel):
            model = copy(model)
            model.wrapped = self.get_wrapper_model(model.wrapped)
        else:
            return _RecordedModel(model, self)
        return model

    async def wrap_run(self, ctx: RunContext[Any], *, handler: Any) -> AgentRunResult[Any]:
        name = ctx.agent and ctx.agent.name
        span = self._steps.agent(name or "agent") if self._steps else nullcontext()
        _wrap_compaction(Model.__subclasses__())
        around = _run.get()
        others = around.capabilities if around and around.id == ctx.run_id else ()
        with span, _running(_Run(ctx.run_id, (*others, self))):
            result: AgentRunResult[Any] = await handler()
            return result

    async def wrap_tool_execute(
        self, ctx: RunContext[Any], *, call: ToolCallPart, tool_def: object, args: Any, handler: Any
    ) -> object:
        if self._steps is None:
            return await handler(args)
        with self._steps.tool(call.tool_name, arguments=args, tool_id=call.tool_call_id) as tool:
            tool.set_result(result := await handler(args))
            return result

    def _start(
        self, model: Model, settings: ModelSettings | None, parameters: ModelRequestParameters
    ) -> OpenCall:
        call = OpenCall(
            self._adapter, vendor=model.system, model=model.model_name, url=model.base_url
        )
        advisors = (tool for tool in parameters.native_tools if tool.kind == "advisor")
        call.reading.read_with(PydanticAiReader(getattr(next(advisors, None), "model", None)))
        if model.system == "bedrock":  # pydantic-ai drops the tier from its answers
            asked: dict[str, Any] = {**(model.settings or {}), **(settings or {})}
            own_tier = (asked.get("bedrock_service_tier") or {}).get("type")
            call.reading.tier = own_tier or asked.get("service_tier")
        call.draw()
        call.await_request()
        return call


class _RecordedModel(WrapperModel):
    def __init__(self, wrapped: Model, capability: UsageCapability) -> None:
        super().__init__(wrapped)
        self._capability = capability

    async def request(
        self,
        messages: list[ModelMessage],
        model_settings: ModelSettings | None,
        model_request_parameters: ModelRequestParameters,
    ) -> ModelResponse:
        call = self._capability._start(self.wrapped, model_settings, model_request_parameters)
        answer = super().request(messages, model_settings, model_request_parameters)
        return await _recorded([call], answer)

    @asynccontextmanager
    async def request_stream(
        self,
        messages: list[ModelMessage],
        model_settings: ModelSettings | None,
        model_request_parameters: ModelRequestParameters,
        run_context: RunContext[Any] | None = None,
    ) -> AsyncGenerator[StreamedResponse]:
        call = self._capability._start(self.wrapped, model_settings, model_request_parameters)
        stream, failure = None, None
        try:
            async with super().request_stream(
                messages, model_settings, model_request_parameters, run_context
            ) as stream:
                call.stop_awaiting_request()
                yield stream
        except BaseException as error:
            failure = error
            raise
        finally:
            _end(call, stream.get() if stream else None, failure)


def _wrap_compaction(model_classes: list[type[Model]]) -> None:
    """A compaction is sent before a capability may wrap the model, so its class is wrapped."""
    for model_class in model_classes:
        if not issubclass(model_class, WrapperModel):
            if "compact_messages" in vars(model_class):
                wrap(model_class, "compact_messages", _recording_compaction)
            _wrap_compaction(model_class.__subclasses__())


def _recording_compaction(compact: Function) -> Function:
    async def wrapper(model: Model, request_context: Any, **keywords: object) -> ModelResponse:
        run, request = _run.get(), request_context
        calls = [
            each._start(model, request.model_settings, request.model_request_parameters)
            for each in (run.capabilities if run else ())
        ]
        with _running(None):  # a subclass's method may call its parent's
            return await _recorded(calls, compact(model, request, **keywords))

    return wrapper


@contextmanager
def _running(run: _Run | None) -> Iterator[None]:
    earlier = _run.get()
    _run.set(run)
    try:
        yield
    finally:
        _run.set(earlier)


async def _recorded(calls: list[OpenCall], answer: Awaitable[ModelResponse]) -> ModelResponse:
    response, failure = None, None
    try:
        response = await answer
        return response
    except BaseException as error:
        failure = error
        raise
    finally:
        for call in calls:
            _end(call, response, failure)


def _end(call: OpenCall, response: ModelResponse | None, error: BaseException | None) -> None:
    if response:
        call.reading.observe(response)
    # A background response is polled until it has counts, and a poll is no model call.
    is_poll = response and response.state == "suspended" and not response.usage.input_tokens
    call.end(error, is_billed=not is_poll)
