"""Reads a union that contains itself in linear time."""

from contextvars import ContextVar

from pydantic import GetCoreSchemaHandler, ValidationError
from pydantic_core import CoreSchema, PydanticCustomError, core_schema

_LONGEST_PATH = 200
_Outcomes = dict[tuple[int, int], tuple[object, object]]
"""By the identity of a union and of a value: that value, and its result or its error."""
_outcomes: ContextVar[_Outcomes | None] = ContextVar("agent_events.unions", default=None)


class Recursive:
    """Marks a union whose members may contain it.

    Pydantic validates every field of every member, so each wrong member would read the whole
    subtree again, at each level. This remembers the outcome for each value of a document.
    """

    def __get_pydantic_core_schema__(
        self, source: object, handler: GetCoreSchemaHandler
    ) -> CoreSchema:
        return core_schema.no_info_wrap_validator_function(self._validate, handler(source))

    def _validate(self, value: object, union: core_schema.ValidatorFunctionWrapHandler) -> object:
        if (outcomes := _outcomes.get()) is None:
            token = _outcomes.set({})
            try:
                return self._validate(value, union)
            finally:
                _outcomes.reset(token)
        key = id(self), id(value)
        if key not in outcomes:
            outcomes[key] = value, _outcome(value, union, outcomes)
        if isinstance(outcome := outcomes[key][1], _Fault):
            raise outcome.error()
        return outcome


def _outcome(
    value: object, union: core_schema.ValidatorFunctionWrapHandler, outcomes: _Outcomes
) -> object:
    known = len(outcomes)
    try:
        result = union(value)
        # Pydantic prefers the member that set the most fields, and credits the first one with those
        # of the nested values. On a second try they are all remembered, so no member is favoured.
        return union(value) if len(outcomes) > known else result
    except ValidationError as error:
        return _Fault(error)


class _Fault:
    """The deepest complaint of any member. Keeping them all would multiply them at each level."""

    def __init__(self, error: ValidationError) -> None:
        faults = []
        for detail in error.errors(include_url=False, include_input=False):
            inner = detail.get("ctx", {}) if detail["type"] == "recursive_union" else {}
            path = "".join(f"/{step}" for step in detail["loc"][1:]) + inner.get("path", "")
            faults.append((path, inner.get("cause", detail["msg"])))
        self._path, self._cause = max(faults, key=lambda fault: fault[0].count("/"))

    def error(self) -> PydanticCustomError:
        shown = (
            self._path if len(self._path) <= _LONGEST_PATH else f"...{self._path[-_LONGEST_PATH:]}"
        )
        context = {
            "path": self._path,
            "cause": self._cause,
            "place": f" at {shown}" if shown else "",
        }
        message = "Input should match one of its alternatives; the nearest fails{place}: {cause}"
        return PydanticCustomError("recursive_union", message, context)
