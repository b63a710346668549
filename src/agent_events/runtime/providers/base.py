"""What the wire formats share: the counts, a reader's state, and access to a response's fields."""

import math
from collections.abc import Mapping, Sequence
from decimal import Decimal
from numbers import Real
from types import MappingProxyType
from typing import Any, NamedTuple, Protocol, TypedDict

from pydantic import BaseModel

from agent_events.runtime import marks

_MEDIA = ("audio", "image", "video")
_MOST_USD = 9000  # a detail can hold no more, in the unit of a stated cost


class Fields(Protocol):
    """The fields of one object in a response. A missing one is None, like a null one."""

    def get(self, name: str, /) -> Any: ...


class Counts(TypedDict):
    """Input includes cached tokens, and output includes reasoning."""

    input_tokens: int
    output_tokens: int
    provider_total_tokens: int | None
    input_token_details: dict[str, int]
    output_token_details: dict[str, int]


class OtherModel(NamedTuple):
    """The tokens of a second model inside one answer, which get an event of their own."""

    name: object
    counts: Counts


class Reader:
    """Follows one response, or the chunks of one stream, in one wire format."""

    # Class attributes, so that a reader costs nothing to create.
    counts: Counts | None = None
    is_final = False
    """Whether `counts` are the last word, and not a running total."""
    is_unfinished = False
    """Whether the answer has begun, and its end has not been seen."""
    operation = "chat"
    """What sort of call this is, in the words of OpenTelemetry's conventions."""
    model: object = None
    response_id: object = None
    request_id: object = None
    tier: object = None
    speed: object = None
    region: object = None
    """These three are as the provider spells them. Each can change the price of every token."""
    charges: Mapping[str, int] = MappingProxyType({})
    """The details that bear on the price, and are not tokens."""
    other_models: Sequence[OtherModel] = ()

    @staticmethod
    def recognises(body: Fields) -> bool:
        raise NotImplementedError

    def read(self, body: Fields) -> None:
        raise NotImplementedError

    def read_whole(self, body: Fields) -> None:
        """Read a body that the caller says is a whole response, where the format cannot tell."""
        self.read(body)

    @staticmethod
    def opens_response(body: Fields) -> bool:
        """Whether this can only be the start of a response, or all of one."""
        return False

    def is_other_response(self, later: "Reader") -> bool:
        """Whether a new reader, which has read one body after this one's, is at another response."""
        if self.response_id and later.response_id:
            return self.response_id != later.response_id
        return bool(self.request_id and later.request_id and self.request_id != later.request_id)

    def charge(self, fee: str, number: object) -> None:
        """Note how many of something, such as searches, are paid for beside the tokens."""
        if number := detail(number):
            self.charges = {**self.charges, marks.FEE + fee: number}

    def state_cost(self, usd: object) -> None:
        if (
            isinstance(usd, (int, float, Decimal))
            and type(usd) is not bool
            and 0 <= usd < _MOST_USD
        ):
            self.charges = {**self.charges, marks.STATED_COST: round(Decimal(str(usd)) * 10**12)}

    def identify(self, model: object, response_id: object) -> None:
        self.model = model or self.model
        self.response_id = response_id or self.response_id


class ChoiceReader(Reader):
    """For a format whose response holds several answers, which each end in their own time."""

    _unfinished: frozenset[object] = frozenset()
    _finished: frozenset[object] = frozenset()

    def _follow(self, index: object, finish_reason: object) -> None:
        if finish_reason:
            self._finished |= {index}
            self._unfinished -= {index}
        elif index not in self._unfinished and index not in self._finished:
            self._unfinished |= {index}


class _Attributes:
    def __init__(self, source: object) -> None:
        self._source = source

    def get(self, name: str, /) -> Any:
        return getattr(self._source, name, None)


_NO_FIELDS: Fields = {}


def fields(source: Any) -> Fields:
    """View a dict or an SDK's object by field name, without converting what it holds."""
    if type(source) is dict:
        return source
    if source is None:
        return _NO_FIELDS
    if isinstance(source, BaseModel):  # getattr is slow to miss on these
        undeclared = source.__pydantic_extra__
        return source.__dict__ | undeclared if undeclared else source.__dict__
    return source if isinstance(source, (_Attributes, Mapping)) else _Attributes(source)


def is_null(body: Fields, name: str) -> bool:
    """Whether the field is there, and null. Mostly that is the same as missing."""
    return isinstance(body, (dict, Mapping)) and body.get(name, True) is None


def entries(source: object) -> list[Fields]:
    if source is None or not isinstance(source, (list, Sequence)):  # the second test is slow
        return []
    return [fields(entry) for entry in source]


def count(value: object) -> int | None:
    """A count that the totals depend on. None if absent; an error if it is no count."""
    if value is None or (type(value) is int and value >= 0):
        return value
    if (number := detail(value)) is None:
        raise ValueError(f"{value!r:.40} is not a token count")
    return number


def detail(*values: object) -> int | None:
    """The first of `values` that is a positive count, else 0 if one is, else None."""
    found = None
    for value in values:
        if value is None or value is True or value is False:
            continue
        if type(value) is int and value > 0:
            return value
        if isinstance(value, (int, float, Real)) and not value < 0 and value % 1 == 0:
            found = int(math.floor(value))  # noqa: RUF046 (NumPy's floor need not give an int)
            if found:
                break
    return found


def plus(base: int | None, *parts: int | None) -> int | None:
    """Add the parts that are present. Without the base there is no sum."""
    return None if base is None else base + sum(filter(None, parts))


def make_counts(
    input_tokens: int | None,
    output_tokens: int | None,
    *,
    total: int | None = None,
    cache_read: int | None = None,
    cache_creation: int | None = None,
    input_audio: int | None = None,
    reasoning: int | None = None,
    output_audio: int | None = None,
    other_inputs: Mapping[str, int | None] | None = None,
    other_outputs: Mapping[str, int | None] | None = None,
    cached_media: Mapping[str, int | None] | None = None,
) -> Counts | None:
    """None if either count is missing or both are zero, which measures nothing."""
    if input_tokens is None or output_tokens is None or not (input_tokens or output_tokens):
        return None
    # The provider's total shows if reasoning was left out of the output, or is in it twice.
    if reasoning and total and abs(gap := total - input_tokens - output_tokens) == reasoning:
        output_tokens += gap if output_tokens + gap >= reasoning else 0
    inputs = {"cache_read": cache_read, "cache_creation": cache_creation, "audio": input_audio}
    outputs = {"reasoning": reasoning, "audio": output_audio}
    if cache_read and cached_media is not None:
        # Here a zero is kept: without it, the overlap of the two details would be unknown.
        present = {**(other_inputs or {}), "audio": input_audio}
        kinds = (kind for kind in _MEDIA if present.get(kind) or cached_media.get(kind))
        inputs |= {f"cache_read_{kind}": cached_media.get(kind) or 0 for kind in kinds}
    return {
        "input_tokens": input_tokens,
        "output_tokens": output_tokens,
        "provider_total_tokens": total,
        "input_token_details": _details(inputs, other_inputs),
        "output_token_details": _details(outputs, other_outputs),
    }


def media(details: Fields) -> dict[str, int | None]:
    """OpenAI's counts of audio, images and video."""
    return {kind: detail(n) for kind in _MEDIA if (n := details.get(f"{kind}_tokens"))}


def _details(
    usual: Mapping[str, int | None], other: Mapping[str, int | None] | None
) -> dict[str, int]:
    details = {key: n for key, n in usual.items() if n is not None}
    if other and any(other.values()):
        details |= {key: n for key, n in other.items() if n}
    return details
