"""Lets a bill recognise one request in two events, by their `provider_request_id`."""

import re
from collections import OrderedDict

from agent_events.runtime.shapes import UsageShape

_LONG_ID = re.compile(r"(?:[a-z]+[-_])?+(.{20,})")
_FEWEST_DIFFERENT_CHARACTERS = 6  # fewer make a placeholder, such as a UUID of zeros
_MOST_REMEMBERED = 10_000

_requests_by_answer: OrderedDict[str, object] = OrderedDict()


def is_unique(identifier: str) -> bool:
    """Whether no two calls would share this id. Ollama, for one, has only a thousand ids."""
    match = _LONG_ID.fullmatch(identifier)
    return match is not None and len(set(match[1])) >= _FEWEST_DIFFERENT_CHARACTERS


def call_key(event: UsageShape) -> str:
    """A text that is the same for all the events that are about one call."""
    request_id = event.provider_request_id
    if request_id and is_unique(request_id):
        return f"{request_id} {event.input_tokens} {event.output_tokens}"
    return event.event_id


def of_answer(answer_id: object, known: object) -> object:
    """The id to record for an answer, given the best one that its recorder knows.

    An instrumented client sees the request's id in a header, while a stream that is observed by hand
    has only the answer's own id. So the first is remembered for the second.
    """
    if not isinstance(answer_id, str):
        return known
    if known == answer_id:
        return _requests_by_answer.get(answer_id, known)
    if known and is_unique(answer_id):
        is_usable = isinstance(known, str) and is_unique(known)
        _requests_by_answer[answer_id] = known if is_usable else answer_id
        if len(_requests_by_answer) > _MOST_REMEMBERED:
            _requests_by_answer.popitem(last=False)
    return known
