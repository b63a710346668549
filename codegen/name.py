"""Stage 4: gives the types and fields of one module names that collide with nothing."""

import builtins
import keyword
import unicodedata
from collections.abc import Collection, Iterable
from dataclasses import dataclass
from itertools import chain, count

from pydantic import BaseModel

from .config import ANY_ITEM, Options
from .definitions import Alias, Array, Class, Definition, Module, Type, alternatives
from .words import snake_case

# A field named like a builtin type would hide it from the annotations below it.
_RESERVED_FIELDS = frozenset(
    {*keyword.kwlist, *dir(BaseModel), "self", "cls", "mro", "register", "l"}
    | {"bool", "dict", "float", "int", "list", "str", "tuple"}
)
_RESERVED_TYPES = frozenset({*keyword.kwlist, *dir(builtins), "I", "O"})


@dataclass(frozen=True)
class Names:
    types: dict[Definition, str]
    fields: dict[Class, dict[str, str]]
    """By key. A class and its parent agree."""


def name(module: Module, options: Options, reserved: Collection[str]) -> Names:
    """`reserved` are the names that the module imports, or must leave to others."""
    return Names(_type_names(module, options, reserved), _all_field_names(module, options))


def is_usable_root(name: str, reserved: Collection[str]) -> bool:
    is_class_name = name.isascii() and name.isalnum() and name[:1].isupper()
    return is_class_name and name not in _RESERVED_TYPES and name not in reserved


def field_names(keys: Iterable[str], *, prefer_verbatim: bool) -> dict[str, str]:
    """Name each key of one object. Of keys that want one name, the first gets it.

    With `prefer_verbatim`, a key that is already spelt that way comes first.
    """
    names: dict[str, str] = {}
    taken = set(_RESERVED_FIELDS)
    for key in sorted(keys, key=lambda key: prefer_verbatim and snake_case(key) != key):
        name = snake_case(key) or snake_case(" ".join(unicodedata.name(c, "") for c in key[:2]))
        if not name.isidentifier():
            name = f"field_{name}"
        candidates = chain([name, f"{name}_"], (f"{name.rstrip('_')}_{n}" for n in count(2)))
        names[key] = next(candidate for candidate in candidates if candidate not in taken)
        taken.add(names[key])
    return names


def _type_names(
    module: Module, options: Options, reserved: Collection[str]
) -> dict[Definition, str]:
    names = {module.root: options.root}
    for path, pinned in options.names.items():
        if path and (definition := _definition_at(module, path)):
            names.setdefault(definition, pinned)
    taken = {*_RESERVED_TYPES, *reserved, options.root, *options.names.values()}
    # A union takes its author's name before the class inside it does.
    for definition in sorted(
        module.definitions,
        key=lambda d: (d.authors_name is None, isinstance(d, Class) != (d.authors_name is None)),
    ):
        if definition not in names:
            wanted = [w if w[:1].isalpha() else f"Type{w}" for w in definition.wanted_names]
            candidates = chain(wanted, (f"{wanted[-1]}{n}" for n in count(2)))
            names[definition] = next(name for name in candidates if name not in taken)
            taken.add(names[definition])
    return names


def _definition_at(module: Module, path: tuple[str, ...]) -> Definition | None:
    types: list[Type] = [module.root]
    if path[:1] == ("$defs",):
        types, path = [module.declared[path[1]]] if path[1] in module.declared else [], path[2:]
    for step in path:
        leaves = [leaf for type_ in types for leaf in alternatives(type_)]
        types = [leaf.item for leaf in leaves if isinstance(leaf, Array) and step == ANY_ITEM]
        classes = (leaf for leaf in leaves if isinstance(leaf, Class))
        types += [f.type for model in classes for f in model.all_fields if f.key == step]
    found = [leaf for type_ in types for leaf in alternatives(type_) if isinstance(leaf, Class)]
    return next((d for d in [*found, *types] if isinstance(d, Alias | Class)), None)


def _all_field_names(module: Module, options: Options) -> dict[Class, dict[str, str]]:
    families: dict[Class, list[Class]] = {}
    for model in module.definitions:
        if isinstance(model, Class):
            families.setdefault(model.parent or model, []).append(model)
    names: dict[Class, dict[str, str]] = {}
    for models in families.values():
        keys = dict.fromkeys(field.key for model in models for field in model.all_fields)
        # Where names are released, a new key must not take that of an earlier one.
        shared = field_names(
            keys, prefer_verbatim=not options.is_released or options.tag is not None
        )
        names |= dict.fromkeys(models, shared)
    return names
