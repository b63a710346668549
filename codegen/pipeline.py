"""Runs the stages on one schema."""

import sys
import traceback
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from .config import Options
from .definitions import Module
from .emit.module import Code, emit
from .emit.runtime import RESERVED
from .load import Loaded, split_source
from .lower import lower
from .lower.place import Place
from .name import Names, name
from .refusal import Location, RefusalError, Warnings
from .schema import Schema

TOO_DEEP_TO = "its references and choices nest too deeply to {}".format


@dataclass(frozen=True)
class Compiled:
    module: Module
    names: Names
    code: Code


def compile_schema(
    loaded: Loaded,
    options: Options,
    warnings: Warnings,
    *,
    definitions_module: str,
    reserved: Collection[str] = (),
) -> Compiled:
    module = lower(loaded, options, warnings)
    names = name(module, options, {*RESERVED, *reserved})
    return Compiled(module, names, emit(module, names, options, definitions_module))


@contextmanager
def within_the_stack(source: str | Path, stage: str, frames: int | None = None) -> Iterator[None]:
    """Turns a `RecursionError` into a refusal that names the stage and the place.

    `frames` is how many the work may add to the stack, if that is fewer than Python allows.
    """
    limit = sys.getrecursionlimit()
    if frames:
        sys.setrecursionlimit(len([*traceback.walk_stack(None)]) + frames)
    try:
        yield
    except RecursionError as error:
        place = _innermost_place(error) or Location(str(split_source(source)[0]))
        raise RefusalError(place, f"{stage}; split the schema") from None
    finally:
        sys.setrecursionlimit(limit)


def _innermost_place(error: RecursionError) -> Location | None:
    """The place of the schema that the deepest frame was working on."""
    for frame, _ in reversed([*traceback.walk_tb(error.__traceback__)]):
        for value in frame.f_locals.values():
            if isinstance(value, Schema | Place):
                return value.location
    return None
