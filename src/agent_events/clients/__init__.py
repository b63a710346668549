"""Records every model call of a vendor's client, or of an httpx client, by watching its HTTP."""

from typing import TypeVar, Unpack

from agent_events.clients.vendors import bind
from agent_events.models.usage_keywords import UsageFields
from agent_events.runtime.recording.adapters import UsageAdapter, UsageRecorder

__all__ = ["instrument"]

_Client = TypeVar("_Client")


def instrument(client: _Client, recorder: UsageRecorder, **fields: Unpack[UsageFields]) -> _Client:
    """Emit a usage event for each HTTP attempt at a model call, and return the same client.

    The recorder and the fields hold for this client and for copies that are made of it later.
    Instrumenting it again replaces them.
    """
    adapter = UsageAdapter(recorder, fields)
    adapter.check_fields()
    bind(client, adapter)
    return client
