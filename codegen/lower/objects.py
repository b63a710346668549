"""Lowers objects to classes and maps."""

from .. import patterns
from ..definitions import Class, Field, Map, Plain, Rule, Text, Type, Union
from ..schema import Kind, Schema
from . import scalars
from .cases import Case
from .context import Context, Family, Place, checked, length_limits
from .facets import CHOICES, Facet, in_place_closure

_MOST_LISTED_KEYS = 32
_SCALAR = ~(Kind.OBJECT | Kind.ARRAY)


def is_class(context: Context, case: Case) -> bool:
    return bool(_keys(context, case)) or _is_closed(context, case)


def declare_class(context: Context, case: Case, place: Place, description: str) -> Class:
    """Its fields wait for `fill_class`, so that they can refer back to it."""
    if case.key not in context.classes:
        model = Class(place.location, place.wanted_names, description, place.is_named_by_author)
        context.define(model)
        context.classes[case.key], context.class_cases[model] = model, case
        context.unfilled.append((model, case, place))
        if place.family:
            place.family.members.append(model)
    return context.classes[case.key]


def fill_class(context: Context, model: Class, case: Case, place: Place) -> None:
    model.fields = fields(context, case, place)
    model.others, leftover = _others(context, case, place)
    typed = case.having("properties", "required")
    if _listed_keys(context, case) is not None:
        typed += case.having("propertyNames")
    leftover += case.without(typed).facets
    common = place.family.common.facets if place.family else ()
    model.rules = tuple(Rule(f.schema, "" if f in common else place.when) for f in leftover)


def fields(context: Context, case: Case, place: Place) -> tuple[Field, ...]:
    found, required = [], case.required_keys
    is_closed = _is_closed(context, case)
    for key in _keys(context, case):
        member = context.cases.member(case, key)
        is_impossible = context.cases.is_empty(member)
        if is_impossible and is_closed and key not in required:
            continue
        type_ = context.use(member, place.member(key))
        is_nullable = Kind.NULL in member.kinds and not is_impossible
        description, narrowing = (
            _description(member, type_),
            _narrowing(context, member, place, key),
        )
        found.append(Field(key, type_, key in required, is_nullable, description, narrowing))
    return tuple(found)


def mapping(context: Context, case: Case, place: Place) -> Type:
    name_nodes = case.key_schemas
    members = case.having("properties")
    leftover: list[Facet] = []
    if len(members) == 1 and (only := _only_pattern(context, members[0])):
        pattern, values = only
        name_nodes.append(Schema(place.location, limits={"pattern": pattern}))
        value = context.use(context.cases.of(values), _value_place(place))
    else:
        value, leftover = _others(context, case, place)

    key = _key_type(context, name_nodes, place.item(f"{place.name}Key"))
    typed = case.having("properties", "propertyNames", "minProperties", "maxProperties")
    whole = Map(key, value, *length_limits(case, "Properties"))
    is_free = whole == Map(Text(), Plain.ANY_VALUE)
    return checked(Plain.ANY_OBJECT if is_free else whole, [*leftover, *case.without(typed).facets])


def share_fields(context: Context, family: Family) -> None:
    """Move the fields that are the same in every member to a base class."""
    if len(family.members) < 2 or len({model.others for model in family.members}) > 1:
        return
    first = family.members[0]
    shared = tuple(f for f in first.fields if all(f in model.fields for model in family.members))
    if len(shared) < 2:
        return
    base = Class(first.location, (f"{family.name}Base",), family.description, False, shared)
    base.others = first.others
    context.define(base)
    for model in family.members:
        model.parent, model.fields = base, tuple(f for f in model.fields if f not in shared)


def _keys_within(nodes: list[Schema]) -> list[str]:
    """The keys that the nodes declare or require of the value itself, on any condition."""
    keys: list[str] = []
    for node in in_place_closure(nodes):
        keys += [*node.maps.get("properties", ()), *node.limits.get("required", ())]
        keys += node.maps.get("dependentSchemas", ())
        for key, needed in node.limits.get("dependentRequired", {}).items():
            keys += [key, *needed]
    return list(dict.fromkeys(keys))


def _keys(context: Context, case: Case) -> list[str]:
    """A key that only a condition mentions is a field too, or a constructor could not give it."""
    conditions = case.having(*CHOICES, "if", "dependentSchemas", "dependentRequired")
    conditional = _keys_within([facet.schema for facet in conditions])
    listed = _listed_keys(context, case) or ()
    return list(dict.fromkeys([*case.declared_keys, *case.required_keys, *conditional, *listed]))


