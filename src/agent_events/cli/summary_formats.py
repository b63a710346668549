"""Writes a summary as a table, as JSON or as CSV."""

import csv
import json
import sys
from collections.abc import Callable

from rich import box
from rich.table import Table
from rich.text import Text

from agent_events.cli.summary import Row, Summary, Totals
from agent_events.cli.text import PlainConsole, printable

_BAR_WIDTH = 8
_NAME_WIDTH = 48
_FORMULA_STARTS = tuple("=+-@\uff1d\uff0b\uff0d\uff20")  # spreadsheets take the wide forms too


def write_table(summary: Summary) -> None:
    console = PlainConsole()
    table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, collapse_padding=True)
    for name in summary.group_columns:
        table.add_column(name, overflow="fold", max_width=_NAME_WIDTH)
    for name in summary.overall.as_row():
        heading = name.removesuffix("_tokens").removesuffix("_calls").replace("creation", "write")
        table.add_column(heading.replace("_", "\n"), justify="right")
    table.add_column("share")

    groups = summary.groups()
    for group, totals in groups:
        names = [Text("-" if value is None else printable(str(value))) for value in group.values()]
        share = _share(totals, summary.overall, "#" if console.options.ascii_only else "█")
        table.add_row(*names, *_numbers(totals), share)
    if len(groups) > 1:
        padding = [""] * (len(summary.group_columns) - 1)
        table.add_row("total", *padding, *_numbers(summary.overall), style="bold")
    # In a narrow terminal the lines wrap, since a shortened number would be a wrong one.
    console.width = console.measure(table, options=console.options.update_width(10**6)).maximum
    console.print(table)


def write_json(summary: Summary) -> None:
    print(json.dumps(_rows(summary), indent=2))


def write_csv(summary: Summary) -> None:
    writer = csv.writer(sys.stdout, lineterminator="\n")
    writer.writerow([*summary.group_columns, *summary.overall.as_row()])
    writer.writerows(map(_inert_cell, row.values()) for row in _rows(summary))


WRITERS: dict[str, Callable[[Summary], None]] = {
    "table": write_table,
    "json": write_json,
    "csv": write_csv,
}


def _rows(summary: Summary) -> list[Row]:
    return [group | totals.as_row() for group, totals in summary.groups()]


def _numbers(totals: Totals) -> list[str]:
    return ["?" if number is None else f"{number:,}" for number in totals.as_row().values()]


def _share(totals: Totals, overall: Totals, block: str) -> Text:
    if totals.calls == totals.unknown_calls or not overall.tokens:
        return Text()
    share = totals.tokens / overall.tokens
    return Text.assemble(f"{share:4.0%} ", (block * round(share * _BAR_WIDTH), "cyan"))


def _inert_cell(value: object) -> object:
    if not isinstance(value, str):
        return value
    text = printable(value)
    return f"'{text}" if text.lstrip().startswith(_FORMULA_STARTS) else text
