"""Spells rules: in line with a sentence each, or, if they are large, by reference."""

from itertools import chain, count

from ..definitions import Rule
from ..schema import Json, Schema
from ..words import snake_case
from . import source
from .messages import UnwordableError, meaning, split

_MOST_INLINED = 16
_LONGEST_SCHEMA = 500
_LONGEST_SENTENCE = 200


class Rules:
    def __init__(self) -> None:
        self.definitions: dict[str, Json] = {}
        """The `$defs` of the large ones."""
        self.is_any_written = False
        self._names: dict[Schema, str] = {}
        self._unwritten: list[Schema] = []

    def sources(self, rule: Rule, owner: str) -> list[str]:
        try:
            spelt = _in_sentences(rule)
        except UnwordableError:
            reference = self._refer(rule.schema, f"{snake_case(owner)}_rule")
            while self._unwritten:
                node = self._unwritten.pop(0)
                self.definitions[self._names[node]] = node.to_json(self._refer)
            call = source.call("Rule", f"{_requirement(rule)} {rule.when}".strip(), reference)
            spelt = [f"{call.removesuffix(')')}, definitions=DEFINITIONS)"]
        self.is_any_written |= bool(spelt)
        return spelt

    def _refer(self, node: Schema, default_name: str = "part") -> Json:
        if node not in self._names:
            name = snake_case(node.name).encode("ascii", "ignore").decode() or default_name
            candidates = chain([name], (f"{name}_{n}" for n in count(2)))
            self._names[node] = next(n for n in candidates if n not in self.definitions)
            self.definitions[self._names[node]] = None
            self._unwritten.append(node)
        return {"$ref": f"#/$defs/{self._names[node]}"}


def explanation(key: str, narrowing: Rule) -> str | None:
    """The message of a field that a variant narrows, if it can be short."""
    try:
        return _short(f"{key} must be {meaning(_inlined(narrowing.schema))} {narrowing.when}")
    except UnwordableError:
        return None


def _requirement(rule: Rule) -> str:
    is_choice = rule.schema.keywords == ["oneOf"]
    return "must match exactly one of its alternatives" if is_choice else "must fit its schema"


def _in_sentences(rule: Rule) -> list[str]:
    spelt = []
    for path, requirement, piece in split(_inlined(rule.schema)):
        if len(repr(piece)) > _LONGEST_SCHEMA:
            raise UnwordableError
        subject = {"subject": ".".join(path)} if path else {}
        sentence = _short(f"{requirement} {rule.when}".strip())
        spelt.append(source.call("Rule", sentence, piece or {"not": {}}, **subject))
    return spelt


def _inlined(schema: Schema) -> Json:
    references = count()

    def refer(target: Schema) -> Json:
        if next(references) == _MOST_INLINED:  # as any recursive rule will be
            raise UnwordableError
        return target.to_json(refer)

    return schema.to_json(refer)


def _short(sentence: str) -> str:
    if len(sentence) > _LONGEST_SENTENCE:
        raise UnwordableError
    return sentence
