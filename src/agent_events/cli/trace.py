"""Draws agent events as a tree, with each span's closing event folded into its opening one."""

import operator
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from datetime import datetime
from typing import NamedTuple

from rich.text import Text

from agent_events.cli.console import PlainConsole
from agent_events.cli.steps import Step, describe, shortened
from agent_events.cli.text import counted
from agent_events.codec import dumps
from agent_events.models.events import AnyAgentEvent, AnyUsageEvent, Event

_CLOSED_BY = {
    "TASK_STARTED": ("TASK_COMPLETED",),
    "TOOL_STARTED": ("TOOL_COMPLETED", "TOOL_ERROR"),
    "LLM_REQUEST": ("LLM_RESPONSE",),
}
_MOST_INDENTS = 30


class Usage(NamedTuple):
    input_tokens: int = 0
    output_tokens: int = 0
    unknown_calls: int = 0

    def plus(self, other: "Usage") -> "Usage":
        return Usage(*map(operator.add, self, other))

    def __str__(self) -> str:
        known = f"{self.input_tokens:,} in, {self.output_tokens:,} out" if any(self[:2]) else ""
        unknown = f"{counted(self.unknown_calls, 'call')} unknown" if self.unknown_calls else ""
        return ", ".join(filter(None, [known, unknown]))


@dataclass(eq=False, slots=True)
class Node:
    step: Step
    timestamp: datetime
    parent_id: str | None
    session_id: str | None
    usage: Usage = field(default_factory=Usage)
    """Of the calls at and beneath it."""
    closing: Step | None = None
    remark: str = ""
    children: list["Node"] = field(default_factory=list)


class Trace:
    def __init__(self, events: Iterable[Event], *, session: str | None = None) -> None:
        self.repeats = 0
        self._nodes: list[Node] = []
        self._by_id: dict[str, Node] = {}
        seen = set()
        calls: dict[str, tuple[str, str | None, Usage]] = {}
        for event in events:
            if isinstance(event, AnyUsageEvent):
                is_unknown = event.usage_status == "unknown"
                usage = Usage(event.input_tokens or 0, event.output_tokens or 0, is_unknown)
                calls.setdefault(event.event_id, (event.model_call_id, event.parent_run_id, usage))
            if not isinstance(event, AnyAgentEvent) or session not in (None, event.session_id):
                continue
            if (identity := (event.event_id, hash(dumps(event)))) in seen:
                self.repeats += 1
                continue
            seen.add(identity)
            self._nodes.append(
                Node(describe(event), event.timestamp, event.parent_event_id, event.session_id)
            )
            if self._by_id.setdefault(event.event_id, self._nodes[-1]) is not self._nodes[-1]:
                self._nodes[-1].remark = "another event has this id"
        self._nodes.sort(key=lambda node: node.timestamp)
        self.roots = self._link()
        self._add_up(calls.values())

    def _add_up(self, calls: Iterable[tuple[str, str | None, Usage]]) -> None:
        for call_id, parent_id, usage in calls:
            if node := self._by_id.get(call_id) or self._by_id.get(parent_id or ""):
                node.usage = node.usage.plus(usage)
        for _, node in reversed([*_walk(self.roots, "", "", "")]):  # children before parents
            for child in node.children:
                node.usage = node.usage.plus(child.usage)

    def _link(self) -> list[Node]:
        parents = {
            node: self._by_id.get(node.parent_id)
            for node in self._nodes
            if node.parent_id is not None
        }
        for node, parent in parents.items():
            if parent is None:
                node.remark = f"orphan: no event {node.parent_id}"
        _cut_cycles(parents)

        folded: dict[Node, Node] = {}
        for node, parent in parents.items():
            if (
                parent
                and not parent.closing
                and node.step.event_type in _CLOSED_BY.get(parent.step.event_type, ())
            ):
                parent.closing, folded[node] = node.step, parent
        roots: list[Node] = []
        for node in self._nodes:
            if node not in folded:
                parent = parents.get(node)
                (folded.get(parent, parent).children if parent else roots).append(node)
        return roots


def _cut_cycles(parents: dict[Node, Node | None]) -> None:
    reached_from: dict[Node, Node] = {}
    for start in parents:
        node: Node | None = start
        while node and node not in reached_from:
            reached_from[node] = start
            node = parents.get(node)
            if node and reached_from.get(node) is start:
                parents[node], node.remark = None, "parent cycle"


def draw(trace: Trace) -> None:
    console = PlainConsole()
    guides = ("|- ", "`- ", "|  ") if console.options.ascii_only else ("├─ ", "└─ ", "│  ")
    for indent, node in _walk(trace.roots, *guides):
        line = Text.assemble((indent, "dim"), node.step.label(node.closing, with_agent=not indent))
        if node.step.event_type == "TASK_STARTED" and any(node.usage):
            line.append(f"  total {node.usage}", "green")
        if not indent:
            session = f"  session {shortened(node.session_id)}" if node.session_id else ""
            line.append(f"  {node.timestamp.isoformat(' ', 'seconds')}{session}", "dim")
        if node.step.event_type in _CLOSED_BY and not node.closing:
            line.append("  (no closing event)", "yellow")
        if node.remark:
            line.append(f"  ({shortened(node.remark)})", "yellow")
        if console.is_terminal:
            console.print(line, soft_wrap=True)
        else:
            print(line.plain)
    if not trace.roots:
        print("no agent events")


def _walk(
    roots: list[Node], branch: str, last_branch: str, trunk: str
) -> Iterator[tuple[str, Node]]:
    """Depth first, without recursion: a log may chain each event to the one before."""
    stack: list[tuple[Node, tuple[str, ...], str]] = [(root, (), "") for root in reversed(roots)]
    while stack:
        node, above, own = stack.pop()
        yield "".join(above) + own, node
        if own and len(above) < _MOST_INDENTS:
            above = (*above, trunk if own == branch else "   ")
        for index, child in enumerate(reversed(node.children)):
            stack.append((child, above, branch if index else last_branch))
