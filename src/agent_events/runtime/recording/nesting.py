"""Bills a call once when it is recorded twice: from outside, and by the client that sends it.

The outer call is that of a framework, or a block by hand. If both have the same sink, the client's
request is billed, since it sees the most, and it takes over the outer call's fields.
"""

from collections.abc import Mapping, Sequence
from types import FrameType
from typing import NamedTuple, Protocol

from agent_events.runtime.providers import Reading
from agent_events.runtime.recording.schemas import UsageSchema
from agent_events.runtime.recording.stack import ContextStack
from agent_events.runtime.shapes import UsageShape

_waiting: "ContextStack[OuterCall]" = ContextStack("agent_events.outer_calls")


class Request(Protocol):
    """A call that a client sends."""

    reading: Reading
    model: object
    event: UsageShape | None

    @property
    def is_open(self) -> bool: ...


class Bill(NamedTuple):
    """Where events go. The fields of one package mean nothing to another, so each has its own."""

    sink: object
    schema: UsageSchema


class Inheritance(NamedTuple):
    """The fields that a request takes over, from the nearest to the farthest."""

    own: Mapping[str, object]
    of_model: Mapping[str, object]
    inferred: Mapping[str, object]


class OuterCall:
    """A call whose request an instrumented client may be about to send, in this context."""

    def __init__(
        self,
        recorded_by: object,
        bill: Bill,
        models: Sequence[object],
        inheritance: Inheritance,
        generator: FrameType | None = None,
    ) -> None:
        """`recorded_by` is the adapter, or None for a block by hand.

        `models` are the names that the request may have. Without any, every request fits.
        """
        self._recorded_by, self._bill, self.inheritance = recorded_by, bill, inheritance
        self._models = models
        self.requests: list[Request] = []
        """Those that were sent meanwhile, to the same model."""
        self.other_requests: list[Request] = []
        self._layer = _waiting.push(self, generator)

    def stop_waiting(self) -> None:
        """A later request in this context is another call."""
        self._layer.withdraw()


def outer_call_of(request: Request, recorded_by: object, bill: Bill) -> OuterCall | None:
    """The newest waiting call for the request's model, preferring one with no request yet.

    A call that is in another bill is kept there too.
    """
    waiting = [
        call
        for call in _waiting.values()
        if call._recorded_by is not recorded_by and call._bill == bill
    ]
    name = _bare_name(request.model)
    fitting = [c for c in waiting if not c._models or name in map(_bare_name, c._models)]
    outer = min(reversed(fitting), key=lambda call: bool(call.requests), default=None)
    if outer:
        outer.requests.append(request)
    for call in waiting:
        # The answer will show whether it was that call's. A block by hand may surround a framework.
        if outer is None or (call is not outer and call._recorded_by is None):
            call.other_requests.append(request)
    return outer


def have_one_answer(first: Reading, second: Reading) -> bool:
    ours, theirs = first.counts, second.counts
    if not (ours and theirs and may_have_one_answer(first, second)):
        return False
    return all(ours[name] == theirs[name] for name in ("input_tokens", "output_tokens"))


def may_have_one_answer(first: Reading, second: Reading) -> bool:
    return not (
        first.response_id and second.response_id and first.response_id != second.response_id
    )


def _bare_name(model: object) -> str:
    return str(model).rpartition("/")[2]
