"""Makes a class a subclass of each named class whose demands it includes.

The subclass is still lowered whole, so it is exact by itself. Every value of it is also valid as
its base, and so it may stand for that.
"""

from collections.abc import Iterable, Mapping, Sequence

from ..definitions import Class, Plain
from ..words import snake_case


def give_bases(
    candidates: Mapping[Class, Sequence[Class]], families: Iterable[list[Class]]
) -> None:
    """`candidates` has the named classes that each class includes, the nearest first."""
    relatives = {model: members for members in families for model in members}
    stand_ins: dict[Class, type] = {}

    def has_plain_names(model: Class) -> bool:
        """If two keys want one name, a subclass and its base might settle that differently."""
        keys = {field.key for each in relatives.get(model, [model]) for field in each.all_fields}
        return len({snake_case(key) for key in keys}) == len(keys)

    def stand_in(model: Class) -> type:
        """An empty class with the same bases, by which Python says if their order is possible."""
        if model not in stand_ins:
            inherited = [stand_in(model.parent)] if model.parent else []
            fitting = [each for each in candidates.get(model, ()) if _can_extend(model, each)]
            usable = (
                [*filter(has_plain_names, fitting)] if fitting and has_plain_names(model) else []
            )
            for base in usable:
                is_farther = any(stand_in(base) in stand_in(other).__mro__[1:] for other in usable)
                if not is_farther and _can_combine([*inherited, stand_in(base)]):
                    model.bases += (base,)
                    inherited.append(stand_in(base))
            stand_ins[model] = type("StandIn", tuple(inherited), {})
        return stand_ins[model]

    for model in candidates:
        stand_in(model)


def _can_extend(model: Class, base: Class) -> bool:
    has_its_keys = {f.key for f in base.all_fields} <= {f.key for f in model.all_fields}
    keeps_others = base.others is Plain.ANY_VALUE or model.others in (base.others, Plain.NOTHING)
    return has_its_keys and keeps_others


def _can_combine(bases: list[type]) -> bool:
    try:
        type("StandIn", tuple(bases), {})
    except TypeError:
        return False
    return True
