"""Says which extra to install, when an optional package is missing."""

from collections.abc import Iterator
from contextlib import contextmanager


@contextmanager
def needs_extra(extra: str) -> Iterator[None]:
    try:
        yield
    except ImportError as error:
        message = f"this needs the extra `{extra}`: install agent-events[{extra}]"
        raise ImportError(message) from error
