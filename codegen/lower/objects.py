"""Plans objects as classes and maps."""

from dataclasses import dataclass

from .. import patterns
from ..definitions import Text, Type
from ..demands.cases import Case, Cases
from ..demands.facets import CHOICES, Facet, conjuncts, in_place_closure
from ..refusal import Location
from ..schema import Kind, Schema
from . import scalars
from .scalars import checked

_MOST_LISTED_KEYS = 32


@dataclass(frozen=True)
class Others:
    """The values of an object's undeclared keys."""

    case: Case
    by_pattern: tuple[Case, ...] = ()
    """Objects that a pattern describes. They are classes even if other keys may hold anything."""
    rules: tuple[Facet, ...] = ()


@dataclass(frozen=True)
class MapOf:
    key: Type
    values: Others
    lengths: tuple[int, int | None]
    rules: list[Facet]


class Shape:
    """What one case says about the keys of an object."""

    def __init__(self, cases: Cases, case: Case, location: Location, *, keeps_maps: bool) -> None:
        self._cases, self._case, self._location = cases, case, location
        self._listed_keys = None if keeps_maps and not case.declared_keys else self._few_keys()
        self.is_closed = self._listed_keys is not None or any(
            self._refuses_others(facet) and not facet.schema.maps.get("patternProperties")
            for facet in case.having("properties")
        )

    @property
    def is_class(self) -> bool:
        return self.is_closed or bool(self._keys())

    def members(self) -> dict[str, Case]:
        """The case of each key that gets a field. A closed class needs none for a forbidden key."""
        members = {key: self._member(key) for key in self._keys()}
        required = self._case.required_keys
        return {
            key: member
            for key, member in members.items()
            if not self.is_closed or key in required or not self._cases.is_empty(member)
        }

    def conditional_schemas(self, key: str) -> list[Schema]:
        """What `then`, `else` and `dependentSchemas` say of a key, where they apply."""
        conditions = (facet.schema for facet in self._case.having("if", "dependentSchemas"))
        branches = [branch for each in conditions for word, branch in each.edges() if word != "if"]
        return _declarations(key, branches)

    def _member(self, key: str) -> Case:
        """If both `then` and `else` declare the key, its value has one of their types."""
        member = self._cases.member(self._case, key)
        is_free = member.key == self._cases.of().key
        for condition in self._case.having("if") if is_free else ():
            branches = [condition.schema.child.get(word) for word in ("then", "else")]
            if all(each := [_declarations(key, [branch] if branch else []) for branch in branches]):
                either = Schema(each[0][0].location, lists={"anyOf": [own[0] for own in each]})
                return self._cases.of(self._cases.made_up((condition, key), either))
        return member

    def rules_of_class(self) -> tuple[Facet, ...]:
        """What neither the fields nor the other values enforce."""
        typed = self._case.having("properties", "required")
        if self._listed_keys is not None:
            typed += self._case.having("propertyNames")
        return self._case.without(typed).facets

    def as_map(self) -> MapOf:
        case, key_nodes = self._case, self._case.key_schemas
        facets = case.having("properties")
        if len(facets) == 1 and (only := self._only_pattern(facets[0])):
            key_nodes.append(Schema(self._location, limits={"pattern": only[0]}))
            values = Others(self._cases.of(only[1]))
        else:
            values = self.others()
        typed = case.having("properties", "propertyNames", "minProperties", "maxProperties")
        rules = [*values.rules, *case.without(typed).facets]
        return MapOf(self._key_type(key_nodes), values, case.length_limits("Properties"), rules)

    def others(self) -> Others:
        """For an object that is not closed."""
        certain: list[Schema] = []
        by_any_pattern: list[Schema] = []
        rules = []
        for facet in self._case.having("properties"):
            by_pattern = facet.schema.maps.get("patternProperties", {})
            others = facet.schema.child.get("additionalProperties", Schema(self._location))
            if len(by_pattern) == 1 and patterns.matches_everything(*by_pattern):
                certain += by_pattern.values()
            elif by_pattern:
                # What the values have in common is a type; which key takes which is a rule.
                either = Schema(self._location, lists={"anyOf": [*by_pattern.values(), others]})
                certain.append(self._cases.made_up(facet, either))
                by_any_pattern += by_pattern.values()
                rules.append(self._pattern_rule(facet))
            elif not others.is_anything:
                certain.append(others)
        objects = (self._cases.narrowed(self._cases.of(n), Kind.OBJECT) for n in by_any_pattern)
        described = tuple(each for each in objects if each.declared_keys)
        return Others(self._cases.of(*certain), described, tuple(rules))

    def _keys(self) -> list[str]:
        """A key that only a condition mentions is a field too, or a constructor could not give it."""
        case = self._case
        conditions = case.having(*CHOICES, "if", "dependentSchemas", "dependentRequired")
        conditional = _keys_within([facet.schema for facet in conditions])
        listed = self._listed_keys or ()
        return list(
            dict.fromkeys([*case.declared_keys, *case.required_keys, *conditional, *listed])
        )

    def _few_keys(self) -> list[str] | None:
        """All the keys that `propertyNames` allows, if they are few enough to be fields."""
        listed = self._cases.listed(self._case_of_keys(self._case.key_schemas))
        return listed if listed is not None and len(listed) <= _MOST_LISTED_KEYS else None

    def _case_of_keys(self, nodes: list[Schema]) -> Case:
        return self._cases.narrowed(self._cases.of(*nodes), Kind.STRING)

    def _key_type(self, nodes: list[Schema]) -> Type:
        """Always a string, since only those can be the keys of a JSON object."""
        case = self._case_of_keys(nodes)
        if (values := self._cases.listed(case)) and (choice := scalars.literal(values, case.kinds)):
            return choice
        if not case.kinds:
            return checked(Text(), [Facet("not", Schema(self._location, Kind.NONE))])
        return scalars.text(case)

    def _refuses_others(self, facet: Facet) -> bool:
        others = facet.schema.child.get("additionalProperties")
        return others is not None and not self._cases.of(others).kinds

    def _only_pattern(self, facet: Facet) -> tuple[str, Schema] | None:
        """The one pattern that all undeclared keys must match, and the schema of their values."""
        by_pattern = [*facet.schema.maps.get("patternProperties", {}).items()]
        return by_pattern[0] if len(by_pattern) == 1 and self._refuses_others(facet) else None

    def _pattern_rule(self, facet: Facet) -> Facet:
        """The facet, less what the fields and the type of the other values enforce."""
        node, anything = facet.schema, Schema(facet.schema.location)
        rule = node.only("patternProperties", "additionalProperties")
        if self._only_pattern(facet):
            rule.maps["patternProperties"] = dict.fromkeys(node.maps["patternProperties"], anything)
        if "additionalProperties" in node.child and (declared := node.maps.get("properties")):
            rule.maps["properties"] = dict.fromkeys(declared, anything)
        return Facet(facet.keyword, rule)


def _declarations(key: str, nodes: list[Schema]) -> list[Schema]:
    declared = (part.maps.get("properties", {}) for part in conjuncts(*nodes))
    return [properties[key] for properties in declared if key in properties]


def _keys_within(nodes: list[Schema]) -> list[str]:
    """The keys that the nodes declare or require of the value itself, on any condition."""
    keys: list[str] = []
    for node in in_place_closure(nodes):
        keys += [*node.maps.get("properties", ()), *node.limits.get("required", ())]
        keys += node.maps.get("dependentSchemas", ())
        for key, needed in node.limits.get("dependentRequired", {}).items():
            keys += [key, *needed]
    return list(dict.fromkeys(keys))
