"""Reads token counts out of provider responses. One module a wire format; no provider SDK."""

from agent_events.runtime.providers.reading import Reading

__all__ = ["Reading"]
