"""Records every model call of an OpenAI, Anthropic or google-genai client."""

from typing import TypeVar, Unpack

from agent_events.clients.transport import Route, watch
from agent_events.clients.vendors import vendor_of
from agent_events.models.usage_keywords import UsageFields
from agent_events.recording.adapters import UsageAdapter
from agent_events.recording.checks import check_keywords
from agent_events.recording.usage import UsageRecorder

__all__ = ["instrument"]

_Client = TypeVar("_Client")


def instrument(client: _Client, recorder: UsageRecorder, **fields: Unpack[UsageFields]) -> _Client:
    """Emit a usage event for each HTTP attempt at a model call, and return the same client.

    Instrumenting it again replaces the recorder and the fields.
    """
    adapter = UsageAdapter(recorder, check_keywords(UsageFields, fields))
    adapter.start({}, {})  # so that a missing field fails here, and not at each call
    vendor = vendor_of(client)
    for http_client in vendor.http_clients:
        watch(http_client, Route(vendor.base_url, vendor.name, adapter))
    return client
