"""Holds all the state of lowering: the definitions so far, and the work that is under way."""

from collections import defaultdict, deque
from collections.abc import Hashable, Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from ..config import MAX_TYPES
from ..definitions import Alias, Class, Definition, Type
from ..demands.cases import Case
from ..refusal import RefusalError
from ..schema import Schema
from .aliases import descriptive_name
from .place import Family, Place, Variant


class UnfilledClass(NamedTuple):
    model: Class
    case: Case
    place: Place
    variant: Variant


class Registry:
    def __init__(self) -> None:
        self._definitions: list[Definition] = []
        self._aliases: dict[tuple[str, Type], Alias] = {}
        self._classes: dict[Hashable, Class] = {}
        self._class_cases: dict[Class, Case] = {}
        self._unfilled: deque[UnfilledClass] = deque()
        self._families: dict[Family, list[Class]] = {}
        self._done: dict[Hashable, Type] = {}
        self._under_way: dict[Hashable, Alias] = {}
        self._recursive: set[Alias] = set()
        self._branches_taken = defaultdict[object, list[Schema]](list)

    @property
    def definitions(self) -> list[Definition]:
        return self._definitions.copy()

    @property
    def families(self) -> dict[Family, list[Class]]:
        return self._families.copy()

    def define(self, definition: Definition) -> None:
        if len(self._definitions) == MAX_TYPES:
            hint = f"needs more than {MAX_TYPES:,} types, the limit; split the schema"
            raise RefusalError(definition.location, hint)
        self._definitions.append(definition)

    def alias(self, type_: Type, place: Place) -> Alias:
        """Equal types that want one name share one alias."""
        if name := descriptive_name(type_):
            place = replace(place.renamed(name), owner="")
        if (place.name, type_) not in self._aliases:
            alias = self._aliases[place.name, type_] = Alias(
                place.location, place.wanted_names, type=type_
            )
            self.define(alias)
        return self._aliases[place.name, type_]

    def declare_class(self, case: Case, place: Place, variant: Variant, description: str) -> Class:
        """Its fields come later, through `unfilled_classes`, so that they can refer back to it."""
        if case.key not in self._classes:
            model = Class(place.location, place.wanted_names, description, place.authors_name)
            self.define(model)
            self._classes[case.key], self._class_cases[model] = model, case
            self._unfilled.append(UnfilledClass(model, case, place, variant))
            if variant.family:
                self._families[variant.family].append(model)
        return self._classes[case.key]

    def class_of(self, case: Case) -> Class | None:
        return self._classes.get(case.key)

    def case_of(self, model: Class) -> Case:
        return self._class_cases[model]

    def unfilled_classes(self) -> Iterator[UnfilledClass]:
        while self._unfilled:
            yield self._unfilled.popleft()

    def new_family(self, name: str, common: Case, description: str) -> Family:
        self._families[family := Family(name, common, description)] = []
        return family

    def repeated_branches(self, variant: Variant) -> int:
        """How often the choices of this value have expanded a branch that they had before."""
        taken = self._branches_taken[variant.value]
        return len(taken) - len(set(taken))

    def take_branches(self, variant: Variant, branches: Sequence[Schema]) -> None:
        self._branches_taken[variant.value] += branches

    def known_type(self, key: Hashable) -> Type | None:
        """The type that was made for `key`, or the alias that it will have if it is under way."""
        if key in self._under_way:
            self._recursive.add(self._under_way[key])
        return self._done.get(key) or self._under_way.get(key)

    def is_under_way(self, key: Hashable) -> bool:
        return key in self._under_way

    def begin(self, key: Hashable, alias: Alias) -> None:
        self._under_way[key] = alias

    def finish(self, key: Hashable) -> bool:
        """Whether the type met itself meanwhile, so that its alias is needed."""
        return self._under_way.pop(key) in self._recursive

    def remember(self, key: Hashable, type_: Type) -> None:
        self._done[key] = type_
