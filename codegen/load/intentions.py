"""Rewrites what an API's author means by `discriminator`, `readOnly` and `writeOnly`.

JSON Schema takes them for annotations. Here they become plain constraints on the graph, so that
the later stages need not know them.
"""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from ..demands.facets import CHOICES, conjuncts, in_place_closure
from ..schema import Kind, Schema
from ..walk import closure


class Discriminator(NamedTuple):
    key: str
    mapping: dict[str, Schema]


@dataclass
class Intentions:
    """What the graph has noted while it was filled."""

    discriminators: dict[Schema, Discriminator] = field(default_factory=dict)
    own_tags: dict[Schema, str] = field(default_factory=dict)
    """From `x-discriminator-value`."""
    one_way: set[Schema] = field(default_factory=set)
    """The schemas that are `readOnly` or `writeOnly`."""
    without_null: dict[Schema, Schema] = field(default_factory=dict)
    """For a node that `nullable` has made a union, the member that holds its keywords."""

    def body(self, node: Schema) -> Schema:
        return self.without_null.get(node, node)


def make_one_way_keys_optional(nodes: Iterable[Schema], intentions: Intentions) -> None:
    """Such a key is required in only one direction, and one class must read both."""
    for node in nodes if intentions.one_way else ():
        parts = [part for part in _inline_parts(node) if part.limits.get("required")]
        one_way = {
            key
            for part in (conjuncts(node) if parts else ())
            for key, member in part.maps.get("properties", {}).items()
            if not intentions.one_way.isdisjoint(conjuncts(member))
        }
        for part in parts if one_way else ():
            part.limits["required"] = [key for key in part.limits["required"] if key not in one_way]


