"""Records the runs of pydantic-ai's agents. Needs the extra `pydantic-ai`."""

from collections.abc import AsyncGenerator
from contextlib import asynccontextmanager, nullcontext
from copy import copy
from typing import Any

try:
    from pydantic_ai import AgentRunResult, ModelResponse, RunContext, ToolCallPart
    from pydantic_ai.capabilities import AbstractCapability
    from pydantic_ai.models import Model, StreamedResponse
    from pydantic_ai.models.fallback import FallbackModel
    from pydantic_ai.models.wrapper import WrapperModel
except ImportError as error:
    message = "agent_events.pydantic_ai needs the extra `pydantic-ai`: agent-events[pydantic-ai]"
    raise ImportError(message) from error

from agent_events.providers.anthropic import HOUR_CACHE
from agent_events.providers.base import Fields, Reader, count, detail, fields, make_counts
from agent_events.recording.adapters import AgentRecorder, OpenCall, UsageAdapter, UsageRecorder

__all__ = ["UsageCapability"]

_MEDIA = ("audio", "image", "video")


class UsageCapability(AbstractCapability[Any]):
    """Emits one usage event for each model request. With `agent`, it records the steps too."""

    def __init__(self, recorder: UsageRecorder, *, agent: AgentRecorder | None = None) -> None:
        self._adapter, self._steps = UsageAdapter(recorder, steps=agent), agent
        self._adapter.check_fields()

    def get_wrapper_model(self, model: Model) -> Model:
        """Each model of a fallback is a call of its own, to a vendor of its own."""
        if isinstance(model, FallbackModel):
            model = copy(model)
            model.models = [self.get_wrapper_model(each) for each in model.models]
        elif isinstance(model, WrapperModel) and isinstance(model.wrapped, FallbackModel):
            model = copy(model)
            model.wrapped = self.get_wrapper_model(model.wrapped)
        else:
            return _RecordedModel(model, self._adapter, self._steps)
        return model

    async def wrap_run(self, ctx: RunContext[Any], *, handler: Any) -> AgentRunResult[Any]:
        name = ctx.agent and ctx.agent.name
        span = (
            self._steps.task(name or "agent", task_type="agent") if self._steps else nullcontext()
        )
        with span:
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


class _RecordedModel(WrapperModel):
    def __init__(self, wrapped: Model, adapter: UsageAdapter, steps: AgentRecorder | None) -> None:
        super().__init__(wrapped)
        self._adapter, self._steps = adapter, steps

    async def request(self, *arguments: Any, **keywords: Any) -> ModelResponse:
        call = self._start()
        try:
            response = await super().request(*arguments, **keywords)
        except BaseException as error:
            call.end(error)
            raise
        _end(call, response, None)
        return response

    @asynccontextmanager
    async def request_stream(
        self, *arguments: Any, **keywords: Any
    ) -> AsyncGenerator[StreamedResponse]:
        call, stream, failure = self._start(), None, None
        try:
            async with super().request_stream(*arguments, **keywords) as stream:
                call.stop_awaiting_request()
                yield stream
        except BaseException as error:
            failure = error
            raise
        finally:
            _end(call, stream.get() if stream else None, failure)

    def _start(self) -> OpenCall:
        model = self.wrapped
        call = OpenCall(
            self._adapter, vendor=model.system, model=model.model_name, url=model.base_url
        )
        call.draw(self._steps)
        call.await_request()
        return call


def _end(call: OpenCall, response: ModelResponse | None, error: BaseException | None) -> None:
    if response:
        call.reading.read_with(_ResponseReader())
        call.reading.observe(response)
    # A background response is polled until it has counts, and a poll is no model call.
    is_poll = response and response.state == "suspended" and not response.usage.input_tokens
    call.end(error, is_billed=not is_poll)


class _ResponseReader(Reader):
    @staticmethod
    def recognises(body: Fields) -> bool:
        return bool(body.get("kind") == "response")

    def read(self, body: Fields) -> None:
        usage, about = fields(body.get("usage")), fields(body.get("provider_details"))
        self.identify(body.get("model_name"), body.get("provider_response_id"))
        self.tier, self.speed = about.get("service_tier"), about.get("speed")
        self.is_unfinished = body.get("state") in ("incomplete", "interrupted")
        self.is_final = not self.is_unfinished

        def part(name: str) -> int | None:
            return detail(usage.get(f"{name}_tokens")) or None

        self.counts = make_counts(
            count(usage.get("input_tokens")),
            count(usage.get("output_tokens")),
            cache_read=part("cache_read"),
            cache_creation=part("cache_write"),
            input_audio=part("input_audio"),
            reasoning=part("output_reasoning"),
            other_inputs={HOUR_CACHE: part("cache_write_1h")}
            | {kind: part(f"input_{kind}") for kind in _MEDIA},
            other_outputs={kind: part(f"output_{kind}") for kind in _MEDIA},
            cached_media={kind: part(f"cache_{kind}_read") for kind in _MEDIA},
        )
