"""The commands `validate`, `summary`, `export` and `trace`, for these events.

Generated from schemas/ by `agent-events generate`. Do not edit.
"""

from agent_events.runtime import main

from .events import SDK

if __name__ == "__main__":
    raise SystemExit(main(sdk=SDK, package=str(__package__)))
