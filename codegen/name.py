"""Stage 4: gives the types and fields of one module names that collide with nothing."""

import builtins
import keyword
import unicodedata
from collections.abc import Callable, Collection, Iterable, Iterator
from dataclasses import dataclass
from itertools import chain, count

from pydantic import BaseModel

from .config import ANY_ITEM, Options
from .definitions import Alias, Array, Class, Definition, Module, Type, Union, alternatives
from .words import in_ascii, snake_case, type_name

# A field named like a builtin type would hide it from the annotations below it.
_RESERVED_FIELDS = frozenset(
    {*keyword.kwlist, *dir(BaseModel), "self", "cls", "mro", "register", "l"}
    | {"bool", "dict", "float", "int", "list", "str", "tuple"}
)
_NEVER = frozenset({*keyword.kwlist, "I", "O"})  # linters refuse those two letters
_BUILTINS = frozenset(dir(builtins))


@dataclass(frozen=True)
class Names:
    types: dict[Definition, str]
    fields: dict[Class, dict[str, str]]
    """By key. A class and its parent agree."""
    second_names: dict[str, str]
    """Further names for a package to export, each with the type that it stands for."""
    renamed: dict[Class, dict[str, str]]
    """The names that a class's own fields had in earlier versions, each with its present name."""


def name(module: Module, options: Options, reserved: Collection[str]) -> Names:
    """`reserved` are the names that the module imports, or must leave to others."""
    fields = _all_field_names(module, options, reserved)
    if options.is_released:
        types = _type_names(module, options, {*_BUILTINS, *reserved}, _plain_names)
        return Names(types, fields, {}, _renamed_fields(module, options, fields))
    # In a script without capitals, a field could hide the class of the same name.
    taken = {*reserved, *(each for names in fields.values() for each in names.values())}
    # A definition that is spelt just as a class would be has the first claim to that name.
    verbatim = [
        (n, each) for n, each in _declared(module) if each.authors_name == n == type_name(n)
    ]
    types = _type_names(module, options, taken, _preferred_names, verbatim)
    return Names(types, fields, _second_names(module, types), {})


def is_usable_name(name: str, reserved: Collection[str]) -> bool:
    is_class_name = name == type_name(name) and name.isidentifier()
    return is_class_name and name not in {*_NEVER, *_BUILTINS} and name not in reserved


def field_names(
    keys: Iterable[str], *, prefer_verbatim: bool, kept: Collection[str] = ()
) -> dict[str, str]:
    """Name each key of one object. Of keys that want one name, the first gets it.

    With `prefer_verbatim`, a key that is already spelt that way comes first. Those in `kept` are
    their own names.
    """
    names = {key: key for key in kept}
    taken, others = {*_RESERVED_FIELDS, *kept}, (key for key in keys if key not in kept)
    for key in sorted(others, key=lambda key: prefer_verbatim and snake_case(key) != key):
        name = snake_case(key) or snake_case(" ".join(unicodedata.name(c, "") for c in key[:2]))
        if not name.isidentifier():
            name = f"field_{name}"
        candidates = chain([name, f"{name}_"], (f"{name.rstrip('_')}_{n}" for n in count(2)))
        names[key] = next(candidate for candidate in candidates if candidate not in taken)
        taken.add(names[key])
    return names


def _type_names(
    module: Module,
    options: Options,
    reserved: Collection[str],
    wanted_by: Callable[[Definition], list[str]],
    first_claims: Iterable[tuple[str, Definition]] = (),
) -> dict[Definition, str]:
    names = {module.root: options.root} if module.root else {}
    for path, pinned in options.names.items():
        if path and (definition := _definition_at(module, path)):
            names.setdefault(definition, pinned)
    taken = {*_NEVER, *reserved, options.root, *options.names.values()}
    for own_name, definition in first_claims:
        if own_name[:1].isalpha() and own_name not in taken:
            taken.add(names.setdefault(definition, own_name))
    # A union takes its author's name before the class inside it does.
    for definition in sorted(
        module.definitions,
        key=lambda d: (d.authors_name is None, isinstance(d, Class) != (d.authors_name is None)),
    ):
        if definition not in names:
            wanted = [w if w[:1].isalpha() else f"Type{w}" for w in wanted_by(definition)]
            candidates = chain(wanted, (f"{wanted[-1]}{n}" for n in count(2)))
            names[definition] = next(name for name in candidates if name not in taken)
            taken.add(names[definition])
    return names


