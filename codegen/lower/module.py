"""Lowers a whole schema to the definitions of one module."""

from collections import defaultdict
from dataclasses import replace

from ..config import Options
from ..definitions import Alias, Class, Definition, Module, Text, reachable
from ..load import Loaded
from ..refusal import RefusalError, Warnings
from ..schema import Schema
from . import recursion, times
from .build import Builder
from .place import Place, Variant


def lower(loaded: Loaded, options: Options, warnings: Warnings) -> Module:
    held_as_text: set[Schema] = set()
    while True:
        builder = Builder(loaded.root if options.root else None, options, warnings, held_as_text)
        module = _lower_once(builder, loaded, options)
        read = times.read_as_text(module.definitions)
        if not read:
            _share_patterns(module.definitions)
            recursion.mark_recursive_unions(module.definitions)
            recursion.drop_endless_defaults(module.definitions, warnings)
            return module
        if options.keeps_datetimes:
            hint = "a date-time is held as a datetime, so no rule may read its text"
            raise RefusalError(next(iter(read.values())).location, hint)
        held_as_text.update(read)


def _lower_once(builder: Builder, loaded: Loaded, options: Options) -> Module:
    case, place = builder.cases.of(loaded.root), Place(loaded.root.location, (), options.root)
    root = builder.lower(case, place, Variant()) if options.root else None
    assert isinstance(root, Alias | Class | None)  # a root has a name, so it is a definition
    module = Module(root, [])
    if options.tag:
        module.untagged_fields = builder.fields_of(case, place, Variant())
    builder.fill_classes()
    for name, node in loaded.definitions.items():
        declared = Place(node.location, ("$defs", name), options.root)
        module.declared[name] = builder.use(builder.cases.of(node), declared)
        builder.fill_classes()
    definitions = builder.finish()
    # Joining unions can leave the alias of an inner one unused.
    untagged = [field.type for field in module.untagged_fields]
    used = set(reachable(filter(None, [root, *module.declared.values(), *untagged])))
    module.definitions = [definition for definition in definitions if definition in used]
    return module


def _share_patterns(definitions: list[Definition]) -> None:
    """Write a pattern once, in an alias that the others narrow."""
    users = defaultdict[str, list[tuple[Alias, Text]]](list)
    for alias in definitions:
        if isinstance(alias, Alias) and isinstance(alias.type, Text) and alias.type.pattern:
            users[alias.type.pattern].append((alias, alias.type))
    for pattern, aliases in users.items():
        if len(aliases) > 1:
            first, bare = aliases[0][0], Text(pattern=pattern)
            base = next((alias for alias, text in aliases if text == bare), None)
            if base is None:
                base = Alias(first.location, ("Text", f"{first.wanted_names[0]}Text"), type=bare)
                definitions.append(base)
            for alias, text in aliases:
                if alias is not base:
                    alias.type = replace(text, pattern=None, base=base)
