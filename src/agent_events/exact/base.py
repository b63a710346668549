"""The base of every generated model: frozen, short to construct and strict on the wire."""

import re
from collections import ChainMap
from collections.abc import Callable, Mapping
from copy import deepcopy
from functools import cache, lru_cache, partial
from typing import TYPE_CHECKING, Any, ClassVar, Self

from pydantic import (
    VERSION,
    BaseModel,
    ConfigDict,
    GetCoreSchemaHandler,
    GetJsonSchemaHandler,
    TypeAdapter,
    ValidationError,
)
from pydantic.json_schema import JsonSchemaValue
from pydantic_core import CoreSchema, core_schema

from agent_events.exact.building import BuiltOnFirstUse
from agent_events.exact.containers import FrozenMap, frozen
from agent_events.exact.introspection import DescribedFields, SignatureOnFirstUse
from agent_events.exact.keys import (
    ABSENT,
    JsonDefault,
    Layout,
    is_absent,
    is_none,
    needs_a_fill,
)
from agent_events.exact.read_only import make_read_only
from agent_events.exact.rules import Rule
from agent_events.exact.values import JSON_VALUE_SCHEMA

# Any length limit makes Pydantic refuse lone surrogates.
EXACT = ConfigDict(strict=True, str_min_length=0)

# These versions skip a JSON key that is spelt like a field's Python name, such as `tool_name`.
_JSON_DROPS_PYTHON_NAMES = [int(part) for part in re.findall(r"\d+", VERSION)[:3]] < [2, 14, 2]


class _LayoutOnFirstUse:
    """Waits for the forward references of a model, which hide its fields until they resolve."""

    def __get__(self, instance: object, model: "type[Model]") -> Layout:
        if not model.__pydantic_fields_complete__:
            model.model_rebuild()
        model.__layout__ = layout = Layout(
            model.__pydantic_fields__,
            is_open=is_open(model),
            is_extension=_is_extension(model),
            renamed=ChainMap(*(vars(base).get("__renamed__", {}) for base in model.__mro__)),
            has_rules_on_values=not all(rule.reads_only_keys for rule in model.__rules__),
        )
        return layout


