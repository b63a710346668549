"""Arrays and maps that Pydantic has no form for: tuples by length, and read-only ones."""

from collections.abc import Sequence
from typing import Any, NoReturn, Self, TypeVar, Unpack, get_args, get_origin

from pydantic import GetCoreSchemaHandler, GetJsonSchemaHandler
from pydantic.json_schema import JsonSchemaValue
from pydantic_core import CoreSchema, core_schema

_Value = TypeVar("_Value")


def _refuse(self: object, *args: object, **kwargs: object) -> NoReturn:
    raise TypeError("this event is frozen; use model_copy(update=...) to get a changed copy")


class FrozenMap(dict[str, _Value]):
    """A read-only, hashable map. It subclasses dict because orjson writes those natively."""

    __slots__ = ()

    def __hash__(self) -> int:  # type: ignore[override]
        return hash(frozenset(self.items()))

    def __reduce__(self) -> tuple[type[Self], tuple[dict[str, _Value]]]:
        return type(self), (dict(self),)

    __setitem__ = __delitem__ = __ior__ = _refuse
    clear = pop = popitem = setdefault = update = _refuse


class FrozenList(list[_Value]):
    """A read-only, hashable list. Unlike a tuple, it equals the list that it was made from."""

    __slots__ = ()

    def __hash__(self) -> int:  # type: ignore[override]
        return hash(tuple(self))

    def __reduce__(self) -> tuple[type[Self], tuple[list[_Value]]]:
        return type(self), (list(self),)

    __setitem__ = __delitem__ = __iadd__ = __imul__ = _refuse
    append = clear = extend = insert = pop = remove = reverse = sort = _refuse


EMPTY_MAP: Any = FrozenMap()


def frozen(value: object) -> object:
    """A read-only copy of the lists and dicts in a value. A model in it freezes its own."""
    if type(value) is list:
        return FrozenList([item if type(item) is str else frozen(item) for item in value])
    if type(value) is dict:
        return FrozenMap({key: frozen(member) for key, member in value.items()})
    return tuple(map(frozen, value)) if type(value) is tuple else value


class Frozen:
    """Stores a `Mapping` as a FrozenMap, and a `Sequence` as a tuple."""

    def __get_pydantic_core_schema__(
        self, source: object, handler: GetCoreSchemaHandler
    ) -> CoreSchema:
        match [handler.generate_schema(member) for member in get_args(source)]:
            case [keys, values]:
                as_dict = core_schema.dict_schema(keys, values, strict=False)
                return core_schema.no_info_after_validator_function(FrozenMap, as_dict)
            case items:
                as_tuple = core_schema.tuple_schema(items, variadic_item_index=0)
                return core_schema.no_info_before_validator_function(_list_to_tuple, as_tuple)

    def __get_pydantic_json_schema__(
        self, schema: CoreSchema, handler: GetJsonSchemaHandler
    ) -> JsonSchemaValue:
        described = handler(schema)
        # Pydantic's `patternProperties` would leave keys that miss the pattern unrestricted.
        for pattern, values in described.pop("patternProperties", {}).items():
            described.setdefault("propertyNames", {})["pattern"] = pattern
            described["additionalProperties"] = values
        return described


class Positional:
    """Reads an array as the member of a union of tuples that has its length.

    The longest may end in `*tuple[T, ...]`.
    """

    def __get_pydantic_core_schema__(
        self, source: object, handler: GetCoreSchemaHandler
    ) -> CoreSchema:
        forms = [source] if get_origin(source) is tuple else get_args(source)
        schemas = [_tuple_schema(get_args(form), handler) for form in forms]
        by_length = {len(s["items_schema"]) - ("variadic_item_index" in s): s for s in schemas}
        shortest, longest = min(by_length), max(by_length)

        def nearest_length(value: object) -> int:
            return min(max(len(value), shortest), longest) if isinstance(value, tuple) else longest

        as_tuple = (
            core_schema.tagged_union_schema(dict(by_length), nearest_length)
            if shortest < longest
            else schemas[0]
        )
        return core_schema.no_info_before_validator_function(_list_to_tuple, as_tuple)


def _tuple_schema(items: Sequence[Any], handler: GetCoreSchemaHandler) -> core_schema.TupleSchema:
    *first, last = items or [None]
    if get_origin(last) is Unpack:  # what `*tuple[...]` becomes once its names are resolved
        last = next(iter(get_args(last)[0]))
    is_open = getattr(last, "__unpacked__", False)
    members = [*first, get_args(last)[0]] if is_open else items
    return core_schema.tuple_schema(
        [handler.generate_schema(member) for member in members],
        variadic_item_index=len(first) if is_open else None,
        strict=True,
    )


def _list_to_tuple(value: object) -> object:
    return tuple(value) if isinstance(value, list) else value
