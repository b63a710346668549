"""Turns any JSON Schema into models that are exact and typed, or refuses by name.

The stages are load, check, lower, name and emit; `pipeline` runs them. A wheel holds this package
as `agent_events.codegen`, so its own imports are relative.
"""
