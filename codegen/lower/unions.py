"""The one way to a union: split a case into narrower ones, lower each, and join their types.

A case splits by the branches of `anyOf` or `oneOf`, by the value of a key that `if` tests, or by
kind. However it split, classes that one key tells apart become a tagged union.
"""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import combinations
from math import prod

from ..config import MAX_COMBINATIONS
from ..definitions import Alias, Choice, Class, Plain, Type, Union
from ..refusal import RefusalError
from ..schema import Json, Kind
from ..words import is_name_like, pascal_case
from . import scalars
from .cases import Case
from .context import Context, Family, Place, checked
from .facets import CHOICES, Facet, conjuncts

_MOST_COMPARED = 64


def choice_to_split(context: Context, case: Case, place: Place) -> Facet | None:
    """None if every `anyOf` and `oneOf` is better as a rule on one type."""
    if case.declared_keys and place.path in context.options.names:
        return None
    choices = [facet for facet in case.having(*CHOICES) if _adds_types(context, case, facet)]
    if not choices:
        return None
    product = prod(len(choice.branches) for choice in choices) if len(choices) > 1 else 0
    # Choices within branches show only as they are met. A tree has twice its leaves in nodes.
    copies = len(place.branches_taken) - len(set(place.branches_taken))
    if max(product, copies // 2) > MAX_COMBINATIONS:
        hint = f"its `oneOf` and `anyOf` multiply to too many alternatives; the limit is {MAX_COMBINATIONS}"
        raise RefusalError(
            place.location, f"{hint}. Move some of them into properties of their own"
        )
    return choices[0]


def by_branches(context: Context, case: Case, place: Place, choice: Facet) -> Type:
    common = case.without([choice])
    place.branches_taken.extend(choice.branches)
    cases = [context.cases.extended(common, [branch]) for branch in choice.branches]
    cases = [branch for branch in cases if not context.cases.is_empty(branch)]
    if common.declared_keys and not place.family:
        context.families.append(
            Family(place.name, common, "The fields that all the variants have.")
        )
        place = replace(place, family=context.families[-1])

    objects = [context.cases.narrowed(c, Kind.OBJECT) for c in cases if Kind.OBJECT in c.kinds]
    tag = _find_tag(context, objects) if len(objects) > 1 else None
    members = []
    for branch in cases:
        own = replace(place, suffix=_kind_name(branch.kinds))
        if Kind.OBJECT in branch.kinds and len(objects) > 1:
            own = own.renamed(_name_of_object(context, branch, common, place, tag))
        members.append((context.lower(branch, own), own))
    joined = join(context, members, place)
    is_rule_needed = choice.keyword == "oneOf" and _may_overlap(context, cases, tag)
    return checked(joined, [choice] if is_rule_needed else [])


def by_kinds(context: Context, case: Case, place: Place, groups: Iterable[Kind]) -> Type:
    places = {kinds: replace(place, suffix=_kind_name(kinds)) for kinds in groups}
    members = [
        (context.lower(context.cases.narrowed(case, kinds), own), own)
        for kinds, own in places.items()
    ]
    return join(context, members, place)


def join(context: Context, members: Sequence[tuple[Type, Place]], place: Place) -> Type:
    flat = [(leaf, own) for type_, own in members for leaf in _flattened(type_)]
    types = [type_ for type_, _ in flat]
    if Plain.ANY_VALUE in types:
        return Plain.ANY_VALUE
    if len(set(types)) == 1:
        return types[0]

    # Constants become one Literal, which may stand in the union itself if it holds only strings.
    constants = [t for t in types if isinstance(t, Choice) and not t.refuses_floats]
    literal = scalars.literal([value for c in constants for value in c.values], Kind.ANY)
    flat = [
        *((t, place) for t in _flattened(literal or Plain.NOTHING)),
        *(m for m in flat if m[0] not in constants),
    ]
    if len(flat) == 1:
        return flat[0][0]
    kept = [
        t if isinstance(t, Choice) and t.values == t.strings else context.named(t, own)
        for t, own in flat
    ]
    kept = _with_tagged(context, list(dict.fromkeys(kept)), place)
    kept.sort(key=lambda type_: (type_ is Plain.NULL, type_ is Plain.NON_OBJECT))
    return Union(tuple(kept)) if len(kept) > 1 else next(iter(kept), Plain.NOTHING)


def _flattened(type_: Type) -> Iterator[Type]:
    if isinstance(type_, Union) and type_.tag is None and not type_.is_ordered:
        yield from type_.members
    elif type_ is not Plain.NOTHING:
        yield type_


def _classes_in(type_: Type) -> list[Class] | None:
    """None if it can be anything but a class."""
    match type_:
        case Class():
            return [type_]
        case Alias(type=inner):
            return _classes_in(inner)
        case Union(members) if all(found := [*map(_classes_in, members)]):
            return [model for models in found for model in models or ()]
    return None


def _with_tagged(context: Context, types: list[Type], place: Place) -> list[Type]:
    objects = {type_: models for type_ in types if (models := _classes_in(type_))}
    classes = list(dict.fromkeys(model for models in objects.values() for model in models))
    tag = (
        _find_tag(context, [context.class_cases[c] for c in classes]) if len(objects) > 1 else None
    )
    if tag is None:
        return types
    tagged, others = Union(tuple(classes), tag), [t for t in types if t not in objects]
    return [context.named(tagged, replace(place, suffix="Object")), *others] if others else [tagged]


def tag_values(context: Context, case: Case, key: str) -> list[str] | None:
    """The strings that a required key can have, if they are listed."""
    values = context.cases.listed(context.cases.member(case, key))
    is_tag = key in case.required_keys and values and all(isinstance(v, str) for v in values)
    return values if is_tag else None


def _find_tag(context: Context, objects: Sequence[Case]) -> str | None:
    for key in objects[0].required_keys:
        listings = [tag_values(context, case, key) for case in objects]
        values = [value for listing in listings for value in set(listing or ())]
        if all(listings) and len(values) == len(set(values)):
            return key
    return None


def _adds_types(context: Context, case: Case, choice: Facet) -> bool:
    """Whether the branches are types of their own, rather than limits on the case's class."""
    declared = set(case.declared_keys)
    if not declared:
        return True
    parts = conjuncts(*choice.branches)
    if any(key not in declared for part in parts for key in part.maps.get("properties", ())):
        return True
    common = context.cases.narrowed(case, Kind.OBJECT).without([choice])
    return bool(_find_tag(context, [context.cases.extended(common, [b]) for b in choice.branches]))


def _may_overlap(context: Context, cases: Sequence[Case], tag: str | None) -> bool:
    if tag is not None:
        cases = [context.cases.narrowed(case, Kind.NON_OBJECT) for case in cases]
    cases = [case for case in cases if case.kinds]
    listings = [context.cases.listed(case) or [[]] for case in cases]
    values: list[Json] = [value for listing in listings for value in listing]
    if all(isinstance(value, str | int | None) for value in values) and len(values) == len(
        set(values)
    ):
        return False
    return len(cases) > _MOST_COMPARED or not all(
        context.cases.are_disjoint(first, second) for first, second in combinations(cases, 2)
    )


def _name_of_object(
    context: Context, branch: Case, common: Case, place: Place, tag: str | None
) -> str:
    own_sources = branch.sources[len(common.sources) :]
    title = own_sources[0].title if own_sources else ""
    if is_name_like(title):
        return pascal_case(title)
    for key in branch.required_keys if tag is None else [tag]:
        values = tag_values(context, branch, key)
        if values and (tag or len(values) == 1) and values != tag_values(context, common, key):
            return pascal_case(values[0]) + place.name
    if name := next((source.name for source in own_sources if source.name), None):
        return pascal_case(name) + place.name
    keys = [key for key in branch.required_keys if key not in common.required_keys]
    keys += [key for key in branch.declared_keys if key not in common.declared_keys]
    return f"{place.name}With{pascal_case(keys[0])}" if keys else f"{place.name}Object"


def _kind_name(kinds: Kind) -> str:
    names = {Kind.OBJECT: "Object", Kind.ARRAY: "List", Kind.STRING: "Text", Kind.NUMBER: "Number"}
    return next((name for kind, name in names.items() if kinds in kind), "Value")
