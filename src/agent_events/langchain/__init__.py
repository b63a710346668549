"""Records LangChain's model calls, and its agents' runs. Needs the extra `langchain`."""

try:
    import langchain_core  # noqa: F401
except ImportError as error:
    message = "agent_events.langchain needs the extra `langchain`: agent-events[langchain]"
    raise ImportError(message) from error

from agent_events.langchain.handler import UsageCallbackHandler

__all__ = ["UsageCallbackHandler"]
