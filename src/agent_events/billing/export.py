"""Writes the table of calls to a Parquet or CSV file, whole or not at all."""

import os
import tempfile
from codecs import BOM_UTF8
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing
from functools import partial
from pathlib import Path
from typing import IO

import orjson
import pyarrow as pa
from pyarrow import compute, csv, parquet

from agent_events.billing import columns
from agent_events.billing.calls import Listener, Notes, PricedCall, Query, read_calls
from agent_events.billing.chunks import Chunk
from agent_events.billing.fields import fields_of
from agent_events.billing.rates import in_full
from agent_events.runtime.sdk import Sdk

FORMULA_START = (
    "^([\\s\\pZ]*[-=+@\uff1d\uff0b\uff0d\uff20])"  # spreadsheets take the wide forms too
)
_ROWS_IN_A_GROUP = 100_000


def batches_of(
    chunks: Iterable[Chunk], query: Query, listener: Listener, notes: Notes
) -> Iterator[pa.RecordBatch]:
    sdk = query.selection.sdk
    make_rows = partial(columns.rows_of, sdk)
    return _first_copies(
        read_calls(chunks, query, fields_of(sdk).types, make_rows, listener, notes)
    )


def write_table(
    chunks: Iterable[Chunk],
    query: Query,
    listener: Listener,
    out: Path,
    jobs: int,
    *,
    before_saving: Callable[[], None],
) -> tuple[int, Notes]:
    """The number of rows written. An exception, from `before_saving` too, leaves `out` as it was."""
    notes, is_csv = Notes(), out.suffix.lower() == ".csv"
    make_rows, write = (_csv_rows, _write_csv) if is_csv else (columns.rows_of, _write_parquet)
    sdk, out = query.selection.sdk, out.resolve()
    out.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(prefix=".exporting-", dir=out.parent) as aside:
        draft = Path(aside, out.name)
        calls = read_calls(
            chunks, query, fields_of(sdk).types, partial(make_rows, sdk), listener, notes, jobs
        )
        with draft.open("wb") as file, closing(calls):
            rows = write(sdk, _first_copies(calls), file)
            file.flush()
            os.fsync(file.fileno())
        before_saving()
        if out.exists():
            draft.chmod(out.stat().st_mode)  # a bill that was private stays so
        draft.replace(out)
    return rows, notes


def _first_copies(calls: Iterable[tuple[pa.RecordBatch, list[bool]]]) -> Iterator[pa.RecordBatch]:
    return (rows if all(are_first) else rows.filter(are_first) for rows, are_first in calls)


def _write_parquet(sdk: Sdk, batches: Iterable[pa.RecordBatch], file: IO[bytes]) -> int:
    written, group = 0, list[pa.RecordBatch]()
    with parquet.ParquetWriter(file, columns.schema(sdk)) as writer:
        for batch in batches:
            group.append(batch)
            written += len(batch)
            if sum(map(len, group)) >= _ROWS_IN_A_GROUP:
                writer.write_table(pa.Table.from_batches(group))
                group = []
        writer.write_table(pa.Table.from_batches(group, columns.schema(sdk)))
    return written


def _write_csv(sdk: Sdk, batches: Iterable[pa.RecordBatch], file: IO[bytes]) -> int:
    file.write(BOM_UTF8)  # without it, Excel reads the file in a local code page
    written = 0
    with csv.CSVWriter(file, _csv_rows(sdk, []).schema) as writer:
        for batch in batches:
            writer.write_batch(batch)
            written += len(batch)
    return written


def _csv_rows(sdk: Sdk, calls: Iterable[PricedCall]) -> pa.RecordBatch:
    rows = columns.rows_of(sdk, calls)
    return pa.record_batch([*map(_csv_cells, rows.columns)], rows.schema.names)


def _csv_cells(column: pa.Array) -> pa.Array:
    if pa.types.is_string(column.type):
        return compute.replace_substring_regex(column, FORMULA_START, r"'\1")
    if pa.types.is_map(column.type):
        texts = [None if m is None else orjson.dumps(dict(m)) for m in column.to_pylist()]
    elif pa.types.is_decimal(column.type) or pa.types.is_floating(column.type):
        texts = [None if n is None else in_full(n).encode() for n in column.to_pylist()]
    else:
        return column
    return pa.array(texts, pa.string())
