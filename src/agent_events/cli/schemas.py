"""The commands `generate` and `diff`. They need the extra `codegen`."""

import json
from pathlib import Path
from typing import TYPE_CHECKING

from agent_events.cli.text import printable, warn

if TYPE_CHECKING:  # in a checkout, type checkers know the generator only by its folder
    from codegen import package as packages, refusal
    from codegen.diff import report as reports
else:
    from agent_events.codegen import package as packages, refusal
    from agent_events.codegen.diff import report as reports

DONE, NEEDS_ACTION, REFUSED = 0, 1, 2

_QUESTIONS = {
    "old_logs": ("Old logs, read by the new schema", "An old event that the new schema refuses"),
    "old_readers": (
        "New events, read by the old schema",
        "A new event that the old schema refuses",
    ),
}
_ADVICE = {
    "any order": "Roll out in any order.",
    "readers first": "Roll out to readers first, then to writers.",
    "writers first": "Roll out to writers first. To keep reading old logs, make it a new version instead.",
    "new version": "Make it a new version: keep the old file, and add the new one beside it.",
}


def generate(schema: Path, out: Path, root: str | None, *, only_check: bool) -> int:
    warnings = refusal.Warnings()
    try:
        package = packages.generate_package(schema, root, warnings)
        changes = package.write(out, only_check=only_check)
    except refusal.RefusalError as error:
        warn(f"{error}. Nothing was written.")
        return REFUSED
    _show(warnings)

    if only_check and changes:
        for path in (*changes.written, *changes.removed):
            warn(f"{path} is out of date; run this command without --check")
        return NEEDS_ACTION
    said = f"Wrote {package.root} to {out}" if changes else f"{package.root} in {out} is up to date"
    print(printable(said))
    if package.has_rules:
        print("It has rules that no type can express, so it needs agent-events[rules] to run.")
    return DONE


def diff(old: Path, new: Path, *, as_json: bool) -> int:
    warnings = refusal.Warnings()
    try:
        report = reports.compare(old, new, warnings)
    except refusal.RefusalError as error:
        warn(str(error))
        return REFUSED
    _show(warnings)
    (_print_json if as_json else _print_text)(report)
    return DONE if report.old_logs.verdict == "safe" else NEEDS_ACTION


def _print_json(report: reports.Report) -> None:
    answers = {
        side: {"verdict": answer.verdict}
        | ({"witness": answer.witness} if answer.verdict == "breaks" else {})
        for side, answer in (("old_logs", report.old_logs), ("old_readers", report.old_readers))
    }
    changes = [change._asdict() for change in report.changes]
    print(json.dumps({**answers, "rollout": report.rollout, "changes": changes}, indent=2))


def _print_text(report: reports.Report) -> None:
    for pointer, change in report.changes:
        print(printable(f"{pointer}: {change}"))
    print("" if report.changes else "The files say the same.\n")
    for side, answer in (("old_logs", report.old_logs), ("old_readers", report.old_readers)):
        question, example = _QUESTIONS[side]
        print(f"{question}: {answer.verdict}")
        if answer.verdict == "breaks":
            print(f"  {example}: {json.dumps(answer.witness)}")
        elif answer.verdict == "unsure":
            print("  There is neither a proof that it is safe, nor an example that breaks.")
    print(f"\n{_ADVICE[report.rollout]}")


def _show(warnings: refusal.Warnings) -> None:
    for message in warnings.messages:
        warn(f"warning: {message}")
