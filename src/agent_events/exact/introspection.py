"""What other libraries read off a model's class. Each is worked out only when one asks."""

from inspect import Parameter, Signature

from pydantic import BaseModel
from pydantic.fields import FieldInfo


class SignatureOnFirstUse:
    """Pydantic's would show the keys and not the names, and a model has none until it is built."""

    def __get__(self, instance: object, model: type[BaseModel]) -> Signature:
        if not model.__pydantic_fields_complete__:
            model.model_rebuild()
        parameters = [
            Parameter(
                name,
                Parameter.KEYWORD_ONLY,
                default=Parameter.empty if field.is_required() else field.default,
                annotation=field.rebuild_annotation(),
            )
            for name, field in model.__pydantic_fields__.items()
        ]
        return Signature(parameters, return_annotation=None)


class DescribedFields:
    """`model_fields`, in which each field has its docstring as its description."""

    def __get__(self, instance: object, model: type[BaseModel]) -> dict[str, FieldInfo]:
        from agent_events.exact.descriptions import field_descriptions  # it is slow to import

        fields: dict[str, FieldInfo] = getattr(model, "__pydantic_fields__", {})
        for name, description in field_descriptions(model).items():
            if name in fields and fields[name].description is None:
                fields[name].description = description
        return fields
