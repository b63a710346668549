"""Stage 1: reads a schema and the files that it refers to, as one graph."""

from .graph import Loaded, load, split_source

__all__ = ["Loaded", "load", "split_source"]