class Model(BuiltOnFirstUse):
    """A JSON object of a schema.

    The class keyword `keys` spells the keys of that class's own fields, as in `keys=to_camel`.
    With `read_only`, the lists and dicts in the class's fields cannot be changed either.
    """

    if TYPE_CHECKING:  # ty and pyrefly read only a literal, and `extra` tells them of keywords
        model_config = ConfigDict(frozen=True, strict=True, extra="forbid")
    else:
        model_config = EXACT | ConfigDict(
            frozen=True,
            serialize_by_alias=True,
            protected_namespaces=(),
            ser_json_inf_nan="constants",  # a NaN that was put into a list must not pass for null
        )

    __layout__: ClassVar[Layout]
    __rules__: ClassVar[tuple[Rule, ...]] = ()
    __renamed__: ClassVar[Mapping[str, str]] = {}  # earlier versions' names, and the present ones
    __keys__: ClassVar[Callable[[str], str] | None] = None

    __read_only__: ClassVar["type[Model] | None"] = None  # the class that asked for it
    __union__: ClassVar[Any] = None  # the `TaggedUnion` that it is a member of

    def __init_subclass__(
        cls, *, keys: Callable[[str], str] | None = None, read_only: bool = False, **config: Any
    ) -> None:
        super().__init_subclass__(**config)
        if read_only:
            cls.__read_only__ = cls
        # Not inherited, so that a field which a program adds keeps the name that it was given.
        inherited = [vars(base).get("__keys__") for base in cls.__mro__[1:]]
        if keys or cls.model_config.get("alias_generator") in inherited:
            cls.model_config["alias_generator"] = keys
        cls.__keys__ = keys
        if "__pydantic_extra__" in vars(cls):
            del cls.__pydantic_extra__  # its default, there for type checkers, would hide the slot
        cls.__layout__ = _LayoutOnFirstUse()  # type: ignore[assignment]
        cls.__signature__ = SignatureOnFirstUse()  # type: ignore[assignment]

    def __init__(self, /, **fields: object) -> None:
        layout = self.__layout__
        if "model_extra" in fields and is_open(type(self)):
            self._init_with_undeclared_keys(fields)
            return
        validate = self.__pydantic_validator__.validate_python
        filled = fields if len(fields) == layout.key_count else layout.with_defaults(fields)
        try:
            if len(filled) == layout.key_count:
                # If every field is there, no other key can be, and looking for one is slow.
                validate(filled, self_instance=self, extra="ignore")
            else:
                validate(filled, self_instance=self, by_name=True, by_alias=False, extra="forbid")
            return
        except ValidationError:
            # The keywords may be spelt as in a dump. That is slower, so it is tried second.
            filled = layout.with_defaults(layout.with_names_for_keys(fields))
        _by_names_or_keys(partial(validate, self_instance=self), filled)

    # Without this flag Pydantic would send outside data through `__init__` too.
    __init__.__pydantic_base_init__ = True  # type: ignore[attr-defined]

    def _init_with_undeclared_keys(self, fields: dict[str, Any]) -> None:
        """The keywords become a document, to be checked together with the undeclared keys."""
        extra, wire_names = fields.pop("model_extra"), self.__layout__.wire_names
        fields = self.__layout__.with_present_names(self.__layout__.with_names_for_keys(fields))
        if not extra or not wire_names.keys() >= fields.keys():
            Model.__init__(self, **fields)  # which also words the error for a misspelt keyword
            return
        if not isinstance(extra, Mapping):
            raise TypeError(f"model_extra must be a mapping, not {type(extra).__name__}")
        for name, key in wire_names.items():
            if key in extra:
                raise ValueError(f"model_extra cannot hold {key!r}, since that is the field {name}")
        document = dict(extra)
        for name, value in self.__layout__.with_defaults(fields).items():
            if isinstance(value, Mapping | list | tuple):  # it may hold keywords of its own
                value = _by_names_or_keys(
                    _field_adapter(self.__class__, name).validate_python, value
                )
            document[wire_names[name]] = value
        self.__pydantic_validator__.validate_python(document, self_instance=self)

    def model_copy(self, *, update: Mapping[str, object] | None = None, deep: bool = False) -> Self:
        """Return a copy with the fields in `update` replaced and validated.

        If `update` changes the tag of a union's member, such as `usage_status`, the copy is of the
        other member's class, though type checkers still see this one.
        """
        original = deepcopy(self) if deep else self
        absent = self._absent_fields()
        kept = {n: original.__dict__[n] for n in self.__layout__.wire_names if n not in absent}
        if original.__pydantic_extra__:
            kept["model_extra"] = original.__pydantic_extra__
        changes, model = self.__layout__.with_names_for_keys(update or {}), type(self)
        tag = self.__union__ and self.__union__.__tag_field__
        if tag in changes and changes[tag] != kept.get(tag):
            model = self.__union__
            kept = {name: value for name, value in kept.items() if value is not None}
        return model(**{**kept, **changes})

    if not TYPE_CHECKING:

        def copy(self, *, include=None, exclude=None, update=None, deep=False):
            """Pydantic's deprecated name for `model_copy`, which there validates nothing."""
            if include is not None or exclude is not None:
                raise TypeError("a copy cannot leave out fields; use model_copy(update=...)")
            return self.model_copy(update=update, deep=deep)

    def __setstate__(self, state: dict[Any, Any]) -> None:
        if self.__read_only__:  # an older pickle holds plain lists and dicts
            for part in ("__dict__", "__pydantic_extra__"):
                if values := state.get(part):
                    state[part] = {name: frozen(value) for name, value in values.items()}
        super().__setstate__(state)

    @classmethod
    def model_construct(cls, _fields_set: set[str] | None = None, **values: object) -> Self:
        """Validate like the constructor: there is no unchecked way to make an event."""
        return cls(**values)

    @classmethod
    def __pydantic_on_complete__(cls) -> None:
        cls.__signature__ = SignatureOnFirstUse()  # type: ignore[assignment]

    @classmethod
    def __get_pydantic_core_schema__(
        cls, source: type[BaseModel], handler: GetCoreSchemaHandler
    ) -> CoreSchema:
        schema = handler(source)
        model: Any = handler.resolve_ref_schema(schema)
        while model["type"] != "model":  # a subclass may add validators around it
            model = model["schema"]
        fields = model["schema"]
        while fields["type"] != "model-fields":
            fields = fields["schema"]

        declared = fields["fields"]
        # `model_fields` is no guide here: it may still be waiting for forward references.
        filled_in = [name for name in declared if _is_filled_in(cls, name, declared[name])]
        for name, field in declared.items():
            _require_key(field, is_filled_in=name in filled_in)
            _stop_at_first_fault(field)
        if cls.__read_only__:
            make_read_only(fields, cls.__read_only__)
        if cls.model_config.get("extra") == "allow":
            fields["extras_keys_schema"] = core_schema.str_schema()
            fields.setdefault("extras_schema", JSON_VALUE_SCHEMA)
        renames = any(
            field.get("validation_alias", name) != name for name, field in declared.items()
        )
        if _JSON_DROPS_PYTHON_NAMES and renames and model["schema"] is fields:
            # Any step before the fields hands them a dict, from which nothing is dropped.
            model["schema"] = core_schema.no_info_before_validator_function(_unchanged, fields)
        tells_null_from_absent = any(
            field.get("serialization_exclude_if") is is_absent for field in declared.values()
        )
        if cls.__rules__ or filled_in:
            model["post_init"] = Model._finish.__name__
        if tells_null_from_absent:
            model["serialization"] = core_schema.wrap_serializer_function_ser_schema(
                Model._dump_without_absent, info_arg=True
            )
        return schema

    @classmethod
    def __get_pydantic_json_schema__(
        cls, schema: CoreSchema, handler: GetJsonSchemaHandler
    ) -> JsonSchemaValue:
        json_schema = handler(schema)
        described = handler.resolve_ref_schema(json_schema)
        properties, declared = described["properties"], cls.model_fields
        # These say nothing, and OpenAI's client closes only an object that has no such keyword.
        if described.get("additionalProperties") in ({}, True):
            del described["additionalProperties"]
        for name, key in cls.__layout__.wire_names.items():
            field = properties.get(key, properties.get(name, {}))
            field.pop("default", None)  # None stands for an absent key, not for null
            if (default := cls.__layout__.written_when_given.get(name)) is not None:
                field["default"] = default.document if isinstance(default, JsonDefault) else default
            if description := declared[name].description:
                field.setdefault("description", description)
        if rules := [rule.schema for rule in cls.__rules__ if rule.is_self_contained]:
            described["allOf"] = rules
        return json_schema

    def _finish(self, context: object) -> None:
        values, layout = self.__dict__, self.__layout__
        for name in layout.filled_in_when_absent:
            if values[name] is ABSENT:
                values[name] = default = layout.written_when_given[name]
                if isinstance(default, JsonDefault):
                    adapter = _field_adapter(self.__class__, name)
                    values[name] = adapter.validate_python(default.document)
                # An undeclared key that is spelt like the field would mark it as given.
                self.__pydantic_fields_set__.discard(name)
        if not layout.has_rules_on_values and not self.__pydantic_extra__:
            # A dump would go through the whole subtree, at every level.
            _enforce_rules_on_keys(self.__class__, frozenset(self.__pydantic_fields_set__))
        elif rules := self.__rules__:
            has_values = layout.has_rules_on_values
            document = self.model_dump(mode="json") if has_values else self._written_keys()
            for rule in rules:
                rule.enforce(document)
        self.model_post_init(context)

    def _written_keys(self) -> dict[str, None]:
        return dict.fromkeys(_declared_items(self) | (self.__pydantic_extra__ or {}))

    def _absent_fields(self) -> set[str]:
        return self.__layout__.written_when_given.keys() - self.__pydantic_fields_set__

    def _dump_without_absent(
        self, dump: core_schema.SerializerFunctionWrapHandler, info: core_schema.SerializationInfo
    ) -> Any:
        dumped = dump(self)
        for name in self._absent_fields():
            dumped.pop(name if info.by_alias is False else self.__layout__.wire_names[name], None)
        return dumped


