"""Which types get a name of their own, though the schema gives them none."""

from ..definitions import Array, Checked, Choice, Map, Number, Text, Tuple, Type, Union
from ..words import pascal_case


def has_detail(type_: Type) -> bool:
    """Whether a type has too much detail to be written inside another."""
    match type_:
        case Text():
            return type_ != Text()
        case Number():
            return type_ != Number(type_.is_whole)
        case Choice():
            return len(type_.strings) != 1 or len(type_.values) != 1
        case Array() | Map():
            return (type_.min_length, type_.max_length) != (0, None)
        case Union():
            return (
                type_.tag is not None
                or type_.is_ordered
                or type_.is_inner
                or any(map(has_detail, type_.members))
            )
    return isinstance(type_, Tuple | Checked)


_DESCRIPTIVE_NAMES: dict[Type, str] = {
    Text(min_length=1): "NonEmptyText",
    Number(True, refuses_floats=True): "PlainInteger",
    Number(False, (("minimum", 0),)): "NonNegativeNumber",
    Number(False, (("exclusiveMinimum", 0),)): "PositiveNumber",
    **{Number(True, (("minimum", 0),), only): "NonNegativeInteger" for only in (False, True)},
    **{Number(True, (("minimum", 1),), only): "PositiveInteger" for only in (False, True)},
}


def descriptive_name(type_: Type) -> str | None:
    match type_:
        case Checked(Text() as text, (rule,)) if text == Text():
            return pascal_case(rule.schema.limits.get("format", ""))
    return _DESCRIPTIVE_NAMES.get(type_)
