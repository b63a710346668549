"""Records LangChain's model calls, and its agents' runs. Needs the extra `langchain`."""

from agent_events.runtime.extras import needs_extra

with needs_extra("langchain"):
    import langchain_core  # noqa: F401

from agent_events.langchain.handler import UsageCallbackHandler

__all__ = ["UsageCallbackHandler"]
