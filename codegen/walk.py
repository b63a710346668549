"""Walks a graph that may have cycles."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable
from typing import TypeVar

Node = TypeVar("Node", bound=Hashable)


def closure(starts: Iterable[Node], neighbours: Callable[[Node], Iterable[Node]]) -> list[Node]:
    """The starts and all that they lead to, each once, the nearest first."""
    found = list(dict.fromkeys(starts))
    seen = set(found)
    for node in found:  # grows
        new = [each for each in dict.fromkeys(neighbours(node)) if each not in seen]
        found += new
        seen.update(new)
    return found


def leading_to(
    nodes: list[Node], neighbours: Callable[[Node], Iterable[Node]], is_goal: Callable[[Node], bool]
) -> set[Node]:
    """Those of the nodes from which a goal can be reached."""
    sources = defaultdict[Node, list[Node]](list)
    for node in nodes:
        for neighbour in neighbours(node):
            sources[neighbour].append(node)
    return set(closure(filter(is_goal, nodes), lambda node: sources[node]))
