"""Draws agent events as a tree, with each span's closing event folded into its opening one."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from datetime import datetime

from rich.text import Text

from agent_events.cli.steps import Step, describe, shortened
from agent_events.cli.text import PlainConsole
from agent_events.codec import dumps
from agent_events.models.events import AnyAgentEvent

_CLOSED_BY = {
    "TASK_STARTED": ("TASK_COMPLETED",),
    "TOOL_STARTED": ("TOOL_COMPLETED", "TOOL_ERROR"),
    "LLM_REQUEST": ("LLM_RESPONSE",),
}
_MOST_INDENTS = 30


@dataclass(eq=False, slots=True)
class Node:
    step: Step
    timestamp: datetime
    parent_id: str | None
    closing: Step | None = None
    remark: str = ""
    children: list["Node"] = field(default_factory=list)


class Trace:
    def __init__(self, events: Iterable[AnyAgentEvent]) -> None:
        self.repeats = 0
        self._nodes: list[Node] = []
        self._by_id: dict[str, Node] = {}
        seen = set()
        for event in events:
            if (identity := (event.event_id, hash(dumps(event)))) in seen:
                self.repeats += 1
                continue
            seen.add(identity)
            self._nodes.append(Node(describe(event), event.timestamp, event.parent_event_id))
            if self._by_id.setdefault(event.event_id, self._nodes[-1]) is not self._nodes[-1]:
                self._nodes[-1].remark = "another event has this id"
        self._nodes.sort(key=lambda node: node.timestamp)
        self.roots = self._link()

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
