"""Writes a summary as a table, as JSON or as CSV."""

import csv
import json
import sys
from collections.abc import Callable, Sequence
from dataclasses import fields
from decimal import Decimal

from rich.cells import cell_len
from rich.style import Style

from agent_events.billing.rates import in_full
from agent_events.billing.summary import Summary, Totals
from agent_events.cli.console import PlainConsole
from agent_events.cli.text import printable

_BAR_WIDTH = 8
_NAME_WIDTH = 48
_FORMULA_STARTS = tuple("=+-@\uff1d\uff0b\uff0d\uff20")  # spreadsheets take the wide forms too
_COST_COLUMNS = ("cost_usd", "unpriced_calls")
_SMALLEST_SHOWN = Decimal("0.0001")


class Report:
    def __init__(self, summary: Summary, by: Sequence[str], *, has_cost: bool) -> None:
        self.summary, self.has_cost = summary, has_cost
        self.totals = [f.name for f in fields(Totals) if has_cost or f.name not in _COST_COLUMNS]
        # A group can be named like a total, as with `--by input_tokens`.
        self.names = [f"by_{name}" if name in self.totals else name for name in dict.fromkeys(by)]

    def numbers(self, totals: Totals) -> list[int | Decimal | None]:
        """Where every call is unknown, the tokens are too: None, not 0."""
        is_unknown = 0 < totals.calls == totals.unknown_calls
        return [
            None if is_unknown and n.endswith("_tokens") else getattr(totals, n)
            for n in self.totals
        ]

    def rows(self) -> list[list[object]]:
        return [[*group.key.values(), *self.numbers(group.totals)] for group in self.summary.groups]

    def share(self, totals: Totals) -> float | None:
        overall = self.summary.overall
        if self.has_cost:
            is_priced = totals.cost_usd is not None
            return (
                float(totals.cost_usd or 0) / float(overall.cost_usd)
                if is_priced and overall.cost_usd
                else None
            )
        is_known = totals.calls > totals.unknown_calls and overall.tokens
        return totals.tokens / overall.tokens if is_known else None


def write_table(report: Report) -> None:
    """Laid out here, since rich takes a millisecond for each row. No number is ever shortened."""
    console, summary = PlainConsole(), report.summary
    block, rule = "#-" if console.options.ascii_only else "█─"
    headings = [_heading(name) for name in report.totals]
    above = [*[""] * len(report.names), *(first for first, _ in headings)]
    rows = [above, [*report.names, *(second for _, second in headings)]]
    for group in summary.groups:
        names = ["-" if value is None else printable(str(value)) for value in group.key.values()]
        rows.append([*names, *map(rounded, report.numbers(group.totals))])
    has_total = sum(group.totals.calls for group in summary.groups[:1]) < summary.overall.calls
    if has_total:
        padding = [""] * (len(report.names) - 1)
        rows.append(["total", *padding, *map(rounded, report.numbers(summary.overall))])

    lines = _aligned(rows, text_columns=len(report.names))
    lines[0], lines[1] = lines[0].rstrip(), f"{lines[1]}  share"
    for index, group in enumerate(summary.groups, start=2):
        if (share := report.share(group.totals)) is not None:
            lines[index] += f"  {share:4.0%} {block * round(share * _BAR_WIDTH)}".rstrip()
    width = max(map(cell_len, lines))
    if console.color_system:
        for index in (0, 1, -1) if has_total else (0, 1):
            lines[index] = Style(bold=True).render(lines[index])
    print(*lines[:2], rule * width, *lines[2:], sep="\n")


def write_json(report: Report) -> None:
    def member(name: str, value: object) -> str:
        text = in_full(value) if isinstance(value, Decimal) else json.dumps(value)
        return f"    {json.dumps(name)}: {text}"

    columns = [*report.names, *report.totals]
    rows = ["  {\n" + ",\n".join(map(member, columns, row)) + "\n  }" for row in report.rows()]
    print("[\n" + ",\n".join(rows) + "\n]" if rows else "[]")


def write_csv(report: Report) -> None:
    writer = csv.writer(sys.stdout, lineterminator="\n")
    writer.writerow([*report.names, *report.totals])
    writer.writerows(map(_inert_cell, row) for row in report.rows())


WRITERS: dict[str, Callable[[Report], None]] = {
    "table": write_table,
    "json": write_json,
    "csv": write_csv,
}


def _heading(column: str) -> tuple[str, str]:
    words = column.removesuffix("_tokens").removesuffix("_calls").replace("creation", "write")
    first, _, second = words.rpartition("_")
    return first, second.replace("usd", "USD")


def _aligned(rows: list[list[str]], *, text_columns: int) -> list[str]:
    widths = [max(map(cell_len, column)) for column in zip(*rows, strict=True)]

    def padded(index: int, cell: str) -> str:
        if index >= text_columns:
            return cell.rjust(widths[index])
        return cell + " " * (min(widths[index], _NAME_WIDTH) - cell_len(cell))

    return ["  ".join(padded(*each) for each in enumerate(row)) for row in rows]


def rounded(number: int | Decimal | None) -> str:
    if isinstance(number, Decimal):
        return f"<{_SMALLEST_SHOWN}" if 0 < number < _SMALLEST_SHOWN else f"{number:,.4f}"
    return "?" if number is None else f"{number:,}"


def _inert_cell(value: object) -> object:
    if not isinstance(value, str):
        return in_full(value) if isinstance(value, Decimal) else value
    text = printable(value)
    return f"'{text}" if text.lstrip().startswith(_FORMULA_STARTS) else text
