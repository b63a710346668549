"""Compares two schemas: the work of `agent-events diff`."""

from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from ..load import load
from ..pipeline import within_the_stack
from ..refusal import Warnings
from ..schema import Json, Schema
from .changes import Change, changes
from .examples import Search
from .proofs import covers

Rollout = Literal["any order", "readers first", "writers first", "new version"]


@dataclass(frozen=True)
class Answer:
    verdict: Literal["safe", "breaks", "unsure"]
    witness: Json = None
    """If it breaks, a document that only the writer's schema accepts."""


@dataclass(frozen=True)
class Report:
    old_logs: Answer
    old_readers: Answer
    changes: list[Change]

    @property
    def rollout(self) -> Rollout:
        """What is unsure is taken to break."""
        if self.old_logs.verdict == "safe":
            return "any order" if self.old_readers.verdict == "safe" else "readers first"
        return "writers first" if self.old_readers.verdict == "safe" else "new version"


def compare(old_file: Path, new_file: Path, warnings: Warnings) -> Report:
    with within_the_stack(old_file):
        old = load(old_file, warnings)
    with within_the_stack(new_file):
        new = load(new_file, warnings)
        return Report(answer(old.root, new.root), answer(new.root, old.root), changes(old, new))


def answer(writer: Schema, reader: Schema) -> Answer:
    """`breaks` rests on an example and `safe` on a proof. The example is looked for either way."""
    for document in Search().witness(writer, reader):
        return Answer("breaks", document)
    return Answer("safe" if covers(reader, writer) else "unsure")
