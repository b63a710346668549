"""Sets the parts of a model directly, for a builder whose values are already validated."""

from pydantic import BaseModel

_SLOTS = ("__dict__", "__pydantic_fields_set__", "__pydantic_extra__", "__pydantic_private__")
set_values, set_given, set_extra, set_private = (vars(BaseModel)[slot].__set__ for slot in _SLOTS)
