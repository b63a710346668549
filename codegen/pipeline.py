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
from .load import Loaded
from .lower import lower
from .name import Names, name
from .refusal import Location, RefusalError, Warnings

_FRAMES = 850  # of Python's usual 1,000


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
def within_the_stack(file: Path) -> Iterator[None]:
    """Pydantic builds nested models by recursion. A program must have room for that, and more."""
    limit = sys.getrecursionlimit()
    sys.setrecursionlimit(len([*traceback.walk_stack(None)]) + _FRAMES)
    try:
        yield
    except RecursionError:
        hint = "it nests more classes in a row, about 35, than Pydantic can build on Python's stack"
        raise RefusalError(Location(str(file)), f"{hint}; split the schema") from None
    finally:
        sys.setrecursionlimit(limit)
