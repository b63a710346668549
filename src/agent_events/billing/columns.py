"""The table of calls: its columns, which come from the schema, and its rows as Arrow arrays."""

from collections.abc import Iterable, Mapping
from decimal import Decimal
from functools import cache
from types import NoneType, UnionType
from typing import Annotated, Literal, Union, get_args, get_origin

import pyarrow as pa
from pydantic import AwareDatetime
from pydantic_core import to_json

from agent_events.billing.calls import PricedCall
from agent_events.billing.fields import fields_of
from agent_events.billing.summary import counts_of
from agent_events.runtime.marks import outcome_of
from agent_events.runtime.request_ids import call_key
from agent_events.runtime.sdk import Sdk

COST_TYPE = pa.decimal128(38, 24)
_DETAIL_TOTALS = ("cache_read_tokens", "cache_creation_tokens", "reasoning_tokens")
_NO_DETAILS = (None,) * len(_DETAIL_TOTALS)
_ADDED_COLUMNS = {
    "call_key": pa.string(),
    "outcome": pa.string(),
    **dict.fromkeys(_DETAIL_TOTALS, pa.int64()),
}
_SCALARS = {
    str: pa.string(),
    int: pa.int64(),
    float: pa.float64(),
    bool: pa.bool_(),
    AwareDatetime: pa.timestamp("us", "UTC"),
}


@cache
def schema(sdk: Sdk) -> pa.Schema:
    added = _ADDED_COLUMNS | {"cost_usd": COST_TYPE}
    columns = {
        f"event_{name}" if name in added else name: type_ or pa.string()
        for name, type_ in _field_types(sdk).items()
    }
    return pa.schema([*columns.items(), *added.items()])


def rows_of(sdk: Sdk, calls: Iterable[PricedCall]) -> pa.RecordBatch:
    names, getter, rows = tuple(_field_types(sdk)), fields_of(sdk).getter, []
    for event, cost in calls:
        details = counts[2:] if (counts := counts_of(event)) else _NO_DETAILS
        added = call_key(event), outcome_of(event), *details
        rows.append((*getter(type(event), names, False)(event), *added, cost))
    if not rows:
        return pa.RecordBatch.from_pylist([], schema(sdk))
    *columns, costs = zip(*rows, strict=True)
    types = [*_field_types(sdk).values(), *_ADDED_COLUMNS.values()]
    return pa.record_batch([*map(_array, columns, types), _costs(costs)], schema(sdk))


def _array(values: tuple[object, ...], type_: pa.DataType | None) -> pa.Array:
    if type_ is None:
        return pa.array([None if v is None else to_json(v).decode() for v in values], pa.string())
    return pa.array(values, type_)


def _costs(costs: tuple[Decimal | None, ...]) -> pa.Array:
    try:
        return pa.array(costs, COST_TYPE)
    except pa.ArrowInvalid:
        raise ValueError(
            f"a cost does not fit {COST_TYPE} exactly; give your rates at most 18 decimal places"
        ) from None


@cache
def _field_types(sdk: Sdk) -> dict[str, pa.DataType | None]:
    """None for a field that no column type fits, which is written as JSON text."""
    return {name: _column_type(annotations) for name, annotations in fields_of(sdk).types.items()}


def _column_type(annotations: list[object]) -> pa.DataType | None:
    forms = {form for annotation in annotations for form in _forms(annotation)} - {NoneType}
    if len(forms) != 1:
        return None
    if get_origin(form := forms.pop()) is not Mapping:
        return _SCALARS.get(form)  # type: ignore[call-overload]
    values = _column_type([get_args(form)[1]])
    return values and pa.map_(pa.string(), values)


def _forms(annotation: object) -> list[object]:
    """The types that a value may have, seen through unions, literals and markers."""
    origin, arguments = get_origin(annotation), get_args(annotation)
    if origin is Annotated:
        return _forms(arguments[0])
    if origin is Literal:
        return [type(value) for value in arguments]
    if origin in (Union, UnionType):
        return [form for member in arguments for form in _forms(member)]
    if origin is Mapping:
        return [Mapping[str, form] for form in _forms(arguments[1])]  # type: ignore[valid-type]
    return [NoneType if annotation is None else annotation]
