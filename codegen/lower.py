"""Lowers the values of a schema to types. What a type cannot say is left to a rule."""

from dataclasses import replace

from codegen import shapes, source
from codegen.definitions import ANY_KEY, NULL, Alias, Class, Field, Module, Type, named
from codegen.document import SYNTHETIC, Document, Json, Part, join, values_of, without
from codegen.messages import meaning
from codegen.names import Place, TypeNames, field_names, pascal_case
from codegen.refusal import RefusalError
from codegen.rules import rules_for
from codegen.scalars import SCALARS, Draft
from codegen.settings import Target

_NULL_TYPE = Type(NULL, "null", is_nullable=True, constant="None")
_STRING = Part(SYNTHETIC, {"type": "string"})
_Identity = frozenset[tuple[str, str]]


class Lowering:
    """Collects the aliases and classes of one schema in `module`."""

    def __init__(self, document: Document, target: Target, names: TypeNames) -> None:
        self.document, self.target, self.names = document, target, names
        self.module = Module()
        self._lowered: dict[_Identity, Type | None] = {}
        self._definitions: dict[_Identity, tuple[str, str]] = {}
        for name, pointer in document.definitions():
            if identity := _identity(document.parts(pointer)):
                self._definitions.setdefault(identity, (name, pointer))

    def lower_unused_definitions(self) -> None:
        for name, pointer in self._definitions.values():
            parts = self.document.parts(pointer)
            if shapes.kinds(self.document, parts) != set(shapes.KINDS):  # else a piece of a rule
                self.lower(parts, Place(("$defs", name), pascal_case(name), self.target.root))

    def lower(self, parts: list[Part], place: Place) -> Type | None:
        """The type of the values that satisfy `parts`, or None if it is plain that none does."""
        parts = _distinct(parts)
        identity = _identity(parts)
        if identity not in self._lowered:
            name, pointer = self._definitions.get(identity, ("", SYNTHETIC))
            released = self._released_name(place.path) or self._released_name(("$defs", name))
            if name and not released:
                place = place.renamed(pascal_case(name))
                released = self.names.claim(replace(place, owner=self.target.root))
            lowered = self._lower(
                parts, replace(place, reserved_name=released or place.reserved_name)
            )
            if lowered and released and released not in self.module.definitions:
                lowered = self._define(Alias(released, lowered.hint), lowered, pointer)
            self._lowered[identity] = lowered
        return self._lowered[identity]

    def model(self, parts: list[Part], place: Place, name: str) -> Class:
        """A class for an object, not yet added to the module."""
        keys = shapes.declared_keys(parts)
        names = field_names(keys, prefer_verbatim=self.target.frozen_throughout)
        found = (self._field(parts, key, names[key], place.member(key, name)) for key in keys)
        fields = tuple(field for field in found if field)
        is_closed = any(
            part.keywords.get("additionalProperties") is False
            and "patternProperties" not in part.keywords
            for part in parts
        )
        model = Class(name, fields, is_closed, description=self._description(parts))

        leftover = without(parts, "type", "properties", "required")
        if is_closed:
            leftover = without(leftover, "additionalProperties", "patternProperties")
        else:
            for key in set(keys) - {field.key for field in fields}:
                holder = next(p for p in parts if key in p.keywords.get("properties", ()))
                leftover.append(Part(holder.pointer, {"properties": {key: False}}))
        return replace(model, rules=tuple(rules_for(self.document, leftover, model.times)))

    def _field(self, parts: list[Part], key: str, name: str, place: Place) -> Field | None:
        holders = (part for part in parts if key in part.keywords.get("properties", ()))
        pointer = next((join(part.pointer, "properties", key) for part in holders), SYNTHETIC)
        is_required = key in shapes.required_keys(parts)
        if pointer != SYNTHETIC and self.document.at(pointer) is False and not is_required:
            return None
        lowered = self.lower(shapes.property_parts(self.document, parts, key), place)
        if lowered is None:
            hint = f"no value of {key!r} can satisfy the schema; declare it beside "
            hint += "`additionalProperties: false`, and check that its constraints agree"
            if pointer == SYNTHETIC:
                raise RefusalError(join(parts[0].pointer, "properties"), "required", hint)
            raise RefusalError(pointer, "properties", hint)
        return Field(name, key, lowered, is_required, self.document.description(pointer))

    def _lower(self, parts: list[Part], place: Place) -> Type | None:
        values = shapes.listed_values(self.document, parts)
        if values is not None and all(isinstance(v, str | int | None) for v in values):
            return self._literal(values, place, parts)
        if choice := self._choice(parts, place):
            return choice
        kinds = shapes.kinds(self.document, parts)
        if kinds == set(shapes.KINDS):
            anything = Type(self._free_form("JsonValue"), is_nullable=True)
            return self._finish(Draft(anything, [], parts), place, parts)

        types = [
            kind for kind in shapes.KINDS if kind in kinds and kind not in ("fraction", "null")
        ]
        if "fraction" in kinds:
            types = [*(name for name in types if name != "integer"), "number"]
        members = [
            self._single(
                parts, name, self._member_place(place, name, len(types), len(kinds - {"fraction"}))
            )
            for name in types
        ]
        if "null" in kinds and self.document.accepts(parts, None):
            members.append(_NULL_TYPE)
        return self._union(members, place)

    def _single(self, parts: list[Part], json_type: str, place: Place) -> Type:
        own = shapes.for_type(parts, "number" if json_type == "integer" else json_type)
        if json_type in SCALARS:
            draft = SCALARS[json_type](own)
            described = meaning(self.document.inline([Part(SYNTHETIC, {"type": json_type}), *own]))
            draft = draft._replace(type=replace(draft.type, meaning=described))
        elif json_type == "array":
            draft = self._array(own, place)
        elif any(values_of("properties", own)):
            model = self.model(own, place, self._claim(place))
            self.module.definitions[model.name] = model
            return Type(named(model.name), times=model.times)
        else:
            draft = self._map(without(own, "properties"), place)
        return self._finish(draft, place, parts)

    def _array(self, parts: list[Part], place: Place) -> Draft:
        items = self.lower(self.document.children(parts, "items"), place.item())
        leftover = without(parts, "items") if items else parts
        items = items or Type(self._free_form("JsonValue"))
        array = Type({"type": "array", "items": items.hint}, times=items.times_under(ANY_KEY))
        return Draft(array, self._container_markers(), leftover)

    def _map(self, parts: list[Part], place: Place) -> Draft:
        can_be_empty = self.document.accepts(parts, {})
        key_parts = self.document.children(parts, "propertyNames")
        value_parts = self.document.children(parts, "additionalProperties")
        typed = ["propertyNames", "additionalProperties"]
        match values_of("patternProperties", parts):
            case [schemas] if (
                len(schemas) == 1 == len(parts) and self.document.inline(value_parts) is False
            ):
                pointer = join(parts[0].pointer, "patternProperties", *schemas)
                key_parts.append(Part(f"{SYNTHETIC}{pointer}", {"pattern": next(iter(schemas))}))
                value_parts = self.document.parts(pointer)
                typed.append("patternProperties")
            case [_, *_]:
                key_parts = value_parts = []

        if key_parts or value_parts:
            inner = replace(place, path=(*place.path, ANY_KEY))
            keys = self.lower([*key_parts, _STRING], inner.renamed(f"{place.name}Key"))
            values = self.lower(value_parts, inner.renamed(f"{place.name}Value"))
            if keys and values and not keys.times:
                hint = {"type": "object", "additionalProperties": values.hint}
                hint |= {"propertyNames": keys.hint} if key_parts else {}
                mapping = Type(
                    hint, can_be_empty_map=can_be_empty, times=values.times_under(ANY_KEY)
                )
                return Draft(mapping, self._container_markers(), without(parts, *typed))
        return Draft(Type(self._free_form("JsonObject"), can_be_empty_map=can_be_empty), [], parts)

    def _literal(self, values: list[Json], place: Place, parts: list[Part]) -> Type | None:
        listed = [value for value in values if value is not None]
        members = [_NULL_TYPE] if None in values else []
        if listed:
            constant = source.literal(listed[0]) if len(listed) == 1 else None
            literal = Type({"enum": listed}, meaning({"enum": listed}), constant=constant)
            markers = () if all(isinstance(value, str) for value in listed) else ("ExactLiteral()",)
            if markers or not constant:
                is_public = not constant and place.path != (self.target.tag,)
                alias = Alias(self._claim(place), literal.hint, markers, is_public=is_public)
                literal = self._define(alias, literal, parts[0].pointer)
            members.insert(0, literal)
        return self._union(members, place)

    def _choice(self, parts: list[Part], place: Place) -> Type | None:
        """A union for an `anyOf` or `oneOf` whose branches differ in type or by a tag."""
        for part in parts:
            for keyword in sorted(part.keywords.keys() & {"anyOf", "oneOf"}):
                rest = without(
                    other.without(keyword) if other is part else other for other in parts
                )
                options = [
                    rest + branch for branch in shapes.branches(self.document, part, keyword)
                ]
                if union := self._disjoint_union(options, place):
                    return union
        return None

    def _disjoint_union(self, options: list[list[Part]], place: Place) -> Type | None:
        live = [(o, kinds) for o in options if (kinds := shapes.kinds(self.document, o))]
        objects = [option for option, kinds in live if kinds == {"object"}]
        # A released class stays a class: its choice becomes a rule.
        can_tag = len(objects) > 1 and not self._released_name(place.path)
        tag = shapes.find_tag(self.document, objects) if can_tag else None
        others = [(option, kinds) for option, kinds in live if not (tag and option in objects)]
        if not shapes.are_disjoint([kinds for _, kinds in others] + [{"object"}] * bool(tag)):
            return None

        non_null = sum(kinds != {"null"} for _, kinds in others) + bool(tag)
        inner = replace(place, path=(*place.path, "|")) if non_null > 1 else place
        members = []
        if tag:
            members.append(self._tagged_union(objects, *tag, place))
        for option, kinds in others:
            option_place = self._member_place(inner, max(kinds), non_null, len(live))
            members += filter(None, [self.lower(option, option_place)])
        return self._union(members, place)

    def _tagged_union(
        self, objects: list[list[Part]], key: str, tags: list[str], place: Place
    ) -> Type:
        models = []
        for parts, tag in zip(objects, tags, strict=True):
            wanted = self._definitions.get(_identity(parts), (f"{pascal_case(tag)}{place.name}",))[
                0
            ]
            name = self.names.claim(place.renamed(pascal_case(wanted)))
            models.append(self.model(shapes.for_type(_distinct(parts), "object"), place, name))
            self.module.definitions[name] = models[-1]
            self._lowered[_identity(parts)] = Type(named(name), times=models[-1].times)
        tag_names = {f.name for model in models for f in model.fields if f.key == key}
        if len(tag_names) > 1:
            raise RefusalError(
                objects[0][-1].pointer, "oneOf", f"another key is spelt like the tag {key!r}"
            )
        hint = {"anyOf": [named(model.name) for model in models]}
        union = Type(hint, times=tuple(time for model in models for time in model.times))
        alias = Alias(
            self._claim(place), hint, (source.call("Tagged", *tag_names),), is_public=True
        )
        return self._define(alias, union, SYNTHETIC)

    def _union(self, members: list[Type], place: Place) -> Type | None:
        if len(members) < 2:
            return members[0] if members else None
        non_null = [member for member in members if member != _NULL_TYPE]
        union = Type(
            {"anyOf": [member.hint for member in members]},
            " or ".join(m.meaning for m in members) if all(m.meaning for m in members) else "",
            is_nullable=any(member.is_nullable for member in members),
            times=tuple(time for member in members for time in member.times),
        )
        if len(non_null) == 1 or not union.meaning:
            return union
        # One error for the union, instead of one for each member.
        explain = source.call("Explain", f"Input should be {union.meaning}")
        return self._define(Alias(self._claim(place), union.hint, (explain,)), union, SYNTHETIC)

    def _member_place(self, place: Place, kind: str, non_null: int, members: int) -> Place:
        """A member gives way where its union needs the name. A nullable class keeps it."""
        needs_name = non_null > 1 or (place.reserved_name and members > 1 and kind != "object")
        return place.renamed(place.name + pascal_case(kind)) if needs_name else place

    def _finish(self, draft: Draft, place: Place, parts: list[Part]) -> Type:
        rules = rules_for(self.document, draft.leftover, draft.type.times)
        markers = (*draft.markers, *map(source.rule, rules))
        if not markers:
            return draft.type
        is_nullable = draft.type.is_nullable and self.document.accepts(parts, None)
        alias = Alias(self._claim(place), draft.type.hint, markers)
        return self._define(alias, replace(draft.type, is_nullable=is_nullable), parts[0].pointer)

    def _define(self, alias: Alias, aliased: Type, pointer: str) -> Type:
        is_definition = any(pointer == known for _, known in self._definitions.values())
        description = self.document.description(pointer) if is_definition else ""
        is_public = alias.is_public or alias.name in self.target.names.values()
        self.module.definitions[alias.name] = replace(
            alias, description=description, is_public=is_public
        )
        return replace(aliased, hint=named(alias.name))

    def _claim(self, place: Place) -> str:
        if place.reserved_name and place.reserved_name not in self.module.definitions:
            return place.reserved_name
        return self.names.claim(place)

    def _released_name(self, path: tuple[str, ...]) -> str | None:
        return self.target.names.get("/".join(path))

    def _description(self, parts: list[Part]) -> str:
        return next(filter(None, (self.document.description(p.pointer) for p in parts)), "")

    def _free_form(self, name: str) -> Json:
        return named(f"Frozen{name}" if self.target.frozen_throughout else name)

    def _container_markers(self) -> list[str]:
        return ["Frozen()"] if self.target.frozen_throughout else []


def _identity(parts: list[Part]) -> _Identity:
    return frozenset((part.pointer, keyword) for part in parts for keyword in part.keywords)


def _distinct(parts: list[Part]) -> list[Part]:
    return [part for index, part in enumerate(parts) if part not in parts[:index]]
