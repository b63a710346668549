"""All that a generated SDK imports, beside `agent_events.exact`. It knows no particular schema.

Applications commit code that uses these names, so they are public. Each loads on first use. The last
few lead to the bills and the commands, which are built on the rest of the runtime.
"""

from importlib import import_module
from typing import TYPE_CHECKING

_NAMES_BY_MODULE = {
    "runtime.codec": "dumps loads parse to_dict upgrade",
    "runtime.errors": "InvalidEventError",
    "runtime.jsonl": "JsonlSink LogSource OnInvalid read_events",
    "runtime.recording.agent": "BaseAgentRecorder",
    "runtime.recording.context": "UsageContext",
    "runtime.recording.flushing": "flush",
    "runtime.recording.keeping": "keep_context",
    "runtime.recording.schemas": "AgentSchema UsageSchema",
    "runtime.recording.spans": "BaseLlmSpan Parent TaskSpan ToolSpan",
    "runtime.recording.usage": "BaseCall BaseModelRecorder BaseUsageRecorder",
    "runtime.samples": "deterministic sample_agent_event sample_usage_event",
    "runtime.sdk": "Sdk Version",
    "billing.chunks": "LogPath",
    "billing.rates": "Rates",
    "billing.summary": "Group Summary Totals summarize",
    "billing.tables": "Table read_table",
    "cli": "main",
}

if TYPE_CHECKING:
    from agent_events.billing.chunks import LogPath as LogPath
    from agent_events.billing.rates import Rates as Rates
    from agent_events.billing.summary import (
        Group as Group,
        Summary as Summary,
        Totals as Totals,
        summarize as summarize,
    )
    from agent_events.billing.tables import Table as Table, read_table as read_table
    from agent_events.cli import main as main
    from agent_events.runtime.codec import (
        dumps as dumps,
        loads as loads,
        parse as parse,
        to_dict as to_dict,
        upgrade as upgrade,
    )
    from agent_events.runtime.errors import InvalidEventError as InvalidEventError
    from agent_events.runtime.jsonl import (
        JsonlSink as JsonlSink,
        LogSource as LogSource,
        OnInvalid as OnInvalid,
        read_events as read_events,
    )
    from agent_events.runtime.recording.agent import BaseAgentRecorder as BaseAgentRecorder
    from agent_events.runtime.recording.context import UsageContext as UsageContext
    from agent_events.runtime.recording.flushing import flush as flush
    from agent_events.runtime.recording.keeping import keep_context as keep_context
    from agent_events.runtime.recording.schemas import (
        AgentSchema as AgentSchema,
        UsageSchema as UsageSchema,
    )
    from agent_events.runtime.recording.spans import (
        BaseLlmSpan as BaseLlmSpan,
        Parent as Parent,
        TaskSpan as TaskSpan,
        ToolSpan as ToolSpan,
    )
    from agent_events.runtime.recording.usage import (
        BaseCall as BaseCall,
        BaseModelRecorder as BaseModelRecorder,
        BaseUsageRecorder as BaseUsageRecorder,
    )
    from agent_events.runtime.samples import (
        deterministic as deterministic,
        sample_agent_event as sample_agent_event,
        sample_usage_event as sample_usage_event,
    )
    from agent_events.runtime.sdk import Sdk as Sdk, Version as Version
else:
    _MODULES = {name: m for m, names in _NAMES_BY_MODULE.items() for name in names.split()}
    __all__ = sorted(_MODULES)

    def __getattr__(name: str) -> object:
        if name not in _MODULES:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        globals()[name] = getattr(import_module(f"agent_events.{_MODULES[name]}"), name)
        return globals()[name]
