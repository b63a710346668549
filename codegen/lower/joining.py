"""Joins the types of a union's members. Classes that one key tells apart become a tagged union."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace

from ..definitions import Alias, Choice, Class, Plain, Type, Union, alternatives, reachable
from ..schema import Kind
from . import scalars
from .place import Place


@dataclass(frozen=True)
class Joiner:
    named: Callable[[Type, Place], Type]
    """Gives a type an alias if it needs one."""
    tag_of: Callable[[list[Class]], str | None]

    def join(self, members: Sequence[tuple[Type, Place]], place: Place) -> Type:
        flat = [(leaf, own) for type_, own in members for leaf in _flattened(type_)]
        types = [type_ for type_, _ in flat]
        bare = [*map(_without_name_if_free, types)]
        if bare != types and _catch_all(bare) and any(map(_holds_a_class, types)):
            types, flat = bare, [(t, own) for t, (_, own) in zip(bare, flat, strict=True)]
        if (catch_all := _catch_all(types)) is not None:
            return self._with_catch_all(flat, catch_all, place)
        if len(set(types)) == 1:
            return types[0]

        # Constants become one Literal, which may stand in the union itself if it holds only strings.
        constants = [t for t in types if isinstance(t, Choice) and not t.refuses_floats]
        literal = scalars.literal([value for c in constants for value in c.values], Kind.ANY)
        flat = [
            *((t, place) for t in _flattened(literal or Plain.NOTHING)),
            *(member for member in flat if member[0] not in constants),
        ]
        if len(flat) == 1:
            return flat[0][0]
        kept = [
            t if isinstance(t, Choice) and t.values == t.strings else self.named(t, own)
            for t, own in flat
        ]
        kept = self._with_tagged(list(dict.fromkeys(kept)), place)
        kept.sort(key=lambda type_: (type_ is Plain.NULL, type_ is Plain.NON_OBJECT))
        return Union(tuple(kept)) if len(kept) > 1 else next(iter(kept), Plain.NOTHING)

    def _with_catch_all(
        self, members: list[tuple[Type, Place]], catch_all: Plain, place: Place
    ) -> Type:
        """The typed members come first, and the one that takes anything gets only what they refuse."""
        if catch_all is Plain.ANY_VALUE:
            typed = [member for member in members if _holds_a_class(member[0])]
        else:
            typed = [member for member in members if member[0] is not catch_all]
        if not typed:
            return catch_all
        known = self.join(typed, place)
        if isinstance(known, Union) and known.tag is None and not known.is_ordered:
            known = replace(known, is_inner=True)
        known = self.named(known, place.renamed(f"Known{place.name}"))
        return Union((known, catch_all), is_ordered=True)

    def _with_tagged(self, types: list[Type], place: Place) -> list[Type]:
        objects = {type_: models for type_ in types if (models := _classes_in(type_))}
        classes = list(dict.fromkeys(model for models in objects.values() for model in models))
        if len(objects) < 2 or (tag := self.tag_of(classes)) is None:
            return types
        tagged, others = Union(tuple(classes), tag), [t for t in types if t not in objects]
        return (
            [self.named(tagged, replace(place, suffix="Object")), *others] if others else [tagged]
        )


def _without_name_if_free(type_: Type) -> Type:
    """A definition that takes any value, or any object, is a catch-all under a name."""
    inner = _without_name_if_free(type_.type) if isinstance(type_, Alias) else type_
    return inner if inner in (Plain.ANY_VALUE, Plain.ANY_OBJECT) else type_


def _catch_all(types: list[Type]) -> Plain | None:
    if Plain.ANY_VALUE in types:
        return Plain.ANY_VALUE
    has_class = any(isinstance(leaf, Class) for type_ in types for leaf in alternatives(type_))
    return Plain.ANY_OBJECT if has_class and Plain.ANY_OBJECT in types else None


def _holds_a_class(type_: Type) -> bool:
    return any(isinstance(part, Class) for part in reachable([type_]))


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
