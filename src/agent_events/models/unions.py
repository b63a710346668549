"""Unions of models that are told apart by one constant key."""

from collections.abc import Iterable, Mapping
from typing import Any, ClassVar, get_args

from pydantic import BaseModel, GetCoreSchemaHandler
from pydantic_core import CoreSchema, core_schema

from agent_events.models.base import BuiltOnFirstUse, Model
from agent_events.models.rules import RULE_ERROR


class Tagged:
    """Marks a union of models in which the field `tag` picks the member."""

    def __init__(self, tag: str) -> None:
        self.tag = tag

    def by_value(self, members: Iterable[type[Model]]) -> dict[str, type[Model]]:
        return {get_args(member.model_fields[self.tag].annotation)[0]: member for member in members}

    def schema_of(
        self, members: Iterable[type[Model]], handler: GetCoreSchemaHandler
    ) -> CoreSchema:
        by_value = self.by_value(members)
        key = next(iter(by_value.values())).__layout__.wire_names[self.tag]
        paths: list[list[str | int]] = [[key], [self.tag]]  # a document's key, or an attribute
        return core_schema.tagged_union_schema(
            {value: handler.generate_schema(member) for value, member in by_value.items()},
            discriminator=key if key == self.tag else paths,
            custom_error_type=RULE_ERROR,
            custom_error_message=f"{key} must be {' or '.join(map(repr, by_value))}",
            custom_error_context={"subject": key},
        )

    def __get_pydantic_core_schema__(
        self, source: object, handler: GetCoreSchemaHandler
    ) -> CoreSchema:
        return self.schema_of(get_args(source), handler)


class _UnionMetaclass(type(BaseModel)):  # type: ignore[misc]
    def __call__(cls, /, **fields: object) -> Any:
        value = fields.get(cls.__tag__)
        if isinstance(value, str) and value in cls.__members__:
            return cls.__members__[value](**fields)
        return cls.model_validate(fields)  # raises the error that names the tag

    def __instancecheck__(cls, instance: object) -> bool:
        return cls.__subclasscheck__(type(instance))

    def __subclasscheck__(cls, subclass: type) -> bool:
        return subclass is cls or issubclass(subclass, tuple(cls.__members__.values()))


class TaggedUnion(BuiltOnFirstUse, metaclass=_UnionMetaclass):
    """A tagged union as a class, so that it can be called, and used with isinstance and FastAPI."""

    __tag__: ClassVar[str]
    __members__: ClassVar[Mapping[str, type[Model]]] = {}

    def __init_subclass__(cls, *, tag: str, members: Iterable[type[Model]]) -> None:
        super().__init_subclass__()
        cls.__tag__, cls.__members__ = tag, Tagged(tag).by_value(members)

    @classmethod
    def __get_pydantic_core_schema__(
        cls, source: type[BaseModel], handler: GetCoreSchemaHandler
    ) -> CoreSchema:
        return Tagged(cls.__tag__).schema_of(cls.__members__.values(), handler)
