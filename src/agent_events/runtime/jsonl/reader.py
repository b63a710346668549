"""Reads the events of a log, and says where and why one is bad."""

import os
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from io import TextIOBase
from typing import IO, Any, TypeAlias, cast

from agent_events.runtime import codec
from agent_events.runtime.errors import InvalidEventError
from agent_events.runtime.jsonl.records import Records, split
from agent_events.runtime.jsonl.targets import expanded
from agent_events.runtime.sdk import Sdk

LogSource: TypeAlias = str | os.PathLike[str] | IO[bytes]
OnInvalid: TypeAlias = Callable[[InvalidEventError], object] | None
_BUFFER_BYTES = 128 * 1024  # the default holds only ten events


def read_events(
    sdk: Sdk,
    path: LogSource,
    *,
    on_invalid: OnInvalid = None,
    kind: str | None = None,
    upgrade: bool = False,
    model: object = None,
) -> Iterator[Any]:
    if model is not None and (kind or upgrade):
        raise TypeError(
            "kind and upgrade are for usage and agent events; leave them out with model"
        )
    wanted: Any = object if kind is None else sdk.classes_of(kind)
    with opened_log(path) as (name, _, records):
        for line, record in records:
            try:
                if isinstance(record, InvalidEventError):
                    raise record
                event = codec.loads(sdk, record, None, model)
                if upgrade and isinstance(event, wanted):
                    event = codec.upgrade(sdk, event)
            except InvalidEventError as error:
                error.file, error.line = name, line
                if on_invalid is None:
                    raise
                on_invalid(error)
            else:
                if isinstance(event, wanted):
                    yield event


@contextmanager
def opened_log(source: LogSource) -> Iterator[tuple[str, IO[bytes], Records]]:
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
