"""Reads and writes the models that a program generated from a schema of its own."""

from functools import cache
from typing import Any

from pydantic import TypeAdapter, ValidationError
from pydantic_core import to_json

from agent_events.exact import Model, TaggedUnion
from agent_events.runtime.codec.text import decoded
from agent_events.runtime.errors import from_pydantic


def load_as(model: Any, data: bytes | str) -> Any:
    document = decoded(data)
    try:
        return _adapter(model).validate_python(document)
    except ValidationError as error:
        raise from_pydantic(error, is_tagged=type(model) is type(TaggedUnion)) from None


def dump_own(instance: Model) -> bytes:
    """A list in a model can be changed after validation, so the result is read back first."""
    written = to_json(instance.model_dump(mode="json", warnings=False))
    classes = (base for base in type(instance).__mro__ if issubclass(base, Model))
    load_as(next(model for model in classes if not model.__layout__.is_extension), written)
    return written


@cache
def _adapter(model: Any) -> TypeAdapter[object]:
    return TypeAdapter(model)
