"""Lowers the root of a schema: to one class, or to one for each value of its tag."""

from dataclasses import replace

from codegen import shapes
from codegen.definitions import Class, Field, Module, VariantUnion
from codegen.document import SYNTHETIC, Document, Part, join, without
from codegen.lower import Lowering
from codegen.names import Place, TypeNames, pascal_case
from codegen.refusal import RefusalError
from codegen.rules import rules_for
from codegen.settings import Target


def lower_schema(document: Document, target: Target, names: TypeNames) -> Module:
    lowering = Lowering(document, target, names)
    parts = document.parts("")
    if shapes.kinds(document, parts) != {"object"}:
        raise RefusalError("/type", "type", "an event must be an object")
    parts = shapes.for_type(parts, "object")
    if target.tag:
        _split_by_tag(lowering, parts, target.tag)
    else:
        root = lowering.model(parts, Place((), target.root), target.root)
        lowering.module.definitions[root.name] = root
    lowering.lower_unused_definitions()
    return lowering.module


def _split_by_tag(lowering: Lowering, parts: list[Part], tag: str) -> None:
    document, name = lowering.document, lowering.target.root
    values = shapes.listed_values(document, shapes.property_parts(document, parts, tag)) or []
    if (
        len(values) < 2
        or tag not in shapes.required_keys(parts)
        or not all(isinstance(v, str) for v in values)
    ):
        hint = "the tag must be required, and an enum of two or more strings"
        raise RefusalError(join("", "properties", tag), "enum", hint)

    conditionals = [part for part in parts if _tests_only(document, part, tag)]
    common = without(p.without("if", "then", "else") if p in conditionals else p for p in parts)
    root = lowering.model(common, Place((), name), name)
    variants = [_variant(lowering, root, common, conditionals, tag, value) for value in values]
    # A variant may hold as a datetime what is only a string to the root's rules.
    rules_for(
        document,
        without(common, "properties"),
        [t for v in variants for t in v.times if t not in root.times],
    )

    shared = tuple(f for f in root.fields if all(f in variant.fields for variant in variants))
    base = replace(
        root,
        name=f"{name}Base",
        fields=shared,
        description=f"The fields that do not depend on `{tag}`.",
        is_public=False,
    )
    variants = [
        replace(variant, parent=base, fields=tuple(f for f in variant.fields if f not in shared))
        for variant in variants
    ]
    lowering.module.definitions |= {model.name: model for model in (base, *variants)}
    tag_name = next(field.name for field in root.fields if field.key == tag)
    fields = tuple(field for field in root.fields if field.key != tag)
    description = root.description or f"One of the variants, chosen by `{tag}`."
    lowering.module.union = VariantUnion(name, tag_name, tuple(variants), fields, description)


def _tests_only(document: Document, part: Part, tag: str) -> bool:
    """Whether the `if` of a part looks at nothing but the tag."""
    condition = document.children([part], "if")
    only_keys = not without(condition, "type", "properties", "required")
    return only_keys and shapes.declared_keys(condition) == [tag]


def _variant(
    lowering: Lowering,
    root: Class,
    common: list[Part],
    conditionals: list[Part],
    tag: str,
    value: str,
) -> Class:
    document = lowering.document
    name = lowering.names.claim(Place((), pascal_case(value) + root.name, "Tagged"))
    when = f"when {tag} is {value!r}"
    branches: list[Part] = []
    for part in conditionals:
        is_met = document.accepts(document.children([part], "if"), {tag: value})
        branches += document.children([part], "then" if is_met else "else")
    branches = (
        shapes.for_type(branches, "object")
        if "object" in shapes.kinds(document, branches)
        else branches
    )

    fields, narrowed_keys = [], set()
    for field in root.fields:
        parts = shapes.property_parts(document, common, field.key)
        demands = shapes.property_parts(
            document, without(branches, "additionalProperties"), field.key
        )
        place = Place((field.key, value), pascal_case(value) + pascal_case(field.key), root.name)
        if field.key == tag:
            only = Part(f"{SYNTHETIC}{value}", {"const": value})
            field = replace(field, type=lowering.lower([only], place) or field.type)
        can_narrow = demands and field.key != tag and _can_narrow(document, field, parts + demands)
        if can_narrow and (narrowed := lowering.lower(parts + demands, place)):
            explanation = f"{field.key} must be {narrowed.meaning} {when}"
            field = replace(field, type=narrowed, explanation=explanation)
            narrowed_keys.add(field.key)
        fields.append(
            replace(field, is_required=True)
            if field.key in shapes.required_keys(branches)
            else field
        )

    variant = Class(name, tuple(fields), root.is_closed, description=f"The variant {when}.")
    declared = {field.key for field in fields}
    leftover = [_without_keys(part, narrowed_keys, declared) for part in branches]
    rules = rules_for(document, leftover, variant.times)
    return replace(
        variant, rules=tuple(r._replace(requirement=f"{r.requirement} {when}") for r in rules)
    )


def _can_narrow(document: Document, field: Field, parts: list[Part]) -> bool:
    """A container keeps its type in every variant, so a rule on it is checked instead."""
    return bool(field.type.meaning) or shapes.kinds(document, parts) == {"null"}


def _without_keys(part: Part, narrowed: set[str], declared: set[str]) -> Part:
    """Drop from a branch what the variant's fields already enforce."""
    properties = {k: v for k, v in part.keywords.get("properties", {}).items() if k not in narrowed}
    required = [key for key in part.keywords.get("required", ()) if key not in declared]
    return Part(part.pointer, part.keywords | {"properties": properties, "required": required})
