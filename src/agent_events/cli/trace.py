"""Draws agent events as a tree, with each span's closing event folded into its opening one."""

import operator
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from datetime import datetime
from decimal import Decimal, localcontext
from functools import partial
from itertools import compress
from typing import Any, NamedTuple, cast

from rich.text import Text

from agent_events.billing.calls import (
    Listener,
    Notes,
    PricedCall,
    Query,
    event_in,
    has_counts,
    read_calls,
)
from agent_events.billing.chunks import Chunk
from agent_events.billing.rates import EXACT
from agent_events.cli.console import PlainConsole
from agent_events.cli.steps import Step, describe, shortened
from agent_events.cli.summary_formats import rounded
from agent_events.cli.text import counted
from agent_events.exact import Model
from agent_events.runtime.codec import dumps, loads
from agent_events.runtime.shapes import is_agent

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
    unpriced_calls: int = 0
    priced_calls: int = 0
    cost: Decimal = Decimal()

    def plus(self, other: "Usage") -> "Usage":
        with localcontext(EXACT):
            return Usage(*map(operator.add, self, other))

    def __str__(self) -> str:
        known = f"{self.input_tokens:,} in, {self.output_tokens:,} out" if any(self[:2]) else ""
        cost = f"{rounded(self.cost)} USD" if self.priced_calls else ""
        unpriced = f"{counted(self.unpriced_calls, 'call')} unpriced" if self.unpriced_calls else ""
        unknown = f"{counted(self.unknown_calls, 'call')} unknown" if self.unknown_calls else ""
        return ", ".join(filter(None, [known, cost, unpriced, unknown]))


class _Call(NamedTuple):
    id: str
    parent_id: str | None
    usage: Usage


def _calls_of(calls: Iterable[PricedCall], *, has_cost: bool) -> list[_Call]:
    rows = []
    for event, cost in calls:
        is_unknown = not has_counts(event)
        is_unpriced = has_cost and cost is None and not is_unknown
        tokens = event.input_tokens or 0, event.output_tokens or 0
        usage = Usage(*tokens, is_unknown, is_unpriced, cost is not None, cost or Decimal())
        rows.append(_Call(event.model_call_id, event.parent_run_id, usage))
    return rows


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
    def __init__(
        self, chunks: Iterable[Chunk], listener: Listener, *, session: str | None, query: Query
    ) -> None:
        """`query` says how the calls are priced, if they are."""
        self.notes = Notes()
        self._nodes: list[Node] = []
        self._by_id: dict[str, Node] = {}
        self._load = partial(loads, query.selection.sdk)
        rows_of = partial(_calls_of, has_cost=query.has_cost)
        fields = ("model_call_id", "parent_run_id")
        batches = read_calls(
            self._with_steps(chunks, session), query, fields, rows_of, listener, self.notes
        )
        calls = [call for rows, are_first in batches for call in compress(rows, are_first)]
        self._nodes.sort(key=lambda node: node.timestamp)
        self.roots = self._link()
        self._add_up(calls)

    def _with_steps(self, chunks: Iterable[Chunk], session: str | None) -> Iterator[Chunk]:
        """Pass the chunks on, loaded, and keep their agent events."""
        seen = set()
        for chunk in chunks:
            records: list[Any] = [
                (record[0], event_in(record, self._load)) for record in chunk.records
            ]
            for _, event in records:
                if not is_agent(event) or session not in (None, event.session_id):
                    continue
                if (identity := (event.event_id, hash(dumps(cast("Model", event))))) in seen:
                    self.notes.repeats += 1
                    continue
                seen.add(identity)
                node = Node(
                    describe(event), event.timestamp, event.parent_event_id, event.session_id
                )
                self._nodes.append(node)
                if self._by_id.setdefault(event.event_id, node) is not node:
                    node.remark = "another event has this id"
            yield chunk._replace(records=records)

    def _add_up(self, calls: Iterable[_Call]) -> None:
        for call in calls:
            if node := self._by_id.get(call.id) or self._by_id.get(call.parent_id or ""):
                node.usage = node.usage.plus(call.usage)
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