class Discriminators:
    """A branch of a union, or a descendant of a parent, gets a constraint on its tag."""

    def __init__(self, nodes: list[Schema], intentions: Intentions) -> None:
        self._nodes, self._intentions, self._body = nodes, intentions, intentions.body
        self._heirs = defaultdict[Schema, list[tuple[Schema, Schema]]](list)
        """For each schema, those that extend it, each with its node that holds the reference."""
        for node in nodes:
            references = [p for p in _inline_parts(self._body(node)) if "$ref" in p.child]
            if references and self._extends(node):
                for reference in references:
                    self._heirs[self._target(reference.child["$ref"])].append((node, reference))
        self._tags = defaultdict[Schema, dict[str, list[str]]](dict)

    def apply(self) -> None:
        found = self._intentions.discriminators
        unions = {node: each for node, each in found.items() if self._branches(node)}
        for union in unions:
            self._keep_choice_from_its_branches(union)
        in_unions = [
            (branch, each.key, self._plan(branch, each, self._branches(union)))
            for union, each in unions.items()
            for branch in self._leaves(union, each)
        ]
        families = {
            node: (each.key, members)
            for node, each in found.items()
            if node not in unions and (members := self._descendants(node, each))
        }
        for parent, (_, members) in families.items():
            for member in members:
                self._plan(member, found[parent], members)
        for branch, key, tags in in_unions:
            target = self._target(branch)
            if tags and branch is not target and set(tags) != set(self._tags[target][key]):
                _add(branch, _tag(key, tags, branch))  # another union gives it other tags
        uses = self._uses_of_families(families)
        for node, tags_by_key in self._tags.items():
            self._give_tags(node, tags_by_key)
        for reference, union in uses.items():
            reference.child["$ref"] = union

    def _extends(self, node: Schema) -> bool:
        """Whether it is a child of what it refers to, and not a mere use of that."""
        parts = _inline_parts(body := self._body(node))
        is_named_child = bool(node.name) and "allOf" in body.lists
        return is_named_child or any("properties" in part.maps for part in parts)

    def _target(self, node: Schema) -> Schema:
        """The schema behind any references that only pass it on."""
        for each in conjuncts(node):
            if each.keywords not in (["$ref"], ["allOf"]) or self._extends(each):
                return each
            if len(each.lists.get("allOf", ())) > 1:
                return each
        return node

    def _branches(self, node: Schema) -> list[Schema]:
        return [branch for word in CHOICES for branch in self._body(node).lists.get(word, ())]

    def _leaves(self, union: Schema, discriminator: Discriminator) -> list[Schema]:
        """The branches, and in place of one that is a union without tags of its own, its branches."""
        mapped = {self._target(each) for each in discriminator.mapping.values()}

        def within(branch: Schema) -> list[Schema]:
            target = self._target(branch)
            own = self._intentions.discriminators.get(target)
            is_settled = target in mapped or (own and own.key == discriminator.key)
            return [] if is_settled else self._branches(target)

        def is_leaf(branch: Schema) -> bool:
            target = self._target(branch)
            is_plain = not self._branches(target) and target not in self._intentions.discriminators
            return Kind.OBJECT in target.kinds and (is_plain or target in mapped)

        return [*filter(is_leaf, closure(self._branches(union), within))]

    def _descendants(
        self, parent: Schema, discriminator: Discriminator | None = None
    ) -> list[Schema]:
        def children(node: Schema) -> list[Schema]:
            return [heir for heir, _ in self._heirs[node] if heir.name]

        mapped = map(self._target, discriminator.mapping.values()) if discriminator else ()
        return closure([parent, *mapped], children)[1:]

    def _plan(
        self, branch: Schema, discriminator: Discriminator, rivals: list[Schema]
    ) -> list[str]:
        """Its tags are those that it lists itself, or else those of `mapping`, or else its name."""
        node, (key, mapping) = self._target(branch), discriminator
        tags = [tag for tag, target in mapping.items() if self._target(target) is node]
        if not tags and (name := self._intentions.own_tags.get(node, node.name)):
            tags = [name]
        if listed := self._listed(node, key):
            # A list that several branches inherit does not tell them apart.
            others = (each for rival in rivals if (each := self._target(rival)) is not node)
            tags = [tag for tag in tags if tag in listed] if len(listed) > 1 else []
            if tags and not any(set(tags) & set(self._listed(other, key)) for other in others):
                tags = []
        if tags:
            self._tags[node][key] = list(dict.fromkeys([*self._tags[node].get(key, ()), *tags]))
        return tags

    def _listed(self, node: Schema, key: str) -> list[str]:
        declared = (part.maps.get("properties", {}) for part in conjuncts(self._body(node)))
        members = [properties[key] for properties in declared if key in properties]
        if listings := [values for part in conjuncts(*members) if (values := _strings(part))]:
            return min(listings, key=len)
        return [value for part in in_place_closure(members) for value in _strings(part)]

    def _keep_choice_from_its_branches(self, union: Schema) -> None:
        """A branch that extends its union would otherwise have to be one of its own branches."""
        body, family = self._body(union), set(map(self._target, self._branches(union)))
        references = [
            reference
            for heir, reference in self._heirs[union]
            if heir in family or not family.isdisjoint(self._descendants(heir))
        ]
        if references:
            choices = {word: body.lists.pop(word) for word in CHOICES if word in body.lists}
            shared = _split_off(body)
            shared.name = union.name and f"{union.name}Base"
            body.lists |= choices
            for reference in references:
                reference.child["$ref"] = shared

    def _give_tags(self, node: Schema, tags_by_key: dict[str, list[str]]) -> None:
        """A child has a tag of its own, so it must not inherit this one."""
        body = self._body(node)
        if references := [reference for heir, reference in self._heirs[node] if heir.name]:
            untagged = _split_off(body)
            for reference in references:
                reference.child["$ref"] = untagged
        for key, tags in tags_by_key.items():
            _add(body, _tag(key, tags, node))

    def _uses_of_families(
        self, families: dict[Schema, tuple[str, list[Schema]]]
    ) -> dict[Schema, Schema]:
        """Where a parent is used, any of its descendants may stand. Each use, with its union."""
        unions: dict[Schema, Schema] = {}
        for parent, (key, members) in families.items():
            for member in members:
                if descendants := self._descendants(member):
                    unions[member] = _any_of(member, [member, *descendants])
            tags = {
                t: None for m in members for t in self._tags[m].get(key) or self._listed(m, key)
            }
            excluded = Schema(parent.location, child={"not": Schema(parent.location)})
            excluded.child["not"].limits["enum"] = list(tags)
            other = Schema(parent.location, name=f"Other{parent.name}")
            other.lists["allOf"] = [
                parent,
                Schema(parent.location, maps={"properties": {key: excluded}}),
            ]
            unions[parent] = _any_of(parent, [_any_of(parent, members, is_named=False), other])
        inherits = {reference for heirs in self._heirs.values() for _, reference in heirs}
        # In a union the branches name each class themselves.
        branches = {b for node in self._intentions.discriminators for b in self._branches(node)}
        return {
            node: unions[target]
            for node in self._nodes
            if (target := node.child.get("$ref")) in unions
            and node not in inherits
            and not (node in branches and target not in families)
            and not node.name
        }


def _inline_parts(node: Schema) -> list[Schema]:
    """The node and the members of its `allOf`, without what they refer to."""
    return closure([node], lambda each: each.lists.get("allOf", ()))


def _strings(node: Schema) -> list[str]:
    values = [node.limits["const"]] if "const" in node.limits else node.limits.get("enum", ())
    return [value for value in values if isinstance(value, str)]


def _tag(key: str, tags: list[str], near: Schema) -> Schema:
    return Schema(
        near.location, maps={"properties": {key: Schema(near.location, limits={"enum": tags})}}
    )


def _add(node: Schema, part: Schema) -> None:
    node.lists["allOf"] = [*node.lists.get("allOf", ()), part]


def _split_off(node: Schema) -> Schema:
    """Move a node's keywords to a new one, which it then includes."""
    inner = replace(node, name="", defaults=(), renamed_from=None)
    node.limits, node.child, node.maps, node.lists = {}, {}, {}, {"allOf": [inner]}
    return inner


def _any_of(parent: Schema, members: list[Schema], *, is_named: bool = True) -> Schema:
    branches = [Schema(each.location, child={"$ref": each}) for each in members]
    name = f"Any{parent.name}" if is_named and parent.name else ""
    return Schema(parent.location, lists={"anyOf": branches}, name=name)
