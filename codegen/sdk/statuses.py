"""Gives each variant of the usage event a builder, such as `model.confirmed()`."""

import keyword
from typing import NamedTuple

from ..definitions import Class, alternatives
from ..pipeline import Compiled
from ..words import snake_case
from .keywords import fields_of
from .settings import TOKENS, KeywordSet

_OTHER_METHODS = ("record", "call")
_PURPOSES = {
    "confirmed": "Emit an event with counts that you already have.",
    "unknown": "Emit an event for a call whose counts are not known.",
}


class Builder(NamedTuple):
    method: str
    purpose: str
    variant: str
    keywords: KeywordSet


def builders_of(compiled: Compiled) -> list[Builder]:
    assert compiled.module.root  # an event always has a root
    builders = []
    for model in alternatives(compiled.module.root):
        variant = compiled.names.types[model] if isinstance(model, Class) else ""
        status = variant.replace("UsageEvent", "") or "Usage"
        method = snake_case(status)
        method += "_" * (keyword.iskeyword(method) or method in _OTHER_METHODS)
        fields = fields_of(compiled, variant, with_earlier_names=True)
        counts = [n for n in TOKENS if fields[n].is_required and not fields[n].is_nullable]
        description = f"Fields that `ModelRecorder.{method}` takes."
        keywords = KeywordSet(f"{status}Keywords", description, (variant,), require=tuple(counts))
        purpose = _PURPOSES.get(method, f"Emit an event of the class `{variant}`.")
        builders.append(Builder(method, purpose, variant, keywords))
    return builders
