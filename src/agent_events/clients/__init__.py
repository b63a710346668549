"""Records every model call of a vendor's client, or of an httpx client, by watching its HTTP."""

from typing import ParamSpec, Protocol, TypeVar, cast, overload

from agent_events.clients.vendors import bind
from agent_events.runtime.recording.adapters import UsageAdapter
from agent_events.runtime.recording.usage import BaseUsageRecorder

__all__ = ["instrument"]

_Client = TypeVar("_Client")
_Fields = ParamSpec("_Fields")


class _Recorder(Protocol[_Fields]):
    """A generated `UsageRecorder`, which shows type checkers the fields of its own schema."""

    def _take_fields(self, *arguments: _Fields.args, **fields: _Fields.kwargs) -> None: ...


@overload
def instrument(
    client: _Client,
    recorder: _Recorder[_Fields],
    /,
    *arguments: _Fields.args,
    **fields: _Fields.kwargs,
) -> _Client: ...
@overload
def instrument(client: _Client, recorder: BaseUsageRecorder) -> _Client: ...
@overload
def instrument(client: _Client, *, recorder: BaseUsageRecorder, **fields: object) -> _Client: ...
def instrument(client: _Client, recorder: object, **fields: object) -> _Client:  # type: ignore[misc]
    """Emit a usage event for each HTTP attempt at a model call, and return the same client.

    The recorder and the fields hold for this client and for copies that are made of it later.
    Instrumenting it again replaces them.
    """
    bind(client, UsageAdapter(cast("BaseUsageRecorder", recorder), fields))
    return client
