"""Written by hand, for the pickled events of the first release, which name this module."""

from agent_events.exact import FrozenMap

__all__ = ["FrozenMap"]