def _preferred_names(definition: Definition) -> list[str]:
    derived = [*definition.wanted_names]
    if definition.authors_name is None:
        return [name for name in derived if name not in _BUILTINS] or [f"{derived[-1]}Type"]
    own = type_name(definition.authors_name)
    return [own, *derived, f"{own}Type"]


def _plain_names(definition: Definition) -> list[str]:
    """An SDK's names are in ASCII, with one capital for each word."""
    return [*map(in_ascii, definition.wanted_names)]


def _second_names(module: Module, types: dict[Definition, str]) -> dict[str, str]:
    """For each definition whose own name the module needs for something else."""
    wanted = [(type_name(authors_name), each) for authors_name, each in _declared(module)]
    second: dict[str, str] = {}
    taken = {*_NEVER, *types.values()}
    for name, definition in wanted:
        if name.isidentifier() and name not in taken:
            second.setdefault(name, types[definition])
    return second


def _declared(module: Module) -> Iterator[tuple[str, Definition]]:
    """Each of the schema's definitions, with its alias or its class."""
    for authors_name, type_ in module.declared.items():
        members = type_.members if isinstance(type_, Union) else (type_,)
        yield from ((authors_name, each) for each in members[:1] if isinstance(each, Alias | Class))


def _renamed_fields(
    module: Module, options: Options, fields: dict[Class, dict[str, str]]
) -> dict[Class, dict[str, str]]:
    renamed: dict[Class, dict[str, str]] = {}
    for (*owner, key), earlier_keys in options.earlier_keys.items():
        leaves = (leaf for type_ in _types_at(module, tuple(owner)) for leaf in alternatives(type_))
        classes = [leaf for leaf in leaves if isinstance(leaf, Class)]
        for model in (*classes, *(each.parent for each in classes if each.parent)):
            for earlier in field_names(earlier_keys, prefer_verbatim=False).values():
                is_free = earlier not in fields[model].values()
                if is_free and any(field.key == key for field in model.fields):
                    renamed.setdefault(model, {})[earlier] = fields[model][key]
    return renamed


def _definition_at(module: Module, path: tuple[str, ...]) -> Definition | None:
    types = _types_at(module, path)
    found = [leaf for type_ in types for leaf in alternatives(type_) if isinstance(leaf, Class)]
    return next((d for d in [*found, *types] if isinstance(d, Alias | Class)), None)


def _types_at(module: Module, path: tuple[str, ...]) -> list[Type]:
    types: list[Type] = [module.root] if module.root else []
    if path[:1] == ("$defs",):
        types, path = [module.declared[path[1]]] if path[1] in module.declared else [], path[2:]
    for step in path:
        leaves = [leaf for type_ in types for leaf in alternatives(type_)]
        types = [leaf.item for leaf in leaves if isinstance(leaf, Array) and step == ANY_ITEM]
        classes = (leaf for leaf in leaves if isinstance(leaf, Class))
        types += [f.type for model in classes for f in model.all_fields if f.key == step]
    return types


def _all_field_names(
    module: Module, options: Options, reserved: Collection[str]
) -> dict[Class, dict[str, str]]:
    families: dict[Class, list[Class]] = {}
    for model in module.definitions:
        if isinstance(model, Class):
            families.setdefault(model.parent or model, []).append(model)
    names: dict[Class, dict[str, str]] = {}
    for models in families.values():
        keys = dict.fromkeys(field.key for model in models for field in model.all_fields)
        # Where names are released, a new key must not take that of an earlier one.
        prefer_verbatim = not options.is_released or options.tag is not None
        kept = {
            k for k in keys if options.keeps_keys and _can_be_a_name(k, {*reserved, options.root})
        }
        shared = field_names(keys, prefer_verbatim=prefer_verbatim, kept=kept)
        names |= dict.fromkeys(models, shared)
    return names


def _can_be_a_name(key: str, reserved: Collection[str]) -> bool:
    """Pydantic takes a leading underscore for a private attribute, and Python normalises names."""
    is_name = key.isidentifier() and key[0] != "_" and unicodedata.is_normalized("NFKC", key)
    return is_name and key not in _RESERVED_FIELDS and key not in reserved
