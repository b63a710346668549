"""Carries out plans. This is the only module of lowering that recurses, or changes the registry."""

from collections.abc import Collection
from dataclasses import replace

from ..config import Options
from ..definitions import (
    Alias,
    Array,
    Class,
    Definition,
    Field,
    Map,
    Plain,
    Rule,
    Text,
    Tuple,
    Type,
    Union,
)
from ..demands.cases import Case, Cases
from ..demands.facets import CHOICES
from ..refusal import Warnings
from ..schema import Kind, Schema
from ..words import item_name, pascal_case
from . import fields, inheritance, unions
from .aliases import has_detail
from .arrays import ListOf, TupleOf
from .joining import Joiner
from .objects import MapOf, Others, Shape
from .place import Place, Variant
from .plan import ByKind, Impossible, Leaf, Limits, Listed, Record, WithRules, plan
from .registry import Registry
from .scalars import checked
from .unions import Branches
from .variants import ByTag


class Builder:
    def __init__(
        self,
        root: Schema | None,
        options: Options,
        warnings: Warnings,
        held_as_text: Collection[Schema],
    ) -> None:
        self._root, self._options, self._warnings = root, options, warnings
        self._held_as_text = held_as_text
        self.cases, self._registry = Cases(), Registry()
        self._extended: dict[Class, list[Case]] = {}
        self._join = Joiner(self._named, self._tag_of).join

    def use(self, case: Case, place: Place) -> Type:
        """The type of a case, as it can stand inside another."""
        return self._named(self.lower(case, place, Variant()), place)

    def lower(self, case: Case, place: Place, variant: Variant) -> Type:
        source = self._definition_of(case)
        place, variant = self._place_of(case, place, source), Variant() if source else variant
        key = source or (case.key, variant.tag, variant.tag_values)
        if known := self._registry.known_type(key):
            return known

        self._registry.begin(key, alias := Alias(place.location, place.wanted_names))
        # A definition that only refers to another is an alias of that one.
        others = tuple(node for node in case.sources if not self._registry.is_under_way(node))
        if source and self._definition_of(referred := replace(case, sources=others)):
            type_ = self.lower(referred, place, variant)
        else:
            type_ = self._build(case, place, variant)

        if self._registry.finish(key) or (source and not _is_own_class(type_, place)):
            alias.type = type_
            if source:
                alias.authors_name, alias.description = place.authors_name, source.description
            self._registry.define(type_ := alias)
        if source or any(any(facet.schema.edges()) for facet in case.facets):
            self._registry.remember(key, type_)
        return type_

    def fields_of(self, case: Case, place: Place, variant: Variant) -> tuple[Field, ...]:
        found, required, shape = [], case.required_keys, self._shape(case, place)
        for key, member in shape.members().items():
            type_ = self.use(member, place.member(key))
            if type_ is Plain.ANY_VALUE and (branches := shape.conditional_schemas(key)):
                type_ = self._first_fit(branches, place.member(key))
            is_nullable = Kind.NULL in member.kinds and not self.cases.is_empty(member)
            description = fields.description_of(member, type_)
            narrowing = fields.narrowing_of(self.cases, key, member, variant, place.location)
            has_default = self._options.has_defaults and key not in required
            default = fields.default_of(self.cases, member, self._warnings) if has_default else None
            found.append(
                Field(key, type_, key in required, is_nullable, description, narrowing, default)
            )
        return tuple(found)

    def fill_classes(self) -> None:
        for model, case, place, variant in self._registry.unfilled_classes():
            model.fields, shape = self.fields_of(case, place, variant), self._shape(case, place)
            self._extended[model] = self._definitions_within(case)
            others = None if shape.is_closed else shape.others()
            model.others = self._other_values(others, place) if others else Plain.NOTHING
            common = variant.family.common.facets if variant.family else ()
            model.rules = tuple(
                Rule(facet.schema, "" if facet in common else variant.condition)
                for facet in (*(others.rules if others else ()), *shape.rules_of_class())
            )

    def finish(self) -> list[Definition]:
        """Every definition, once variants have been given their base classes."""
        for family, members in self._registry.families.items():
            if base := fields.move_shared_fields(family, members):
                self._registry.define(base)
        if not self._options.earlier_keys:  # a class follows only the renames of its own fields
            candidates = {
                model: [*filter(None, map(self._registry.class_of, cases))]
                for model, cases in self._extended.items()
            }
            inheritance.give_bases(candidates, self._registry.families.values())
        return self._registry.definitions

    def _definitions_within(self, case: Case) -> list[Case]:
        """The objects of the definitions that the case includes, and adds something to."""
        found = {}
        for node in (each for each in case.sources if each.name or each is self._root):
            own = self.cases.narrowed(self.cases.of(node), Kind.OBJECT)
            if own.declared_keys and set(own.facets) < set(case.facets):
                found[own.key] = own
                if not own.having(*CHOICES, "if"):  # nothing else may need a class for it
                    self.use(self.cases.of(node), Place(node.location, ("$defs", node.name), ""))
        return [*found.values()]

    def _first_fit(self, branches: list[Schema], place: Place) -> Type:
        """For a key that only conditions describe. The class's rule still decides what is valid."""
        members = [(self.use(self.cases.of(node), place), place) for node in branches]
        return self._named(self._join([*members, (Plain.ANY_VALUE, place)], place), place)

    def _build(self, case: Case, place: Place, variant: Variant) -> Type:
        limits = Limits(
            place.location,
            self._held_as_text,
            is_pinned=place.path in self._options.names,
            keeps_maps=self._options.is_released,
            is_variant=variant.tag is not None,
            tag=None if place.path else self._options.tag,
        )
        match plan(self.cases, case, limits):
            case Impossible():
                if case.sources and all(
                    node.kinds for node in case.sources
                ):  # else it says `false`
                    self._warnings.add(place.location, "no value can satisfy this schema")
                return Plain.NOTHING
            case Leaf(type_):
                return type_
            case Listed(literal):
                return self._join([(literal, replace(place, suffix="Value"))], place)
            case WithRules(rest, rules):
                return checked(self.lower(rest, place, variant), rules)
            case Record(description):
                default = f"The variant {variant.condition}." if variant.condition else ""
                return self._registry.declare_class(case, place, variant, description or default)
            case ByKind(members):
                places = [replace(place, suffix=unions.kind_name(kinds)) for kinds in members]
                pairs = zip(members.values(), places, strict=True)
                return self._join([(self.lower(m, own, variant), own) for m, own in pairs], place)
            case Branches() as branches:
                return self._branches(branches, place, variant)
            case ByTag() as by_tag:
                return self._by_tag(by_tag, place, variant)
            case MapOf() as map_of:
                return self._map(map_of, place)
            case ListOf(item, shortest, longest, rules):
                item_type = self.use(item, place.item()) if item else Plain.ANY_VALUE
                return checked(Array(item_type, shortest, longest), rules)
            case TupleOf(items, shortest, rest, rules):
                names = (f"{item_name(place.name)}{n + 1}" for n in range(len(items)))
                types = tuple(map(self.use, items, map(place.item, names)))
                others = self.use(rest, place.item()) if rest else None
                return checked(Tuple(types, shortest, others), rules)

    def _branches(self, branches: Branches, place: Place, variant: Variant) -> Type:
        # Choices within branches show only as they are met. A tree has twice its leaves in nodes.
        unions.refuse_too_many(self._registry.repeated_branches(variant) // 2, place.location)
        self._registry.take_branches(variant, branches.choice.branches)
        if branches.common.declared_keys and not variant.family:
            description = "The fields that all the variants have."
            family = self._registry.new_family(place.name, branches.common, description)
            variant = replace(variant, family=family)
        members = []
        for member in branches.members:
            own = replace(place, suffix=unions.kind_name(member.kinds))
            if Kind.OBJECT in member.kinds and branches.has_several_objects:
                own = own.renamed(unions.name_of_object(self.cases, branches, member, place.name))
            members.append((self.lower(member, own, variant), own))
        rules = [branches.choice] if branches.is_rule_needed else []
        return checked(self._join(members, place), rules)

    def _by_tag(self, by_tag: ByTag, place: Place, variant: Variant) -> Type:
        description = f"The fields that do not depend on `{by_tag.tag}`."
        family = variant.family or self._registry.new_family(place.name, by_tag.common, description)
        members = []
        for outcome in by_tag.outcomes:
            own = place.renamed(outcome.name_prefix + place.name) if by_tag.outcomes[1:] else place
            chosen = Variant(variant.value, family, by_tag.tag, outcome.values)
            if not self.cases.is_empty(outcome.case):
                members.append((self.lower(outcome.case, own, chosen), own))
        return self._join(members, place)

    def _map(self, map_of: MapOf, place: Place) -> Type:
        values = self._other_values(map_of.values, place)
        key = self._named(map_of.key, place.item(f"{place.name}Key"))
        whole = Map(key, values, *map_of.lengths)
        is_free = whole == Map(Text(), Plain.ANY_VALUE)
        return checked(Plain.ANY_OBJECT if is_free else whole, map_of.rules)

    def _other_values(self, others: Others, owner: Place) -> Type:
        place = owner.map_value()
        values = self.use(others.case, place)
        if values is not Plain.ANY_VALUE or not others.by_pattern:
            return values
        classes = dict.fromkeys(self.use(case, place) for case in others.by_pattern)
        first_fit = Union((*classes, values), is_ordered=True)
        return self._named(first_fit, place.renamed(f"{place.name}OrOther"))

    def _named(self, type_: Type, place: Place) -> Type:
        is_frozen = self._options.frozen_throughout and isinstance(type_, Array | Map)
        return self._registry.alias(type_, place) if is_frozen or has_detail(type_) else type_

    def _tag_of(self, classes: list[Class]) -> str | None:
        return unions.find_tag(self.cases, [*map(self._registry.case_of, classes)])

    def _shape(self, case: Case, place: Place) -> Shape:
        return Shape(self.cases, case, place.location, keeps_maps=self._options.is_released)

    def _definition_of(self, case: Case) -> Schema | None:
        """The outermost named node that demands just what the case does."""
        named = (node for node in case.sources if node.name or node is self._root)
        return next((node for node in named if self.cases.of(node).key == case.key), None)

    def _place_of(self, case: Case, place: Place, source: Schema | None) -> Place:
        if source is not None and source is self._root:
            name = self._options.root
            return Place(source.location, place.path, name, place.owner, authors_name=name)
        if source is not None:
            name = pascal_case(source.name)
            return Place(source.location, place.path, name, place.owner, authors_name=source.name)
        if case.kinds == Kind.OBJECT and place.authors_name is None:
            # A definition that forgot its `type` still names its class.
            for node in case.sources:
                if node.name and node is not self._root and self.cases.says_all(node, case):
                    place = replace(place, name=pascal_case(node.name), authors_name=node.name)
                    break
        return replace(place, location=case.sources[0].location) if case.sources else place


def _is_own_class(type_: Type, place: Place) -> bool:
    """Whether a definition's name is better on its class than on an alias, as in `Address | None`."""
    members = type_.members if isinstance(type_, Union) and place.path else (type_,)
    match [member for member in members if not isinstance(member, Plain)]:
        case [Class() as model]:
            return model.wanted_names[0] == place.name
    return False
