"""Reads the events of a log, and says where and why one is bad."""

import os
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from io import TextIOBase
from typing import IO, Any, Literal, TypeAlias, TypeVar, cast, overload

from typing_extensions import TypeForm

from agent_events.models import AgentEvent, UsageEvent
from agent_events.models.events import AnyAgentEvent, AnyUsageEvent, CurrentEvent, Event, Kind
from agent_events.runtime import codec
from agent_events.runtime.codec.kinds import classes_of
from agent_events.runtime.errors import InvalidEventError
from agent_events.runtime.jsonl.records import Records, split
from agent_events.runtime.jsonl.targets import expanded

_Own = TypeVar("_Own")
_Source: TypeAlias = str | os.PathLike[str] | IO[bytes]
_OnInvalid: TypeAlias = Callable[[InvalidEventError], object] | None
_BUFFER_BYTES = 128 * 1024  # the default holds only ten events


@overload
def read_events(
    path: _Source, *, kind: Literal["usage"], upgrade: Literal[True], on_invalid: _OnInvalid = None
) -> Iterator[UsageEvent]: ...
@overload
def read_events(
    path: _Source, *, kind: Literal["agent"], upgrade: Literal[True], on_invalid: _OnInvalid = None
) -> Iterator[AgentEvent]: ...
@overload
def read_events(
    path: _Source, *, upgrade: Literal[True], on_invalid: _OnInvalid = None
) -> Iterator[CurrentEvent]: ...
@overload
def read_events(
    path: _Source, *, kind: Literal["usage"], upgrade: bool = False, on_invalid: _OnInvalid = None
) -> Iterator[AnyUsageEvent]: ...
@overload
def read_events(
    path: _Source, *, kind: Literal["agent"], upgrade: bool = False, on_invalid: _OnInvalid = None
) -> Iterator[AnyAgentEvent]: ...
@overload
def read_events(
    path: _Source, *, kind: Kind | None = None, upgrade: bool = False, on_invalid: _OnInvalid = None
) -> Iterator[Event]: ...
@overload
def read_events(
    path: _Source, *, model: type[_Own], on_invalid: _OnInvalid = None
) -> Iterator[_Own]: ...
@overload
def read_events(
    path: _Source, *, model: TypeForm[_Own], on_invalid: _OnInvalid = None
) -> Iterator[_Own]: ...
def read_events(
    path: _Source,
    *,
    on_invalid: _OnInvalid = None,
    kind: Kind | None = None,
    upgrade: bool = False,
    model: Any = None,
) -> Iterator[Any]:
    """Stream the events of a log, from a path or a binary stream.

    The name's suffix decides the format: `.json` is one event or an array, `.gz` is compressed,
    and anything else is JSON Lines. A bad event raises `InvalidEventError`, unless `on_invalid`
    takes it; then reading goes on. With `kind`, valid events of other kinds are skipped.

    With `upgrade`, each event comes in the current version, and one that cannot be upgraded counts
    as bad. `model` is a type that was generated from your own schema, for a log of such events.
    """
    if model is not None and (kind or upgrade):
        raise TypeError(
            "kind and upgrade are for usage and agent events; leave them out with model"
        )
    wanted: Any = object if kind is None else classes_of(kind)
    with opened_log(path) as (name, _, records):
        for line, record in records:
            try:
                if isinstance(record, InvalidEventError):
                    raise record
                event: Any = codec.loads(record, model=model)
                if upgrade and isinstance(event, wanted):
                    event = codec.upgrade(event)
            except InvalidEventError as error:
                error.file, error.line = name, line
                if on_invalid is None:
                    raise
                on_invalid(error)
            else:
                if isinstance(event, wanted):
                    yield event


@contextmanager
def opened_log(source: _Source) -> Iterator[tuple[str, IO[bytes], Records]]:
    """The name of a log, its stream as it is stored, and the text of each of its events."""
    if isinstance(source, TextIOBase):
        raise TypeError("read_events needs a binary stream, such as sys.stdin.buffer")
    with ExitStack() as opened:
        stored: IO[bytes]
        if isinstance(source, (str, os.PathLike)):
            name = os.fspath(source)
            stored = opened.enter_context(expanded(source).open("rb", _BUFFER_BYTES))
        else:
            name, stored = str(getattr(source, "name", "") or "<stream>"), source
        stream = stored
        if name.lower().endswith(".gz"):
            import gzip  # slow to import, and most logs are plain

            if not isinstance(stream, gzip.GzipFile):
                stream = cast("IO[bytes]", opened.enter_context(gzip.open(stream)))
        yield name, stored, split(stream, name.lower().removesuffix(".gz"))
