"""Derives the keyword types of the builders from the lowered models."""

from dataclasses import dataclass

from datamodel_code_generator import DataModelType

from ..definitions import Alias, Class, Field, Plain, Type, Union
from ..emit import source as spelling
from ..emit.declarations import constant_of
from ..emit.library import write_module
from ..emit.normal_schema import NormalSchema, reference
from ..package import formatted
from ..pipeline import Compiled
from ..refusal import Location, RefusalError
from .settings import KeywordSet
from .sources import Source

_MODELS = "the_models"  # the library refuses a relative import, so this stands for one


@dataclass(frozen=True)
class Keyword:
    name: str
    type: Type
    is_required: bool


def keyword_module(compiled: Compiled, keyword_sets: list[KeywordSet], source: Source) -> str:
    """One TypedDict for each set. It extends the largest earlier base that it contains."""
    schema = NormalSchema(compiled.names, is_frozen=source.settings.frozen_throughout)
    for name in compiled.names.types.values():
        schema.imported(name, _MODELS)
    complete: dict[str, list[Keyword]] = {}
    for keyword_set in keyword_sets:
        keywords = keywords_of(compiled, keyword_set)
        bases = (each.name for each in keyword_sets if each.is_base and each.name in complete)
        contained = [name for name in bases if set(complete[name]) <= set(keywords)]
        parent = max(contained, key=lambda name: len(complete[name]), default=None)
        own = [keyword for keyword in keywords if not parent or keyword not in complete[parent]]
        complete[keyword_set.name] = keywords
        schema.definitions[keyword_set.name] = {
            "type": "object",
            "properties": {keyword.name: schema.of(keyword.type) for keyword in own},
            "required": [keyword.name for keyword in own if keyword.is_required],
            **({"allOf": [reference(parent)]} if parent else {}),
        }
    code = write_module(
        schema.definitions,
        {
            s.name: {"doc": spelling.docstring(s.description), "is_base": s.is_base}
            for s in keyword_sets
        },
        output=DataModelType.TypingTypedDict,
        imports={"Required": "typing"},
        # Pydantic cannot validate Python 3.11's own TypedDict.
        base_classes=dict.fromkeys(complete, "typing_extensions.TypedDict"),
    )
    return formatted(code.replace(f"from {_MODELS} import", f"from .{source.module} import"))


def keywords_of(compiled: Compiled, keyword_set: KeywordSet) -> list[Keyword]:
    place = _place_of_keys(compiled)
    keywords: dict[str, Keyword] = {}
    for model in keyword_set.models:
        renamed = _renamed_in(compiled, model)
        for name, field in fields_of(compiled, model).items():
            earlier = [old for old, new in renamed.items() if new == name]
            is_fixed = field.type is Plain.NULL or constant_of(field.type)
            if {name, *earlier} & {*keyword_set.omit} or (field.is_required and is_fixed):
                continue
            if name in keywords:
                hint = f"{' and '.join(keyword_set.models)} both have {field.key!r}, "
                raise RefusalError(place, hint + "which one builder takes; rename one")
            takes_none = not (field.is_required or field.is_nullable)
            type_ = Union((field.type, Plain.NULL)) if takes_none else field.type
            # The builders still take a renamed field under its earlier names.
            keywords |= {old: Keyword(old, type_, is_required=False) for old in earlier}
            keywords[name] = Keyword(name, type_, bool({name, *earlier} & {*keyword_set.require}))
    if missing := [name for name in keyword_set.require if name not in keywords]:
        raise RefusalError(place, f"the builders need the field {missing[0]}")
    return list(keywords.values())


def _renamed_in(compiled: Compiled, name: str) -> dict[str, str]:
    fields = fields_of(compiled, name).values()
    return {
        old: new
        for model, renamed in compiled.names.renamed.items()
        for old, new in renamed.items()
        if any(compiled.names.fields[model].get(field.key) == new for field in fields)
    }


def fields_of(
    compiled: Compiled, name: str, *, with_earlier_names: bool = False
) -> dict[str, Field]:
    if with_earlier_names:
        fields = fields_of(compiled, name)
        return fields | {old: fields[new] for old, new in _renamed_in(compiled, name).items()}
    module, names = compiled.module, compiled.names
    model = next((d for d, own in names.types.items() if own == name), None)
    if isinstance(model, Class):
        return {names.fields[model][field.key]: field for field in model.all_fields}
    if model is module.root and isinstance(model, Alias) and isinstance(model.type, Union):
        variant = next(member for member in model.type.members if isinstance(member, Class))
        shared = (field for field in module.untagged_fields if field.key != model.type.tag)
        return {names.fields[variant][field.key]: field for field in shared}
    raise RefusalError(_place_of_keys(compiled), f"the builders need the class {name}")


def _place_of_keys(compiled: Compiled) -> Location:
    assert compiled.module.root  # an event always has a root
    return compiled.module.root.location.at("properties")
