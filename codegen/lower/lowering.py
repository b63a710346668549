"""Decides what a case becomes, and gives the author's names to the types that have them."""

from dataclasses import replace

from ..config import Options
from ..definitions import Alias, Class, Plain, Type, Union
from ..refusal import Warnings
from ..schema import Kind, Schema
from ..words import pascal_case
from . import arrays, objects, scalars, unions, variants
from .cases import Case
from .context import Context, Place, checked
from .facets import CHOICES

_GROUPS = (Kind.OBJECT, Kind.ARRAY, Kind.STRING, Kind.NUMBER, Kind.BOOLEAN, Kind.NULL)
_FREE = {Kind.ANY: Plain.ANY_VALUE, Kind.NON_OBJECT: Plain.NON_OBJECT}
_ABOUT_ANY_KIND = ("not", "if", *CHOICES)


class Lowering(Context):
    def __init__(
        self, root: Schema, options: Options, warnings: Warnings, held_as_text: set[Schema]
    ) -> None:
        super().__init__(options, warnings, held_as_text)
        self._root = root
        self._done: dict[object, Type] = {}
        self._under_way: dict[object, Alias] = {}
        self._recursive: set[Alias] = set()

    def lower(self, case: Case, place: Place) -> Type:
        source = self._definition_of(case)
        place = self._place_of(case, place, source)
        key = source or (case.key, place.when)
        if key in self._done:
            return self._done[key]
        if key in self._under_way:
            self._recursive.add(self._under_way[key])
            return self._under_way[key]

        alias = self._under_way[key] = Alias(place.location, place.wanted_names)
        # A definition that only refers to another is an alias of that one.
        referred = replace(case, sources=tuple(s for s in case.sources if s not in self._under_way))
        is_reference = source and self._definition_of(referred)
        type_ = self.lower(referred, place) if is_reference else self._lower(case, place)
        del self._under_way[key]

        if alias in self._recursive or (source and not self._is_own_class(type_, place)):
            alias.type, alias.is_named_by_author = type_, bool(source)
            alias.description = source.description if source else ""
            self.define(alias)
            type_ = alias
        if source or any(any(facet.schema.edges()) for facet in case.facets):
            self._done[key] = type_
        return type_

    def _place_of(self, case: Case, place: Place, source: Schema | None) -> Place:
        if source:
            name = self.options.root if source is self._root else pascal_case(source.name)
            return Place(source.location, place.path, name, place.owner, is_named_by_author=True)
        if case.kinds == Kind.OBJECT and not place.is_named_by_author:
            # A definition that forgot its `type` still names its class.
            for node in case.sources:
                if node.name and node is not self._root and self._says_all(node, case):
                    place = replace(place, name=pascal_case(node.name), is_named_by_author=True)
                    break
        return replace(place, location=case.sources[0].location) if case.sources else place

    def _lower(self, case: Case, place: Place) -> Type:
        if self.cases.is_empty(case):
            if case.sources and all(
                node.kinds for node in case.sources
            ):  # else a `false` says so on purpose
                self.warnings.add(place.location, "no value can satisfy this schema")
            return Plain.NOTHING
        values = self.cases.listed(case)
        if values is not None and (literal := scalars.literal(values, case.kinds)):
            return unions.join(self, [(literal, replace(place, suffix="Value"))], place)
        if choice := unions.choice_to_split(self, case, place):
            return unions.by_branches(self, case, place, choice)
        groups = [group & case.kinds for group in _GROUPS if group & case.kinds]
        if len(groups) > 1:
            return self._several_kinds(case, place, groups)
        if case.kinds in Kind.NUMBER:
            return scalars.number(case, place.location)
        match case.kinds:
            case Kind.OBJECT:
                return self._object(case, place)
            case Kind.ARRAY:
                return arrays.array(self, case, place)
            case Kind.STRING:
                return scalars.string(self, case)
        return checked(Plain.BOOLEAN if case.kinds == Kind.BOOLEAN else Plain.NULL, case.facets)

    def _several_kinds(self, case: Case, place: Place, groups: list[Kind]) -> Type:
        if not case.facets and case.kinds in _FREE:
            return _FREE[case.kinds]
        as_object = self.cases.narrowed(case, Kind.OBJECT)
        if as_object.facets and case.kinds != Kind.OBJECT:  # a class carries its own rules
            return unions.by_kinds(self, case, place, [Kind.OBJECT, Kind.NON_OBJECT])
        narrowed = [self.cases.narrowed(case, group) for group in groups]
        if sum(bool(each.having(*_ABOUT_ANY_KIND)) for each in narrowed) > 1:
            rules = case.having(*_ABOUT_ANY_KIND)  # stated once, for all the kinds
            return checked(self.lower(case.without(rules), place), rules)
        return unions.by_kinds(self, case, place, groups)

    def _object(self, case: Case, place: Place) -> Type:
        if (tag := variants.tag_to_split(self, case, place)) is not None:
            return variants.by_tag(self, case, place, tag)
        if not objects.is_class(self, case) and place.path not in self.options.names:
            return objects.mapping(self, case, place)
        described = (s for s in case.sources if s.description and self._says_all(s, case))
        description = next((source.description for source in described), "")
        variant = f"The variant {place.when}." if place.when else ""
        return objects.declare_class(self, case, place, description or variant)

    def _definition_of(self, case: Case) -> Schema | None:
        """The outermost named node that demands just what the case does."""
        named = (node for node in case.sources if node.name or node is self._root)
        return next((node for node in named if self.cases.of(node).key == case.key), None)

    def _says_all(self, node: Schema, case: Case) -> bool:
        return self.cases.narrowed(self.cases.of(node), case.kinds).key == case.key

    def _is_own_class(self, type_: Type, place: Place) -> bool:
        """Whether the name is better on the class, as in `Address | None`."""
        members = type_.members if isinstance(type_, Union) and place.path else (type_,)
        match [member for member in members if not isinstance(member, Plain)]:
            case [Class() as model]:
                return model.wanted_names[0] == place.name
        return False
