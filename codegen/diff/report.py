"""Compares two schemas: the work of `agent-events diff`."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Literal, TypeAlias

from ..drafts import Draft
from ..load import Loaded, load
from ..pipeline import TOO_DEEP_TO, within_the_stack
from ..refusal import RefusalError, Warnings
from ..schema import Json, Kind, Schema, within
from .changes import Change, changes
from .examples import Search
from .proofs import covers, unchanged

Rollout = Literal["any order", "readers first", "writers first", "new version"]
_Pair: TypeAlias = tuple[Schema | None, Schema | None]
_WORST_FIRST = ("breaks", "unsure", "safe")


@dataclass(frozen=True)
class Answer:
    verdict: Literal["safe", "breaks", "unsure"]
    witness: Json = None
    """If it breaks, a document that only the writer's schema accepts."""
    definition: str | None = None
    """The definition that this is about, or None for the root."""
    is_missing: bool = False
    """Whether the reader's schema lacks that definition altogether."""


@dataclass(frozen=True)
class Report:
    for_old_logs: list[Answer]
    """An answer for the root and for each definition that was compared, the worst first."""
    for_old_readers: list[Answer]
    changes: list[Change]

    @property
    def old_logs(self) -> Answer:
        return self.for_old_logs[0]

    @property
    def old_readers(self) -> Answer:
        return self.for_old_readers[0]

    @property
    def rollout(self) -> Rollout:
        """What is unsure is taken to break."""
        if self.old_logs.verdict == "safe":
            return "any order" if self.old_readers.verdict == "safe" else "readers first"
        return "writers first" if self.old_readers.verdict == "safe" else "new version"


def compare(
    old_source: str | Path,
    new_source: str | Path,
    warnings: Warnings,
    *,
    draft: Draft | None = None,
    lists_notes: bool = False,
    on_progress: Callable[[str, float], object] = lambda name, share_done: None,
) -> Report:
    """`lists_notes` also lists the changes to descriptions and examples."""
    with within_the_stack(old_source, TOO_DEEP_TO("load")):
        old = load(old_source, warnings, draft)
    with within_the_stack(new_source, TOO_DEEP_TO("compare")):
        new = load(new_source, warnings, draft)
        pairs = _pairs(old, new)
        if not pairs:
            hint = "neither file constrains anything, so there is nothing to compare"
            raise RefusalError(new.root.location, f"{hint}. Are these schemas?")
        same = unchanged((before, after) for before, after in pairs.values() if before and after)
        search, forward, backward = Search(), [], []
        for done, (name, (before, after)) in enumerate(pairs.items()):
            on_progress(name or "", done / len(pairs))
            if (before, after) in same:  # as most of an API's are, and the search is slow
                answers = Answer("safe"), Answer("safe")
            else:
                answers = _answer(before, after, search), _answer(after, before, search)
            forward.append(replace(answers[0], definition=name))
            backward.append(replace(answers[1], definition=name))
        unsafe = [
            node
            for pair, each in zip(pairs.values(), forward, strict=True)
            for node in pair
            if node and each.verdict != "safe"
        ]
        listed = changes(old, new, within(unsafe), lists_notes=lists_notes)
    return Report(_worst_first(forward), _worst_first(backward), listed)


def _pairs(old: Loaded, new: Loaded) -> dict[str | None, _Pair]:
    """A root decides what a log may hold. A file without one is compared by its definitions."""
    roots = [root for root in (old.root, new.root) if not root.is_anything]
    pairs: dict[str | None, _Pair] = {None: (old.root, new.root)} if roots else {}
    if old.has_only_definitions or new.has_only_definitions:
        for name in old.definitions | new.definitions:
            pairs[name] = old.definitions.get(name), new.definitions.get(name)
    return pairs


def _answer(writer: Schema | None, reader: Schema | None, search: Search) -> Answer:
    """`breaks` rests on an example and `safe` on a proof. An example outweighs a proof."""
    if writer is None:
        return Answer("safe")
    if reader is None:
        example = _answer(writer, Schema(writer.location, Kind.NONE), search)
        return Answer("breaks", example.witness, is_missing=True)
    for document in search.witness(writer, reader):
        return Answer("breaks", document)
    return Answer("safe" if covers(reader, writer) else "unsure")


def _worst_first(answers: list[Answer]) -> list[Answer]:
    return sorted(answers, key=lambda each: (_WORST_FIRST.index(each.verdict), each.is_missing))
