"""The commands `init`, `generate` and `diff`, and `validate --schema`. They need the extra `codegen`."""

import argparse
import json
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from functools import cache, partial
from importlib.util import find_spec
from pathlib import Path

from agent_events.cli.text import printable, warn
from agent_events.codegen import refusal
from agent_events.codegen.diff import report as reports
from agent_events.codegen.drafts import Draft
from agent_events.codegen.job import PYPROJECT, TABLE, Job, job_of_project
from agent_events.codegen.package import generate_package
from agent_events.codegen.sdk.project import generate_sdk
from agent_events.codegen.sdk.start import start
from agent_events.runtime.codec.own_models import load_as

DONE, NEEDS_ACTION, REFUSED = 0, 1, 2

_QUESTIONS = {
    "old_logs": (
        "Old logs, read by the new schema",
        "An old event that the new schema refuses",
        "The new schema lacks it.",
    ),
    "old_readers": (
        "New events, read by the old schema",
        "A new event that the old schema refuses",
        "The old schema lacks it.",
    ),
}
_ADVICE = {
    "any order": "Roll out in any order.",
    "readers first": "Roll out to readers first, then to writers.",
    "writers first": "Roll out to writers first. To keep reading old logs, make it a new version instead.",
    "new version": "Make it a new version: keep the old file, and add the new one beside it.",
}


def init(arguments: argparse.Namespace) -> int:
    from agent_events.models.events import SDK  # `generate` must run while this is broken

    current = {version.kind: version.number for version in SDK.versions if version.is_current}
    try:
        start(arguments.out, arguments.schemas, current, refusal.Warnings())
    except refusal.RefusalError as error:
        return _refuse(error)
    print(printable(f"Copied the schemas to {arguments.schemas}"))
    print(f"Added [{TABLE}] to {PYPROJECT}")
    print(printable(f"Wrote the SDK to {arguments.out}"))
    print("After you edit a schema, run `agent-events generate`.")
    return DONE


def generate(arguments: argparse.Namespace) -> int:
    warnings, only_check = refusal.Warnings(), arguments.check
    try:
        job = _job(arguments)
        package = (generate_sdk if job.is_sdk else generate_package)(job, warnings)
        package.warn_of_another_source(job.out, warnings)
        changes = package.write(job.out, only_check=only_check)
    except refusal.RefusalError as error:
        return _refuse(error, ". Nothing was written.")
    _show(warnings)
    if only_check and changes:
        for path in (*changes.written, *changes.removed):
            warn(f"{path} is out of date; run this command without --check")
        return NEEDS_ACTION
    if not changes:
        said = [f"{package.summary} in {job.out} is up to date"]
    elif job.is_sdk:
        said = [f"Wrote {p}" for p in changes.written] + [f"Removed {p}" for p in changes.removed]
    else:
        said = [f"Wrote {package.summary} to {job.out}"]
    print(*map(printable, said), sep="\n")
    if package.has_rules:
        print("It has rules that no type can express, so it needs agent-events[rules] to run.")
    return DONE


def _job(arguments: argparse.Namespace) -> Job:
    if not arguments.schemas:
        given = (name for name, value in vars(arguments).items() if value)
        for name in (each.replace("_", "-") for each in given if each not in ("command", "check")):
            hint = f"without a schema, the settings come from [{TABLE}] in {PYPROJECT}"
            raise refusal.RefusalError(f"--{name}", hint)
        return job_of_project()
    if arguments.out is None:
        raise refusal.RefusalError("--out", "name the package's folder")
    return Job(
        arguments.schemas,
        arguments.out,
        root=arguments.root,
        names=dict(arguments.name),
        draft=_draft(arguments),
        has_defaults=arguments.defaults,
        keeps_keys=arguments.keep_keys,
    )


def diff(arguments: argparse.Namespace) -> int:
    warnings = refusal.Warnings()
    try:
        with _progress() as on_progress:
            report = reports.compare(
                arguments.old,
                arguments.new,
                warnings,
                draft=_draft(arguments),
                lists_notes=arguments.descriptions,
                on_progress=on_progress,
            )
    except refusal.RefusalError as error:
        return _refuse(error)
    _show(warnings)
    (_print_json if arguments.format == "json" else _print_text)(report)
    return DONE if report.old_logs.verdict == "safe" else NEEDS_ACTION


def loader_for(arguments: argparse.Namespace) -> Callable[[bytes], object] | None:
    """Reads one event by the schema of `validate --schema`. None if that schema is refused."""
    try:
        _, warnings = _root_type(arguments.schema, _draft(arguments))
    except refusal.RefusalError as error:
        _refuse(error)
        return None
    _show(warnings)
    return partial(_load, arguments.schema, _draft(arguments))


def _load(schema: str, draft: Draft | None, record: bytes) -> object:
    """A worker process gets the schema's name, since a generated class cannot be sent to it."""
    return load_as(_root_type(schema, draft)[0], record)


@cache
def _root_type(schema: str, draft: Draft | None) -> tuple[object, refusal.Warnings]:
    warnings = refusal.Warnings()
    package = generate_package(Job([schema], Path(), draft=draft), warnings, needs_root=True)
    return package.root_type, warnings


@contextmanager
def _progress() -> Iterator[Callable[[str, float], object]]:
    if not find_spec("rich"):  # it comes with the extra `cli`, which `diff` does not need
        yield lambda name, share_done: None
        return
    from agent_events.cli.progress import ProgressBar

    with closing(ProgressBar()) as bar:
        yield bar.update


def _sides(report: reports.Report) -> dict[str, list[reports.Answer]]:
    return {"old_logs": report.for_old_logs, "old_readers": report.for_old_readers}


def _print_json(report: reports.Report) -> None:
    sides = {}
    for side, answers in _sides(report).items():
        sides[side] = _as_json(answers[0])
        if any(answer.definition is not None for answer in answers):
            sides[side]["definitions"] = [_as_json(a) for a in answers if a.verdict != "safe"]
    changes = [change._asdict() for change in report.changes]
    print(json.dumps({**sides, "rollout": report.rollout, "changes": changes}, indent=2))


def _as_json(answer: reports.Answer) -> dict[str, object]:
    written: dict[str, object] = {"verdict": answer.verdict}
    if answer.definition is not None and answer.verdict != "safe":
        written |= {"definition": answer.definition, "is_missing": answer.is_missing}
    return written | ({"witness": answer.witness} if answer.verdict == "breaks" else {})


def _print_text(report: reports.Report) -> None:
    for pointer, change, _ in report.changes:
        print(printable(f"{pointer}: {change}"))
    print("" if report.changes else "The files say the same.\n")
    for side, answers in _sides(report).items():
        question, example, missing = _QUESTIONS[side]
        print(f"{question}: {answers[0].verdict}")
        for answer in (answer for answer in answers if answer.verdict != "safe"):
            said = missing if answer.is_missing else f"{example}: {json.dumps(answer.witness)}"
            if answer.verdict == "unsure":
                said = "There is neither a proof that it is safe, nor an example that breaks."
            name = "" if answer.definition is None else f"{printable(answer.definition)}: "
            print(f"  {name}{said}")
    print(f"\n{_ADVICE[report.rollout]}")


def _draft(arguments: argparse.Namespace) -> Draft | None:
    return Draft.called(arguments.draft) if arguments.draft else None


def _refuse(error: refusal.RefusalError, ending: str = "") -> int:
    *first, last = error.messages
    for message in (*first, last + ending):
        warn(message)
    return REFUSED


def _show(warnings: refusal.Warnings) -> None:
    for message in warnings.messages:
        warn(f"warning: {message}")
