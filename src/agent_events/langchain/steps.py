"""Follows the tree of LangChain's runs, and records its agents, tools and model calls as spans."""

from collections import OrderedDict
from collections.abc import Mapping
from dataclasses import dataclass
from uuid import UUID

from langchain_core.runnables.config import var_child_runnable_config

from agent_events.runtime.recording.adapters import OpenCall
from agent_events.runtime.recording.agent import AgentSteps
from agent_events.runtime.recording.context import (
    context_fields,
    open_spans,
    push_span,
    surroundings,
    usage_contexts,
)
from agent_events.runtime.recording.flushing import AbandonedError
from agent_events.runtime.recording.spans import Span, ToolSpan
from agent_events.runtime.recording.stack import Layer


class ToolError(Exception):
    """A tool's failure that came back as a message."""


@dataclass
class _Run:
    parent_id: UUID | None
    span: Span | None
    nearest_span: Span | None
    metadata: dict[str, tuple[object, object]]
    """Each field's value, and what `usage_context` said where that value was first given."""
    is_in_tool: bool = False
    is_subagent: bool = False
    """Whether it is, or is inside, a graph node that has a tool run above it."""
    nesting: Layer[str] | None = None
    """For a graph node, what makes the nearest span the parent of the node's own calls and spans."""


class Steps:
    """Each change to `_runs` is one atomic call, so threads need no lock here."""

    def __init__(self, agent: AgentSteps | None, most_open: int) -> None:
        self._agent, self._most_open = agent, most_open
        self._runs: OrderedDict[UUID, _Run] = OrderedDict()

    def start_chain(
        self,
        run_id: UUID,
        parent_id: UUID | None,
        name: str,
        fields: Mapping[str, object],
        *,
        is_agent: bool,
    ) -> None:
        span = None
        if self._agent and (is_agent or parent_id not in self._runs):
            span = self._agent.agent(name, self._nearest_span(parent_id))
            # A batch starts several roots in one context, and a stream stays open in its reader's.
            span.begin(is_ambient=False)
        self._start(run_id, parent_id, span, fields)

    def nest_within(self, node_id: UUID) -> None:
        """A graph node starts in the context that runs its code, and in no reader's."""
        if node := self._runs.get(node_id):
            node.is_subagent = node.is_in_tool
            if span := self._nearest_span(node_id):
                node.nesting = push_span(span.event_id)

    def is_subagent(self, run_id: UUID | None) -> bool:
        run = self._runs.get(run_id) if run_id else None
        return bool(run and run.is_subagent)

    def start_tool(
        self,
        run_id: UUID,
        parent_id: UUID | None,
        name: str,
        fields: Mapping[str, object],
        *,
        arguments: object,
    ) -> None:
        parent = self._nearest_span(parent_id)
        span = self._agent.tool(name, arguments=arguments, parent=parent) if self._agent else None
        self._start(run_id, parent_id, span and span.begin(), fields).is_in_tool = True

    def draw_model_call(self, parent_id: UUID | None, call: OpenCall) -> None:
        if self._agent:
            call.draw(self._nearest_span(parent_id))

    def end(self, run_id: UUID, error: BaseException | None = None, result: object = None) -> None:
        run = self._runs.pop(run_id, None)
        if run and run.nesting:
            run.nesting.leave(error)
        if run and run.span:
            if isinstance(run.span, ToolSpan) and error is None:
                run.span.set_result(result)
            run.span.end(error)

    def abandon_all(self) -> None:
        for run_id in reversed([*self._runs]):
            self.end(run_id, AbandonedError("the run was still open"))

    def within(self, run_id: UUID) -> list[UUID]:
        """The run and the open ones beneath it, the outermost first."""
        found = {run_id: None}
        for other, run in [*self._runs.items()]:
            if run.parent_id in found:
                found[other] = None
        return [*found]

    def nearest(self, parent_id: UUID | None, fields: Mapping[str, object]) -> dict[str, object]:
        """Metadata is inherited, so leave out what a `usage_context` has set since it was given."""
        if parent_id not in self._runs:  # this handler was given to the model alone
            return {n: value for n, value in fields.items() if not _is_overridden(n, value)}
        context = context_fields()
        given = self._given(parent_id, fields, context)
        return {
            name: value for name, (value, then) in given.items() if context.get(name, then) == then
        }

    def _given(
        self, parent_id: UUID | None, fields: Mapping[str, object], context: Mapping[str, object]
    ) -> dict[str, tuple[object, object]]:
        parent = self._runs.get(parent_id) if parent_id else None
        inherited = parent.metadata if parent else {}
        return {
            name: inherited[name]
            if inherited.get(name, [None])[0] == value
            else (value, context.get(name))
            for name, value in fields.items()
        }

    def _nearest_span(self, run_id: UUID | None) -> Span | None:
        """A span that the program opened inside a tool is nearer than the tool."""
        run = self._runs.get(run_id) if run_id else None
        span = run.nearest_span if run else None
        return None if span and span.event_id in open_spans.values() else span

    def _start(
        self, run_id: UUID, parent_id: UUID | None, span: Span | None, fields: Mapping[str, object]
    ) -> _Run:
        parent = self._runs.get(parent_id) if parent_id else None
        nearest = span or (parent.nearest_span if parent else None)
        run = _Run(parent_id, span, nearest, self._given(parent_id, fields, context_fields()))
        if parent:
            run.is_in_tool, run.is_subagent = parent.is_in_tool, parent.is_subagent
        self._runs[run_id] = run
        if len(self._runs) > self._most_open:
            self.end([*self._runs][0], AbandonedError("too many runs were open"))  # noqa: RUF015
        return run


def _inherited_metadata() -> object:
    """What a run that starts here would inherit from those around it."""
    return (var_child_runnable_config.get() or {}).get("metadata")


surroundings.append(_inherited_metadata)


def _is_overridden(name: str, value: object) -> bool:
    """Whether a `usage_context` sets this field, and began where the value was inherited already."""
    for fields in usage_contexts.values():
        inherited = fields.began_in.get(_inherited_metadata)
        if (
            name in fields
            and isinstance(inherited, Mapping)
            and str(inherited.get(name)) == str(value)
        ):
            return True
    return False
