"""What holds for the calls within a block: the fields of `usage_context`, and the open span."""

from collections.abc import Callable, Mapping
from types import FrameType

from agent_events.runtime.marks import UNATTRIBUTED
from agent_events.runtime.recording.block import Block
from agent_events.runtime.recording.schemas import UsageSchema
from agent_events.runtime.recording.stack import ContextStack, Layer
from agent_events.runtime.recording.thread_pools import carry_into_pools

usage_contexts: "ContextStack[ContextFields]" = ContextStack("agent_events.usage_context")
open_spans: ContextStack[str] = ContextStack("agent_events.spans")
"""The ids of the spans that are open in each task and thread."""


surroundings: list[Callable[[], object]] = []
"""An adapter adds a function here to learn what it returned where each `usage_context` began."""


class ContextFields(dict[str, object]):
    """The fields of one `usage_context`. All the packages of a process share them."""

    began_in: dict[Callable[[], object], object]
    """What each of the `surroundings` returned."""

    def __init__(self, schema: UsageSchema, fields: Mapping[str, object]) -> None:
        super().__init__(schema.checked(schema.context_keywords, fields))
        self.schema = schema
        self._adapted: dict[UsageSchema, tuple[dict[str, object], list[str]]] = {}

    def adapted_to(self, schema: UsageSchema) -> tuple[dict[str, object], list[str]]:
        """Those that another package's schema has, and the names of those whose value it refuses."""
        if schema not in self._adapted:
            known = {name: value for name, value in self.items() if schema.can_share(name)}
            refused = [name for name, value in known.items() if not schema.accepts(name, value)]
            for name in refused:  # an outer block's value, such as another tenant, must not show
                del known[name]
                for stand_in in (UNATTRIBUTED, None):
                    if schema.accepts(name, stand_in):
                        known[name] = stand_in
            self._adapted[schema] = known, refused
        return self._adapted[schema]


class UsageContext(Block):
    """The block that `usage_context` returns."""

    def __init__(self, schema: UsageSchema, fields: Mapping[str, object]) -> None:
        self._fields = ContextFields(schema, fields)

    def _open(self, generator: FrameType | None) -> None:
        carry_into_pools(usage_contexts, open_spans)
        self._fields.began_in = {look: look() for look in surroundings}
        self._layer = usage_contexts.push(self._fields, generator)

    def _close(self, error: BaseException | None) -> None:
        if not self._layer.leave(error) and error is None:
            raise RuntimeError(
                "this usage_context was entered in another task or thread, so it did not apply to"
                " the calls here. Enter and leave it in the same one."
            )


def push_span(event_id: str, generator: FrameType | None = None) -> Layer[str]:
    carry_into_pools(usage_contexts, open_spans)
    return open_spans.push(event_id, generator)


def context_fields() -> dict[str, object]:
    """The fields in force here, from the blocks of any package, in a new dict."""
    merged: dict[str, object] = {}
    for layer in usage_contexts.layers():
        merged |= layer.value
    return merged


def innermost_span_id() -> str | None:
    layers = open_spans.layers()
    return layers[-1].value if layers else None