Model.model_fields = DescribedFields()  # type: ignore[assignment]


class ClosedModel(Model):
    """An object that refuses undeclared keys."""

    model_config = ConfigDict(extra="forbid")


class OpenModel(Model):
    """An object that keeps undeclared keys, in `model_extra`."""

    if TYPE_CHECKING:  # as a field, so that type checkers know the constructors' keyword
        model_extra: dict[str, Any] | None = None
    else:
        model_config = ConfigDict(extra="allow")

        @property
        def model_extra(self):
            extra = self.__pydantic_extra__
            return FrozenMap(extra) if self.__read_only__ and extra is not None else extra


def is_open(model: type[Model]) -> bool:
    """A subclass of an open model may be closed."""
    return model.model_config.get("extra") == "allow"


def _by_names_or_keys(validate: Callable[..., object], value: object) -> object:
    try:
        return validate(value, by_name=True, by_alias=False, extra="forbid")
    except ValidationError as by_names:
        try:
            return validate(value, by_name=True, by_alias=True, extra="forbid")
        except ValidationError as by_either:
            raise min(by_names, by_either, key=ValidationError.error_count) from None


@lru_cache(maxsize=4096)
def _enforce_rules_on_keys(model: type[Model], given: frozenset[str]) -> None:
    """Documents repeat a few sets of keys, so each valid set is checked only once."""
    keys = dict.fromkeys(key for name, key in model.__layout__.wire_names.items() if name in given)
    for rule in model.__rules__:
        rule.enforce(keys)


