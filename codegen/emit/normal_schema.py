"""Writes definitions as the schema that datamodel-code-generator is given.

It has only the forms that the library gets right: no `allOf` but for a base class, and a name for
each type with limits, which `declarations` states. What Pydantic would read otherwise than JSON
Schema does refers to `exact`.
"""

from ..definitions import (
    Alias,
    Array,
    Checked,
    Choice,
    Class,
    DateTimeType,
    Definition,
    Map,
    Number,
    Plain,
    Text,
    Tuple,
    Type,
    Union,
    alternatives,
)
from ..name import Names
from ..schema import Json
from .runtime import MODULE_OF

_FREE_FORM = {
    Plain.ANY_VALUE: "JsonValue",
    Plain.ANY_OBJECT: "JsonObject",
    Plain.NON_OBJECT: "NonObject",
}


class NormalSchema:
    def __init__(self, names: Names, *, is_frozen: bool) -> None:
        self.definitions: dict[str, Json] = {}
        self.seen_through: set[Alias] = set()
        """Mere second names, which other types do not use."""
        self._names, self._is_frozen = names, is_frozen

    def add(self, definition: Definition) -> None:
        self.definitions[self._names.types[definition]] = (
            self.of(definition.type, is_in_alias=True)
            if isinstance(definition, Alias)
            else self._object(definition)
        )

    def imported(self, name: str, module: str = "") -> Json:
        source = {"module": module or MODULE_OF[name], "name": name}
        self.definitions[name] = {"x-python-import": source}
        return reference(name)

    def of(self, type_: Type, *, is_in_alias: bool = False) -> Json:
        """An alias may be used outside any model, and so without a model's strictness."""

        def inner(part: Type) -> Json:
            return self.of(part, is_in_alias=is_in_alias)

        match type_:
            case Alias() if set(alternatives(type_)) == {Plain.NULL}:
                return inner(Plain.NULL)  # `|` cannot join an alias of None to None
            case Alias(type=Alias() as target) if type_ in self.seen_through:
                return inner(target)
            case Alias() | Class():
                return reference(self._names.types[type_])
            case Plain():
                return self._plain(type_, is_in_alias)
            case Text(base=base):
                return inner(base) if base else {"type": "string"}
            case DateTimeType(is_utc):
                return self.imported("UtcDateTime" if is_utc else "DateTime")
            case Number(is_whole, ()):
                return self.imported("Integer" if is_whole else "Number")
            case Number(is_whole):
                return {"type": "integer" if is_whole else "number"}
            case Choice():
                return {"enum": list(type_.values)}
            case Array(item):
                return {"type": "array", "items": inner(item)}
            case Tuple(items, _, rest):
                # The library has only tuples of one length; the template derives the others.
                members = [*map(inner, [*items, rest] if rest else items)]
                lengths = {"minItems": len(members), "maxItems": len(members)}
                return {"type": "array", "prefixItems": members, **lengths}
            case Map(key, value):
                keys = {} if key == Text() else {"propertyNames": inner(key)}
                return {"type": "object", "additionalProperties": inner(value), **keys}
            case Union(members):
                return {"anyOf": [*map(inner, members)]}
            case Checked(checked):
                return inner(checked)

    def _plain(self, type_: Plain, is_in_alias: bool) -> Json:
        if type_ in _FREE_FORM:
            return self.imported(f"{'Frozen' if self._is_frozen else ''}{_FREE_FORM[type_]}")
        if type_ is Plain.BOOLEAN:
            return self.imported("StrictBool") if is_in_alias else {"type": "boolean"}
        if type_ is Plain.NULL:
            return {"type": "null"}
        return self.imported("Date" if type_ is Plain.DATE else "Nothing")

    def _object(self, model: Class) -> Json:
        # Python names, since a key such as `__pydantic_extra__` would upset the library.
        name_of, fields = library_names(model, self._names), model.stated_fields
        schema = {
            "type": "object",
            "properties": {name_of[field.key]: self.of(field.type) for field in fields},
            "required": [name_of[field.key] for field in fields if field.is_required],
        }
        if model.superclasses:
            schema["allOf"] = [*map(self.of, model.superclasses)]
        if not model.parent and model.others not in (Plain.ANY_VALUE, Plain.NOTHING):
            schema["additionalProperties"] = self.of(model.others)
        return schema


def library_names(model: Class, names: Names) -> dict[str, str]:
    """What the library is told that the fields are called, by their keys.

    It would merge the type of a field with that of the field which it overrides, so it is not shown
    that there is one.
    """
    inherited = {field.key for base in model.bases for field in base.all_fields}
    suffix = f"_as_{names.types[model]}_has_it"
    return {key: name + suffix * (key in inherited) for key, name in names.fields[model].items()}


def reference(name: str) -> Json:
    return {"$ref": f"#/$defs/{name}"}
