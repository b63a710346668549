"""`python -m codegen` is `agent-events generate`, for a checkout."""

import sys

from agent_events.cli import main

raise SystemExit(main(["generate", *sys.argv[1:]]))
