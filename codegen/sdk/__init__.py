"""Generates this project's own models, in src/agent_events/models, from schemas/."""
