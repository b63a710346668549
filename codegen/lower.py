"""Lowers the values of a schema to types. What a type cannot say is left to a rule."""

from dataclasses import replace

from codegen import choices, shapes, source
from codegen.definitions import ANY_KEY, NULL_TYPE, Alias, Class, Field, Module, Type, named
from codegen.document import SYNTHETIC, Document, Json, Part, join, values_of, without
from codegen.messages import meaning
from codegen.names import Place, TypeNames, field_names, pascal_case
from codegen.refusal import RefusalError
from codegen.rules import rules_for
from codegen.scalars import SCALARS, Draft
from codegen.settings import Target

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
            released = self.released_name(place.path) or self.released_name(("$defs", name))
            if name and not released:
                place = place.renamed(pascal_case(name))
                released = self.names.claim(replace(place, owner=self.target.root))
            lowered = self._lower(
                parts, replace(place, reserved_name=released or place.reserved_name)
            )
            if lowered and released and released not in self.module.definitions:
                lowered = self.define(Alias(released, lowered.hint), lowered, pointer)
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
        if choice := choices.lower_choice(self, parts, place):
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
        count = len(kinds - {"fraction"})
        members = [
            self._single(parts, name, choices.member_place(place, name, len(types), count))
            for name in types
        ]
        if "null" in kinds and self.document.accepts(parts, None):
            members.append(NULL_TYPE)
        return choices.union(self, members, place)

    def _single(self, parts: list[Part], json_type: str, place: Place) -> Type:
        own = shapes.for_type(parts, "number" if json_type == "integer" else json_type)
        if json_type in SCALARS:
            draft = SCALARS[json_type](own)
            described = meaning(self.document.inline([Part(SYNTHETIC, {"type": json_type}), *own]))
            draft = draft._replace(type=replace(draft.type, meaning=described))
        elif json_type == "array":
            draft = self._array(own, place)
        elif any(values_of("properties", own)):
            model = self.model(own, place, self.claim(place))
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
        members = [NULL_TYPE] if None in values else []
        if listed:
            constant = source.literal(listed[0]) if len(listed) == 1 else None
            literal = Type({"enum": listed}, meaning({"enum": listed}), constant=constant)
            markers = () if all(isinstance(value, str) for value in listed) else ("ExactLiteral()",)
            if markers or not constant:
                is_public = not constant and place.path != (self.target.tag,)
                alias = Alias(self.claim(place), literal.hint, markers, is_public=is_public)
                literal = self.define(alias, literal, parts[0].pointer)
            members.insert(0, literal)
        return choices.union(self, members, place)

    def tagged_member(self, parts: list[Part], tag: str, place: Place) -> Class:
        """Add the class for one branch of a tagged union, named for its definition or its tag."""
        identity = _identity(parts)
        wanted, _ = self._definitions.get(identity, (pascal_case(tag) + place.name, SYNTHETIC))
        name = self.names.claim(place.renamed(pascal_case(wanted)))
        model = self.model(shapes.for_type(_distinct(parts), "object"), place, name)
        self.module.definitions[name] = model
        self._lowered[identity] = Type(named(name), times=model.times)
        return model

    def _finish(self, draft: Draft, place: Place, parts: list[Part]) -> Type:
        rules = rules_for(self.document, draft.leftover, draft.type.times)
        markers = (*draft.markers, *map(source.rule, rules))
        if not markers:
            return draft.type
        is_nullable = draft.type.is_nullable and self.document.accepts(parts, None)
        alias = Alias(self.claim(place), draft.type.hint, markers)
        return self.define(alias, replace(draft.type, is_nullable=is_nullable), parts[0].pointer)

    def define(self, alias: Alias, aliased: Type, pointer: str) -> Type:
        is_definition = any(pointer == known for _, known in self._definitions.values())
        description = self.document.description(pointer) if is_definition else ""
        is_public = alias.is_public or alias.name in self.target.names.values()
        self.module.definitions[alias.name] = replace(
            alias, description=description, is_public=is_public
        )
        return replace(aliased, hint=named(alias.name))

    def claim(self, place: Place) -> str:
        if place.reserved_name and place.reserved_name not in self.module.definitions:
            return place.reserved_name
        return self.names.claim(place)

    def released_name(self, path: tuple[str, ...]) -> str | None:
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
