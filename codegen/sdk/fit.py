"""Refuses a schema whose events would not fit the shapes that the runtime needs."""

from collections.abc import Iterable, Mapping
from datetime import datetime
from types import NoneType, UnionType
from typing import get_args, get_origin, get_type_hints

from pydantic.alias_generators import to_camel

from agent_events.runtime import shapes

from ..definitions import Choice, Class, DateTimeType, Map, Number, Plain, Text, Type, alternatives
from ..load.graph import RENAMED_FROM
from ..pipeline import Compiled
from ..refusal import RefusalError
from .sources import Source

_SHAPES = {"usage": shapes.UsageShape, "agent": shapes.AgentShape}
_WORDS = {str: "a string", int: "an integer", float: "a number", datetime: "a date-time"}


def refuse_misfit(source: Source, compiled: Compiled) -> None:
    if source.kind in _SHAPES and compiled.module.root:
        _check(source, compiled, alternatives(compiled.module.root), _SHAPES[source.kind])


def _check(source: Source, compiled: Compiled, types: Iterable[Type], shape: type) -> None:
    members = vars(shape).items()
    needed = {n: get_type_hints(m.fget)["return"] for n, m in members if isinstance(m, property)}
    needed |= dict.fromkeys(shapes.ALSO_WRITTEN.get(shape, ()) if source.is_current else ())
    for model in (each for each in types if isinstance(each, Class)):
        fields = {compiled.names.fields[model][field.key]: field for field in model.all_fields}
        for owner, renamed in compiled.names.renamed.items():
            if owner in (model, model.parent):
                fields |= {earlier: fields[name] for earlier, name in renamed.items()}
        place = (model.parent or model).location.at("properties")
        for name, hint in needed.items():
            if (field := fields.get(name)) is None:
                key = to_camel(name) if source.kind == "agent" else name
                remedy = f'add a new version whose new property has `"{RENAMED_FROM}": "{key}"`'
                reason = f"the SDK uses this key, so it cannot be dropped. To rename it, {remedy}"
                raise RefusalError(place.at(key), reason)
            if hint is None:
                continue
            wanted, *rest = get_args(hint) if get_origin(hint) is UnionType else [hint]
            leaves = [leaf for leaf in alternatives(field.type) if leaf is not Plain.NULL]
            may_be_none = not field.is_required or Plain.NULL in alternatives(field.type)
            if (may_be_none and NoneType not in rest) or not all(_fits(x, wanted) for x in leaves):
                what = _WORDS.get(wanted, "an object") + ("" if rest else ", in every event")
                raise RefusalError(place.at(field.key), f"the SDK needs this key to be {what}")
            if wanted.__module__ == shapes.__name__:
                _check(source, compiled, leaves, wanted)


def _fits(leaf: Type, wanted: type) -> bool:
    match leaf:
        case Text():
            return wanted is str
        case Choice():
            return all(type(v) is wanted or (type(v), wanted) == (int, float) for v in leaf.values)
        case Number(is_whole):
            return wanted is float or (wanted is int and is_whole)
        case DateTimeType():
            return wanted is datetime
        case Class():
            return wanted.__module__ == shapes.__name__
        case Map(value=value) if get_origin(wanted) is Mapping:
            member = get_args(wanted)[1]
            return member is object or all(_fits(each, member) for each in alternatives(value))
    return leaf is Plain.NOTHING or (leaf is Plain.ANY_OBJECT and get_args(wanted)[1:] == (object,))