def _listed_keys(context: Context, case: Case) -> list[str] | None:
    """All the keys that `propertyNames` allows, if they are few enough to be fields."""
    if context.options.names and not case.declared_keys:  # a released map stays a map
        return None
    listed = context.cases.listed(_case_of_keys(context, case.key_schemas))
    return listed if listed is not None and len(listed) <= _MOST_LISTED_KEYS else None


def _case_of_keys(context: Context, nodes: list[Schema]) -> Case:
    return context.cases.narrowed(context.cases.of(*nodes), Kind.STRING)


def _narrowing(context: Context, member: Case, place: Place, key: str) -> Rule | None:
    """A container's own errors say more than one sentence could."""
    if not (place.family and place.when) or key == place.tag or member.kinds not in _SCALAR:
        return None
    is_narrowed = member.key != context.cases.member(place.family.common, key).key
    return Rule(member.as_schema(place.location), place.when) if is_narrowed else None


def _description(member: Case, type_: Type) -> str:
    """That of the property itself. A definition's stands on its own type."""
    described = next((source for source in member.sources if source.description), None)
    is_on_type = described and (described.name or isinstance(type_, Class))
    is_same = described and getattr(type_, "description", None) == described.description
    return described.description if described and not (is_on_type and is_same) else ""


def _is_closed(context: Context, case: Case) -> bool:
    return _listed_keys(context, case) is not None or any(
        _refuses_others(context, facet) and not facet.schema.maps.get("patternProperties")
        for facet in case.having("properties")
    )


def _refuses_others(context: Context, facet: Facet) -> bool:
    others = facet.schema.child.get("additionalProperties")
    return others is not None and not context.cases.of(others).kinds


def _only_pattern(context: Context, facet: Facet) -> tuple[str, Schema] | None:
    """The one pattern that all undeclared keys must match, and the schema of their values."""
    by_pattern = [*facet.schema.maps.get("patternProperties", {}).items()]
    return by_pattern[0] if len(by_pattern) == 1 and _refuses_others(context, facet) else None


def _others(context: Context, case: Case, place: Place) -> tuple[Type, list[Facet]]:
    """The type of the values of undeclared keys, and what it leaves to rules."""
    if _is_closed(context, case):
        return Plain.NOTHING, []
    certain: list[Schema] = []
    by_any_pattern: list[Schema] = []
    leftover = []
    for facet in case.having("properties"):
        node, anything = facet.schema, Schema(place.location)
        by_pattern = node.maps.get("patternProperties", {})
        others = node.child.get("additionalProperties", anything)
        if len(by_pattern) == 1 and patterns.matches_everything(*by_pattern):
            certain += by_pattern.values()
        elif by_pattern:
            # What the values have in common is a type; which key takes which is a rule.
            either = Schema(place.location, lists={"anyOf": [*by_pattern.values(), others]})
            certain.append(context.remembered(facet, either))
            by_any_pattern += by_pattern.values()
            leftover.append(_pattern_rule(context, facet))
        elif not others.is_anything:
            certain.append(others)

    own = _value_place(place)
    values = context.use(context.cases.of(*certain), own)
    if values is Plain.ANY_VALUE:
        # Other keys may hold anything, but an object that a pattern describes is still a class.
        cases = [context.cases.narrowed(context.cases.of(n), Kind.OBJECT) for n in by_any_pattern]
        typed = [context.use(each, own) for each in cases if each.declared_keys]
        if typed:
            first_fit = Union((*dict.fromkeys(typed), values), is_ordered=True)
            values = context.named(first_fit, own.renamed(f"{own.name}OrOther"))
    return values, leftover


def _pattern_rule(context: Context, facet: Facet) -> Facet:
    """The facet, less what the fields and the type of the other values enforce."""
    node, anything = facet.schema, Schema(facet.schema.location)
    rule = node.only("patternProperties", "additionalProperties")
    if _only_pattern(context, facet):
        rule.maps["patternProperties"] = dict.fromkeys(node.maps["patternProperties"], anything)
    if "additionalProperties" in node.child and (declared := node.maps.get("properties")):
        rule.maps["properties"] = dict.fromkeys(declared, anything)
    return Facet(facet.keyword, rule)


def _value_place(place: Place) -> Place:
    item = place.item()
    return place.item(f"{place.name}Value") if item.name == f"{place.name}Item" else item


def _key_type(context: Context, nodes: list[Schema], place: Place) -> Type:
    """Always a string, since only those can be the keys of a JSON object."""
    case = _case_of_keys(context, nodes)
    if (values := context.cases.listed(case)) and (choice := scalars.literal(values, case.kinds)):
        return context.named(choice, place)
    if not case.kinds:
        never = Schema(place.location, Kind.NONE)
        return context.named(checked(Text(), [Facet("not", never)]), place)
    return context.named(scalars.text(case), place)
