"""Turns any JSON Schema into models that are exact and typed, or refuses by name.

The stages are load, check, lower, name and emit; `pipeline` runs them. This folder is imported as
`agent_events.codegen`: through a link in a checkout, and as a copy in a wheel.
"""
