"""What the generator is told beyond a schema, and its limits."""

from collections.abc import Mapping
from dataclasses import dataclass, field

MAX_FILE_BYTES = 64 * 1024 * 1024
MAX_DEPTH = 100
"""Levels of JSON nesting in one file."""
MAX_ALIASED_VALUES = 1_000_000
"""Keys and values that the aliases of one YAML file may add. A long text counts as several."""
MAX_COMBINATIONS = 256
"""Alternatives that several `oneOf` and `anyOf` of one value may multiply to."""
MAX_TYPES = 20_000
"""Classes and aliases in one module."""

ANY_ITEM = "*"
LINE_LENGTH = 88  # ruff's and black's own


@dataclass(frozen=True)
class Options:
    root: str
    """The name of the type of a whole document. It is empty for a file of definitions alone."""
    has_defaults: bool = False
    """Whether an absent key reads as its `default`."""
    tag: str | None = None
    """A key whose `if`/`then` rules split the root into one class for each value."""
    names: Mapping[tuple[str, ...], str] = field(default_factory=dict)
    """Released names by their keys in a document, so that no edit moves one or splits its class."""
    earlier_keys: Mapping[tuple[str, ...], tuple[str, ...]] = field(default_factory=dict)
    """The keys that a property had in earlier versions, by its place in a document."""
    is_released: bool = False
    """Whether programs rely on these models, so that an edit must keep their names and shapes."""
    keeps_keys: bool = False
    """Whether a field is spelt as its key, where Python allows that."""
    frozen_throughout: bool = False
    """Whether arrays and maps are typed as a `Sequence` and a `Mapping`, and are read-only."""
    keeps_datetimes: bool = False
    """Refuse a rule on the text of a date-time, instead of holding that value as a string."""
