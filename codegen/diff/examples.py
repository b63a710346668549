"""Searches for a document that one schema accepts and another refuses.

It starts from the smallest valid values and changes one member at a time, to the edges of the limits
that either schema sets there. Of the values that the other schema treats alike it keeps only a few.
"""

from collections import Counter
from collections.abc import Iterator, Sequence
from functools import cache
from itertools import islice
from typing import TypeAlias

from .. import validator
from ..demands.cases import Case, Cases, branch_of, schemas_of_item, schemas_of_key
from ..demands.facets import CHOICES, in_place_closure
from ..schema import Json, Kind, Schema
from . import scalars

_OtherSchemaNodes: TypeAlias = tuple[Schema, ...]
"""The other schema's nodes that may apply to a value."""

_MOST_FORMS = 64
_MOST_TRIES = 200_000
_KEPT_ALIKE = 3
_DEEPEST = 24
_MOST_MEMBERS = 2000


class Search:
    """One search serves a whole comparison, so that each node's validator is compiled once."""

    def __init__(self) -> None:
        self._cases = Cases()
        self._found: dict[object, list[Json]] = {}
        self._validator = cache(validator.compiled)
        self._tries_left, self._depth = _MOST_TRIES, 0

    def witness(self, accepting: Schema, refusing: Schema) -> list[Json]:
        """A list of one document, or an empty one, since null is a document too."""
        # What an earlier question found may have been cut short by its own limits.
        self._found.clear()
        self._tries_left = _MOST_TRIES
        accepts, other = self._validator(accepting).is_valid, self._validator(refusing).is_valid
        values = self._values(self._cases.of(accepting), (refusing,))
        return [value for value in values if accepts(value) and not other(value)][:1]

    def _values(self, case: Case, rivals: _OtherSchemaNodes = ()) -> list[Json]:
        """Valid values, the plainest first. Without rivals, just a few."""
        key = case.key, rivals
        if key not in self._found and self._depth < _DEEPEST:
            # What a recursive schema gets when it meets itself.
            self._found[key] = self._values(case) if rivals else []
            self._depth += 1
            self._found[key] = self._selection(case, in_place_closure([*rivals]))
            self._depth -= 1
        return self._found.get(key, [])

    def _selection(self, case: Case, rivals: list[Schema]) -> list[Json]:
        kept: dict[str, Json] = {}
        alike = Counter[tuple[bool, ...]]()
        for form in self._forms(case, rivals):
            for value in self._candidates(form, rivals):
                self._tries_left -= 1
                if self._tries_left < 0 or (not rivals and len(kept) == _KEPT_ALIKE):
                    return [*kept.values()]
                if repr(value) not in kept and self._cases.accepts(case, value):
                    verdicts = tuple(self._validator(rival).is_valid(value) for rival in rivals)
                    alike[verdicts] += 1
                    if alike[verdicts] <= _KEPT_ALIKE:
                        kept[repr(value)] = value
        return [*kept.values()]

    def _forms(self, case: Case, rivals: list[Schema]) -> Iterator[Case]:
        """The case with its own choices made, and then with each that the rivals react to."""
        triggers = [
            rival.child[word] for rival in rivals for word in ("if", "not") if word in rival.child
        ]
        triggers += [
            branch for rival in rivals for word in CHOICES for branch in rival.lists.get(word, ())
        ]
        triggers += [
            Schema(rival.location, limits={"required": [key]})
            for rival in rivals
            for key in rival.maps.get("dependentSchemas", ())
        ]
        for nodes in [[], *([trigger] for trigger in triggers)]:
            yield from islice(self._decided(self._cases.extended(case, nodes)), _MOST_FORMS)

    def _decided(self, case: Case) -> Iterator[Case]:
        self._tries_left -= 1
        if self._tries_left < 0 or self._cases.is_empty(case):
            return
        for facet in case.having(*CHOICES, "if"):
            if facet.keyword == "if":
                met = [facet.schema.child["if"], *branch_of(facet, is_met=True)]
                ways = [met, branch_of(facet, is_met=False)]
            else:
                ways = [[branch] for branch in facet.branches]
            for nodes in ways:
                yield from self._decided(self._cases.extended(case.without([facet]), nodes))
            return
        yield case

    def _candidates(self, case: Case, rivals: list[Schema]) -> Iterator[Json]:
        nodes = [*in_place_closure([facet.schema for facet in case.facets]), *rivals]
        if (listed := self._cases.listed(case)) is not None:
            yield from listed
            return
        if Kind.STRING in case.kinds:
            yield from scalars.strings(nodes)
        if Kind.NUMBER & case.kinds:
            yield from scalars.numbers(nodes)
        yield from (None, False, True, *scalars.listed(nodes))
        if Kind.OBJECT in case.kinds:
            yield from self._objects(self._cases.narrowed(case, Kind.OBJECT), nodes, rivals)
        if Kind.ARRAY in case.kinds:
            yield from self._arrays(self._cases.narrowed(case, Kind.ARRAY), nodes, rivals)

    def _objects(self, case: Case, nodes: list[Schema], rivals: list[Schema]) -> Iterator[Json]:
        keys = self._keys(case, nodes)
        shortest, _ = case.length_limits("Properties")
        smallest = self._completed(case, {}, keys, shortest)
        yield smallest
        for key in keys:
            inner = tuple(
                member
                for rival in rivals
                for member in schemas_of_key(rival, key)
                or rival.only("unevaluatedProperties").child.values()
            )
            for value in self._values(self._cases.member(case, key), inner):
                yield self._completed(case, smallest | {key: value}, keys, shortest)
        for count in [*scalars.counts(rivals, "maxProperties"), len(keys)]:
            more = [*keys, *(f"key{n}" for n in range(min(count, _MOST_MEMBERS)))]
            yield self._completed(case, smallest, more, count)

    def _keys(self, case: Case, nodes: list[Schema]) -> list[str]:
        keys = [key for node in nodes for key in node.maps.get("properties", ())]
        keys += [key for node in nodes for key in node.maps.get("dependentSchemas", ())]
        keys += [
            key for named in scalars.limits(nodes, "required", "dependentRequired") for key in named
        ]
        for node in nodes:
            for pattern in node.maps.get("patternProperties", ()):
                keys += scalars.matching(pattern)[:3]
        names = in_place_closure(
            [n.child["propertyNames"] for n in nodes if "propertyNames" in n.child]
        )
        if names:
            keys += [
                *(v for v in scalars.listed(names) if isinstance(v, str)),
                *scalars.strings(names),
            ]
        return list(dict.fromkeys([*keys, "other"]))

    def _completed(self, case: Case, start: Json, spare: Sequence[str], size: int) -> Json:
        """With the keys that the case then requires, and spare ones up to `size`."""
        document, wanted = dict(start), case.required_keys
        spare_keys = iter(spare)
        while True:
            for needs in case.values_of("dependentRequired"):
                wanted += [other for key in document for other in needs.get(key, ())]
            missing = [key for key in dict.fromkeys(wanted) if key not in document]
            if not missing and len(document) < size:
                missing = [*islice((key for key in spare_keys if key not in document), 1)]
            if not missing:
                return document
            for key in missing:
                if values := self._values(self._cases.member(case, key)):
                    document[key] = values[0]
                elif key in wanted:
                    return document  # invalid, and so dropped

    def _arrays(self, case: Case, nodes: list[Schema], rivals: list[Schema]) -> Iterator[Json]:
        shortest, _ = case.length_limits("Items")
        yield self._filled(case, shortest)
        positions = max((len(node.lists.get("prefixItems", ())) for node in nodes), default=0)
        for index in range(positions + 1):
            inner = [member for rival in rivals for member in schemas_of_item(rival, index)]
            inner += [
                m for r in rivals for m in r.only("contains", "unevaluatedItems").child.values()
            ]
            items = self._filled(case, max(shortest, index + 1))
            for value in self._values(self._cases.item(case, index), tuple(inner)):
                yield [*items[:index], value, *items[index + 1 :]]
                yield [*items[:index], value, value, *items[index + 1 :]]
        for count in scalars.counts(nodes, "minItems", "maxItems", "minContains", "maxContains"):
            yield self._filled(case, count)

    def _filled(self, case: Case, length: int) -> list[Json]:
        contained = [facet.schema.child["contains"] for facet in case.having("contains")]
        items = []
        for index in range(min(max(length, len(contained)), _MOST_MEMBERS)):
            values = self._values(self._cases.extended(self._cases.item(case, index), contained))
            values = values or self._values(self._cases.item(case, index)) or [None]
            items.append(values[index % len(values) if case.having("uniqueItems") else 0])
        return items
