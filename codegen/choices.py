"""Lowers a value that may be one of several things to a union."""

from __future__ import annotations

from dataclasses import replace
from typing import TYPE_CHECKING

from codegen import shapes, source
from codegen.definitions import NULL_TYPE, Alias, Type, named
from codegen.document import SYNTHETIC, Part, without
from codegen.names import Place, pascal_case
from codegen.refusal import RefusalError

if TYPE_CHECKING:
    from codegen.lower import Lowering


def lower_choice(lowering: Lowering, parts: list[Part], place: Place) -> Type | None:
    """A union for an `anyOf` or `oneOf` whose branches differ in type or by a tag."""
    for part in parts:
        for keyword in sorted(part.keywords.keys() & {"anyOf", "oneOf"}):
            rest = without(other.without(keyword) if other is part else other for other in parts)
            branches = shapes.branches(lowering.document, part, keyword)
            if found := _disjoint_union(lowering, [rest + branch for branch in branches], place):
                return found
    return None


def union(lowering: Lowering, members: list[Type], place: Place) -> Type | None:
    if len(members) < 2:
        return members[0] if members else None
    non_null = [member for member in members if member != NULL_TYPE]
    either = Type(
        {"anyOf": [member.hint for member in members]},
        " or ".join(m.meaning for m in members) if all(m.meaning for m in members) else "",
        is_nullable=any(member.is_nullable for member in members),
        times=tuple(time for member in members for time in member.times),
    )
    if len(non_null) == 1 or not either.meaning:
        return either
    # One error for the union, instead of one for each member.
    explain = source.call("Explain", f"Input should be {either.meaning}")
    return lowering.define(Alias(lowering.claim(place), either.hint, (explain,)), either, SYNTHETIC)


def member_place(place: Place, kind: str, non_null: int, members: int) -> Place:
    """A member gives way where its union needs the name. A nullable class keeps it."""
    needs_name = non_null > 1 or (place.reserved_name and members > 1 and kind != "object")
    return place.renamed(place.name + pascal_case(kind)) if needs_name else place


def _disjoint_union(lowering: Lowering, options: list[list[Part]], place: Place) -> Type | None:
    live = [(o, kinds) for o in options if (kinds := shapes.kinds(lowering.document, o))]
    objects = [option for option, kinds in live if kinds == {"object"}]
    # A released class stays a class: its choice becomes a rule.
    can_tag = len(objects) > 1 and not lowering.released_name(place.path)
    tag = shapes.find_tag(lowering.document, objects) if can_tag else None
    others = [(option, kinds) for option, kinds in live if not (tag and option in objects)]
    if not shapes.are_disjoint([kinds for _, kinds in others] + [{"object"}] * bool(tag)):
        return None

    non_null = sum(kinds != {"null"} for _, kinds in others) + bool(tag)
    inner = replace(place, path=(*place.path, "|")) if non_null > 1 else place
    members = [_tagged_union(lowering, objects, *tag, place)] if tag else []
    for option, kinds in others:
        if member := lowering.lower(option, member_place(inner, max(kinds), non_null, len(live))):
            members.append(member)
    return union(lowering, members, place)


def _tagged_union(
    lowering: Lowering, objects: list[list[Part]], key: str, tags: list[str], place: Place
) -> Type:
    models = [lowering.tagged_member(o, tag, place) for o, tag in zip(objects, tags, strict=True)]
    tag_names = {field.name for model in models for field in model.fields if field.key == key}
    if len(tag_names) > 1:
        objection = f"another key is spelt like the tag {key!r}"
        raise RefusalError(objects[0][-1].pointer, "oneOf", objection)
    hint = {"anyOf": [named(model.name) for model in models]}
    times = tuple(time for model in models for time in model.times)
    alias = Alias(lowering.claim(place), hint, (source.call("Tagged", *tag_names),), is_public=True)
    return lowering.define(alias, Type(hint, times=times), SYNTHETIC)
