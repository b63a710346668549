"""Stage 1: reads schemas and the files that they refer to, as one graph."""

from .sources import Loaded, load, split_source

__all__ = ["Loaded", "load", "split_source"]
