"""Typed, schema-exact events for LLM token usage and agent steps.

These names are those of `agent_events.models`, the SDK that is generated from the shipped schemas.
It loads on first use, so that a program with a generated package of its own never loads it.
"""

from typing import TYPE_CHECKING

__version__ = "0.2.0"

if TYPE_CHECKING:
    from agent_events import models as models
    from agent_events.models import *  # noqa: F403 (a schema change adds names)
else:

    def __getattr__(name: str) -> object:
        from importlib import import_module
        from importlib.util import find_spec

        if name == "models":
            return import_module("agent_events.models")
        # `from agent_events import exact` asks here before it imports that submodule.
        may_be_public = name[:1] != "_" and name.isidentifier()
        if name == "__all__" or (may_be_public and not find_spec(f"{__name__}.{name}")):
            models = import_module("agent_events.models")
            if name == "__all__" or name in models.__all__:
                globals()[name] = getattr(models, name)
                return globals()[name]
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")

    def __dir__() -> list[str]:
        return sorted({*globals(), *__getattr__("__all__")})
