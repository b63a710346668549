"""Reads these events from JSON and from logs.

Generated from schemas/ by `agent-events generate`. Do not edit.
"""

from collections.abc import Iterator, Mapping
from typing import Literal, TypeVar, overload

from agent_events import runtime
from agent_events.runtime import LogSource, OnInvalid
from typing_extensions import TypeForm

from .agent import AgentEvent
from .events import SDK, AnyAgentEvent, AnyUsageEvent, CurrentEvent, Event, Kind
from .usage import UsageEvent

_Own = TypeVar("_Own")
_Decoded = Mapping[str, object]


@overload
def loads(data: bytes | str, *, kind: Literal["usage"]) -> AnyUsageEvent: ...
@overload
def loads(data: bytes | str, *, kind: Literal["agent"]) -> AnyAgentEvent: ...
@overload
def loads(data: bytes | str, *, kind: Kind | None = None) -> Event: ...
@overload
def loads(data: bytes | str, *, model: type[_Own]) -> _Own: ...
@overload
def loads(data: bytes | str, *, model: TypeForm[_Own]) -> _Own: ...
def loads(
    data: bytes | str, *, kind: Kind | None = None, model: object = None
) -> object:
    """Read one event from JSON. A bad event, or one not of `kind`, raises.

    `model` is a type that was generated from another schema, to read the JSON as that.
    """
    return runtime.loads(SDK, data, kind, model)


@overload
def parse(mapping: _Decoded, *, kind: Literal["usage"]) -> AnyUsageEvent: ...
@overload
def parse(mapping: _Decoded, *, kind: Literal["agent"]) -> AnyAgentEvent: ...
@overload
def parse(mapping: _Decoded, *, kind: Kind | None = None) -> Event: ...
def parse(mapping: _Decoded, *, kind: Kind | None = None) -> object:
    """Read one event from decoded JSON. A bad event, or one not of `kind`, raises."""
    return runtime.parse(SDK, mapping, kind)


@overload
def upgrade(event: AnyUsageEvent) -> UsageEvent: ...
@overload
def upgrade(event: AnyAgentEvent) -> AgentEvent: ...
@overload
def upgrade(event: Event) -> CurrentEvent: ...
def upgrade(event: Event) -> object:
    """Return the same event in the current version of its kind, or raise.

    Renamed keys take their new names, and newly required keys take their defaults.
    """
    return runtime.upgrade(SDK, event)


@overload
def read_events(
    path: LogSource,
    *,
    kind: Literal["usage"],
    upgrade: Literal[True],
    on_invalid: OnInvalid = None,
) -> Iterator[UsageEvent]: ...
@overload
def read_events(
    path: LogSource,
    *,
    kind: Literal["agent"],
    upgrade: Literal[True],
    on_invalid: OnInvalid = None,
) -> Iterator[AgentEvent]: ...
@overload
def read_events(
    path: LogSource, *, upgrade: Literal[True], on_invalid: OnInvalid = None
) -> Iterator[CurrentEvent]: ...
@overload
def read_events(
    path: LogSource,
    *,
    kind: Literal["usage"],
    upgrade: bool = False,
    on_invalid: OnInvalid = None,
) -> Iterator[AnyUsageEvent]: ...
@overload
def read_events(
    path: LogSource,
    *,
    kind: Literal["agent"],
    upgrade: bool = False,
    on_invalid: OnInvalid = None,
) -> Iterator[AnyAgentEvent]: ...
@overload
def read_events(
    path: LogSource,
    *,
    kind: Kind | None = None,
    upgrade: bool = False,
    on_invalid: OnInvalid = None,
) -> Iterator[Event]: ...
@overload
def read_events(
    path: LogSource, *, model: type[_Own], on_invalid: OnInvalid = None
) -> Iterator[_Own]: ...
@overload
def read_events(
    path: LogSource, *, model: TypeForm[_Own], on_invalid: OnInvalid = None
) -> Iterator[_Own]: ...
def read_events(
    path: LogSource,
    *,
    on_invalid: OnInvalid = None,
    kind: Kind | None = None,
    upgrade: bool = False,
    model: object = None,
) -> Iterator[object]:
    """Stream the events of a log, from a path or a binary stream.

    The name's suffix decides the format: `.json` is one event or an array, `.gz` is
    compressed, and anything else is JSON Lines. A bad event raises, unless `on_invalid`
    takes it. With `kind`, valid events of other kinds are skipped. With `upgrade`, each
    event comes in the current version, and one that cannot counts as bad.
    """
    return runtime.read_events(
        SDK, path, on_invalid=on_invalid, kind=kind, upgrade=upgrade, model=model
    )