@cache
def _field_adapter(model: type[Model], name: str) -> TypeAdapter[object]:
    annotation = model.__pydantic_fields__[name].rebuild_annotation()
    return TypeAdapter(annotation)


def _is_filled_in(model: type[Model], name: str, field: Any) -> bool:
    if field.get("serialization_exclude_if") is not is_absent:
        return False
    can_be_confused = is_open(model) and field.get("serialization_alias", name) != name
    return needs_a_fill(field["schema"].get("default"), can_be_confused=can_be_confused)


def _require_key(field: Any, *, is_filled_in: bool) -> None:
    """A default serves constructors and type checkers; a document must have the key."""
    exclude_if = field.get("serialization_exclude_if")
    if field["schema"]["type"] != "default":
        return
    if is_filled_in:
        present = field["schema"]["schema"]
        field["schema"] = core_schema.with_default_schema(present, default_factory=lambda: ABSENT)
    elif exclude_if is not is_none and exclude_if is not is_absent:
        field["schema"] = field["schema"]["schema"]


def _stop_at_first_fault(schema: Any) -> None:
    """A container of a million wrong members must not cost a million errors."""
    if isinstance(schema, dict) and schema.get("type") != "model":
        if schema.get("type") in ("list", "tuple", "dict"):
            schema["fail_fast"] = True
        for key in ("schema", "items_schema", "values_schema", "choices"):
            _stop_at_first_fault(schema.get(key))
    elif isinstance(schema, (list, tuple)):
        for member in schema:
            _stop_at_first_fault(member)


def _is_extension(model: type[Model]) -> bool:
    """Whether a program subclassed a generated model, and so may have loosened it."""
    homes = {base.__module__ for base in model.__mro__ if issubclass(base, Model)}
    return len(homes - {__name__}) > 1


def _unchanged(value: object) -> object:
    return value


def wire_items(model: Model) -> dict[str, object]:
    """Return the keys that `model` writes, with their values still as Python objects.

    It raises TypeError for a program's own subclass, whose output only validation can vouch for.
    """
    layout = type(model).__layout__
    if layout.is_plain:  # the usual case, and dumping spends most of its time here
        wire_names, items = layout.wire_names, {}
        for name, value in model.__dict__.items():
            if value is not None:
                items[wire_names[name]] = value
    elif layout.is_extension:
        raise TypeError(f"{type(model).__name__} is not a generated model")
    else:
        items = _declared_items(model)
    undeclared = model.__pydantic_extra__
    return items | undeclared if undeclared else items


def wire_tree(value: object) -> object:
    """Return a value with every model in it, of whatever subclass, as the dict that it writes."""
    if isinstance(value, Model):
        value = _declared_items(value) | (value.__pydantic_extra__ or {})
    if isinstance(value, dict):
        return {key: wire_tree(member) for key, member in value.items()}
    return [wire_tree(member) for member in value] if isinstance(value, (list, tuple)) else value


def _declared_items(model: Model) -> dict[str, object]:
    layout, values = model.__layout__, model.__dict__
    absent = model._absent_fields()
    return {
        key: values[name]
        for name, key in layout.wire_names.items()
        if name not in absent and (values[name] is not None or name not in layout.omitted_when_none)
    }
