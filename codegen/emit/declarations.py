"""What the templates add to the library's type hints: markers, defaults and docstrings."""

import json
import re
from collections.abc import Callable, Mapping

from pydantic.alias_generators import to_camel, to_pascal

from ..definitions import (
    Alias,
    Array,
    Checked,
    Choice,
    Class,
    DateTimeType,
    Field,
    Map,
    Number,
    Plain,
    Text,
    Tuple,
    Type,
    Union,
    alternatives,
)
from ..lower.scalars import UUID_PATTERN
from ..name import Names
from ..schema import Json
from . import source
from .normal_schema import library_names
from .rules import Rules, explanation

_INDENT = " " * 4
_KEY_STYLES: dict[str, Callable[[str], str]] = {
    "": str,
    "to_camel": to_camel,
    "to_pascal": to_pascal,
}
_LIMIT_NAMES = {
    "exclusiveMinimum": "above",
    "exclusiveMaximum": "below",
    "multipleOf": "multiple_of",
}


def of_alias(alias: Alias, names: Names, rules: Rules, *, is_frozen: bool) -> Json:
    type_ = alias.type.type if isinstance(alias.type, Checked) else alias.type
    own_rules = alias.type.rules if isinstance(alias.type, Checked) else ()
    calls = [call for rule in own_rules for call in rules.sources(rule, names.types[alias])]
    data: Json = {
        "doc": source.docstring(alias.description),
        "markers": [*_markers(type_, is_frozen), *_limits(type_), *calls],
    }
    if isinstance(type_, Tuple):
        data["lengths"] = list(range(type_.min_length, len(type_.items) + 1))
        data["has_rest"] = type_.rest is not None
    return data


def of_callable_union(alias: Alias, union: Union, names: Names) -> Json:
    description = alias.description or f"One of the variants, chosen by `{union.tag}`."
    members = [names.types[member] for member in union.members if isinstance(member, Class)]
    return {
        "doc": source.docstring(description, _INDENT * 2),
        "union": {"tag": source.literal(union.tag), "members": members},
    }


def of_class(model: Class, names: Names, rules: Rules, *, is_a_base: bool) -> Json:
    every = names.fields[model]
    own = {field.key: every[field.key] for field in model.stated_fields}
    inherited = {field.key: every[field.key] for field in model.all_fields if field.key not in own}
    # Pydantic would spell the inherited keys in the subclass's style too.
    styles = (style for style in _KEY_STYLES if not (style and _keys_to_state(inherited, style)))
    style = min(styles, key=lambda style: len(_keys_to_state(own, style)))
    stated = _keys_to_state(own, style)
    is_closed = model.others is Plain.NOTHING
    arguments = [names.types[each] for each in model.superclasses]
    arguments = arguments or ["ClosedModel" if is_closed else "OpenModel"]
    if style:
        arguments.append(f"keys={style}")
    if is_closed and any(base.others is not Plain.NOTHING for base in model.bases):
        arguments.append('extra="forbid"')
    if is_a_base:  # or Pydantic would write a subclass with only this class's keys
        arguments.append("polymorphic_serialization=True")
    renamed, told = names.renamed.get(model, {}), library_names(model, names)
    return {
        "class_arguments": arguments,
        "renamed": renamed,
        "renamed_literal": source.literal(renamed),
        "doc": source.docstring(model.description, _INDENT),
        "declared": {
            told[field.key]: {"name": own[field.key], **_of_field(field, field.key in stated)}
            for field in model.stated_fields
        },
        "rules": [call for rule in model.rules for call in rules.sources(rule, names.types[model])],
    }


def constant_of(type_: Type) -> Choice | None:
    """The choice, if a type has just one value."""
    while isinstance(type_, Alias):
        type_ = type_.type
    return type_ if isinstance(type_, Choice) and len(type_.values) == 1 else None


def _keys_to_state(names: Mapping[str, str], style: str) -> set[str]:
    """Pydantic's releases differ on digits and stray underscores, so those are never left to it."""
    return {
        key
        for key, name in names.items()
        if _KEY_STYLES[style](name) != key
        or (style and not re.fullmatch(r"[a-z]+(_[a-z]+)*", name))
    }


def _of_field(field: Field, states_key: bool) -> Json:
    markers = [source.call("Field", alias=field.key)] if states_key else []
    if field.narrowing and (message := explanation(field.key, field.narrowing)):
        markers.append(source.call("Explain", message))
    optional = "OmittableOrNull[%s]" if field.is_nullable else "Omittable[%s]"
    if field.default:
        optional = "Defaulted[%s]"
    return {
        "wrapper": "%s" if field.is_required else optional,
        "markers": markers,
        "default": _constructor_default(field),
        "doc": source.docstring(field.description, _INDENT),
    }


def _constructor_default(field: Field) -> str | None:
    if field.default:
        value = json.loads(field.default.text)
        is_literal = _reads_as_itself(value, field.type)
        return source.literal(value) if is_literal else source.call("from_json", value)
    if not field.is_required or field.is_nullable:
        return "None"
    if constant := constant_of(field.type):
        return source.literal(constant.values[0])
    type_ = field.type
    while isinstance(type_, Alias):
        type_ = type_.type
    return "EMPTY_MAP" if isinstance(type_, Map) and not type_.min_length else None


def _reads_as_itself(value: Json, type_: Type) -> bool:
    """Whether the JSON value is also the Python value, as it is not for a date or for 3.0 as an int."""
    leaves = alternatives(type_)
    if isinstance(value, str):
        return not any(leaf is Plain.DATE or isinstance(leaf, DateTimeType) for leaf in leaves)
    return isinstance(value, int) or (isinstance(value, float) and not value.is_integer())


def _limits(type_: Type) -> list[str]:
    """The library would write these too, but drops them from a type that refers to itself."""
    if not isinstance(type_, Text | Array | Map):
        return []
    limits = {
        "min_length": type_.min_length or None,
        "max_length": type_.max_length,
        "pattern": type_.pattern if isinstance(type_, Text) else None,
    }
    given = {name: limit for name, limit in limits.items() if limit is not None}
    excluded = (
        [source.call("NoneOf", *type_.excluded)]
        if isinstance(type_, Text) and type_.excluded
        else []
    )
    takes_uuids = ["OrUuid()"] if given.get("pattern") == UUID_PATTERN else []
    return [source.call("Field", **given), *excluded, *takes_uuids] if given else excluded


def _markers(type_: Type, is_frozen: bool) -> list[str]:
    markers = []
    match type_:
        case Number(is_whole, limits) if limits:
            keywords = {_LIMIT_NAMES.get(keyword, keyword): limit for keyword, limit in limits}
            markers.append(source.call("WholeNumber" if is_whole else "FiniteNumber", **keywords))
        case Choice() if type_.values != type_.strings:
            markers.append("ExactLiteral()")
        case Array() | Map() if is_frozen:
            markers.append("Frozen()")
        case Tuple():
            markers.append("Positional()")
        case Union(is_ordered=True):
            markers.append(source.call("Field", union_mode="left_to_right"))
        case Union(is_inner=True):
            markers.append(source.call("Field", union_mode="smart"))
        case Union(tag=str() as tag):
            markers.append(source.call("Tagged", tag))
    if isinstance(type_, Union) and type_.is_recursive:
        markers.append("Recursive()")
    refuses_floats = isinstance(type_, Number | Choice) and type_.refuses_floats
    return [*markers, "NotFloat()"] if refuses_floats else markers
