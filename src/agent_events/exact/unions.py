"""Unions of models that are told apart by one constant key."""

from collections.abc import Iterable, Mapping
from typing import Any, ClassVar, get_args

from pydantic import BaseModel, GetCoreSchemaHandler
from pydantic_core import CoreSchema, core_schema

from agent_events.exact.base import Model
from agent_events.exact.building import BuiltOnFirstUse
from agent_events.exact.keys import wire_name
from agent_events.exact.rules import RULE_ERROR


class Tagged:
    """Marks a union of models in which the JSON key `tag` picks the member."""

    def __init__(self, tag: str) -> None:
        self.tag = tag

    def field_of(self, member: type[Model]) -> str:
        fields = member.__pydantic_fields__
        return next(name for name in fields if wire_name(name, fields[name]) == self.tag)

    def by_value(self, members: Iterable[type[Model]]) -> dict[str, type[Model]]:
        return {
            value: member
            for member in members
            for value in get_args(member.__pydantic_fields__[self.field_of(member)].annotation)
        }

    def schema_of(
        self, members: Iterable[type[Model]], handler: GetCoreSchemaHandler
    ) -> CoreSchema:
        by_value = self.by_value(members)
        # A document's key, or else an attribute.
        names = dict.fromkeys([self.tag, *map(self.field_of, by_value.values())])
        paths: list[list[str | int]] = [[name] for name in names]

        def tag_of(value: object) -> object:
            found = value if isinstance(value, dict) else getattr(value, "__dict__", {})
            tag = next((found[name] for name in names if name in found), None)
            return tag if isinstance(tag, str) else None

        # Pydantic would find its own method before a field such as `schema_`.
        by_lookup = paths if len(paths) > 1 else self.tag
        return core_schema.tagged_union_schema(
            {value: handler.generate_schema(member) for value, member in by_value.items()},
            discriminator=tag_of if self.tag in dir(Model) else by_lookup,
            custom_error_type=RULE_ERROR,
            custom_error_message=f"{self.tag} must be {' or '.join(map(repr, by_value))}",
            custom_error_context={"subject": self.tag},
        )

    def __get_pydantic_core_schema__(
        self, source: object, handler: GetCoreSchemaHandler
    ) -> CoreSchema:
        return self.schema_of(get_args(source), handler)


class _UnionMetaclass(type(BaseModel)):  # type: ignore[misc]
    def __call__(cls, /, **fields: object) -> Any:
        value = fields.get(cls.__tag_field__)
        if isinstance(value, str) and value in cls.__members__:
            return cls.__members__[value](**fields)
        return cls.model_validate({cls.__tag__: value})  # raises the error that names the tag

    def __instancecheck__(cls, instance: object) -> bool:
        return cls.__subclasscheck__(type(instance))

    def __subclasscheck__(cls, subclass: type) -> bool:
        return subclass is cls or issubclass(subclass, tuple(cls.__members__.values()))


class TaggedUnion(BuiltOnFirstUse, metaclass=_UnionMetaclass):
    """A tagged union as a class, so that it can be called, and used with isinstance and FastAPI."""

    __tag__: ClassVar[str]
    __tag_field__: ClassVar[str]
    __members__: ClassVar[Mapping[str, type[Model]]] = {}

    def __init_subclass__(cls, *, tag: str, members: Iterable[type[Model]]) -> None:
        super().__init_subclass__()
        cls.__tag__, cls.__members__ = tag, Tagged(tag).by_value(members)
        cls.__tag_field__ = Tagged(tag).field_of(next(iter(cls.__members__.values())))
        for member in cls.__members__.values():
            member.__union__ = cls

    @classmethod
    def __get_pydantic_core_schema__(
        cls, source: type[BaseModel], handler: GetCoreSchemaHandler
    ) -> CoreSchema:
        return Tagged(cls.__tag__).schema_of(cls.__members__.values(), handler)
