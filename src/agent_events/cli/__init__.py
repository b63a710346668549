"""The `agent-events` command."""

from agent_events.cli.commands import main

__all__ = ["main"]
