"""Derives the keyword types of the builders from the lowered models."""

from dataclasses import replace

from codegen.definitions import Class, Field, Module
from codegen.refusal import RefusalError
from codegen.settings import KeywordSet


def keyword_classes(module: Module, keyword_sets: tuple[KeywordSet, ...]) -> list[Class]:
    """One class for each set. It extends the largest earlier set that it contains."""
    complete: dict[str, list[Field]] = {}
    classes: list[Class] = []
    for keyword_set in keyword_sets:
        fields = complete[keyword_set.name] = _keywords(module, keyword_set)
        contained = [c for c in classes if all(field in fields for field in complete[c.name])]
        parent = max(contained, key=lambda c: len(complete[c.name]), default=None)
        own = tuple(field for field in fields if not parent or field not in complete[parent.name])
        classes.append(Class(keyword_set.name, own, True, (), keyword_set.description, parent))
    return classes


def _keywords(module: Module, keyword_set: KeywordSet) -> list[Field]:
    keywords: dict[str, Field] = {}
    for field in (field for name in keyword_set.models for field in _fields_of(module, name)):
        if field.name in keyword_set.omit or (field.is_required and field.type.constant):
            continue
        if field.name in keywords:
            hint = f"{' and '.join(keyword_set.models)} both have {field.key!r}, "
            raise RefusalError(
                "/properties", "properties", hint + "which one builder takes; rename one"
            )
        keywords[field.name] = replace(
            field,
            type=replace(field.type, hint=field.hint, is_nullable=True),
            is_required=field.name in keyword_set.require,
            explanation="",
        )
    if missing := [name for name in keyword_set.require if name not in keywords]:
        raise RefusalError("/properties", "properties", f"the builders need the field {missing[0]}")
    return list(keywords.values())


def _fields_of(module: Module, name: str) -> tuple[Field, ...]:
    if module.union and module.union.name == name:
        return module.union.fields
    model = module.definitions.get(name)
    if not isinstance(model, Class):
        raise RefusalError("/properties", "properties", f"the builders need the class {name}")
    return model.all_fields
