"""The `agent-events` command. Needs the extra `cli`."""

import sys
from collections.abc import Sequence


def main(argv: Sequence[str] | None = None) -> int:
    try:
        from agent_events.cli.commands import run
    except ModuleNotFoundError as error:
        if not str(error.name).startswith("rich"):
            raise
        print(
            "agent-events needs the extra `cli`: install agent-events[cli], or `pip install rich`",
            file=sys.stderr,
        )
        return 2
    return run(argv)
