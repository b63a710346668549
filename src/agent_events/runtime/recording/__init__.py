"""Builders that fill in events and hand them to a sink."""
