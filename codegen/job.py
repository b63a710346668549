"""What to generate, as a command line or the table `[tool.agent-events]` of pyproject.toml says."""

import os
import tomllib
from collections.abc import Mapping
from dataclasses import dataclass, field
from difflib import get_close_matches
from pathlib import Path

from .drafts import Draft
from .refusal import RefusalError
from .schema import Json

PYPROJECT, TABLE = "pyproject.toml", "tool.agent-events"

_EXAMPLES: Mapping[str, str] = {
    "schemas": '"schemas"',
    "out": '"src/myapp/events"',
    "sdk": "true",
    "current": "{ usage = 1, agent = 1 }",
    "exports": '{ Retry = "agent" }',
    "root": '"Order"',
    "names": '{ "#/properties/meta" = "Envelope" }',
    "draft": '"7"',
    "defaults": "true",
    "keep-keys": "true",
}
"""Each setting, with a value of the type that it takes."""
_ONLY_FOR_SDK = ("current", "exports")
_ONLY_FOR_PLAIN = ("root", "names", "draft", "defaults", "keep-keys")


@dataclass(frozen=True)
class Job:
    schemas: list[str]
    """Files, folders, or one `FILE#/pointer`. An SDK has one folder."""
    out: Path
    root: str | None = None
    names: Mapping[str, str] = field(default_factory=dict)
    """A name for the schema at each of some pointers."""
    draft: Draft | None = None
    has_defaults: bool = False
    keeps_keys: bool = False
    is_sdk: bool = False
    current: Mapping[str, int] = field(default_factory=dict)
    """The version of each kind that recorders write. A kind that is not named stays on its first."""
    exports: Mapping[str, str] = field(default_factory=dict)
    """The kind whose class is exported, for a name that two kinds have. Otherwise it is the first."""
    origin: str = "schemas"
    """What the headers of an SDK's files call its folder of schemas."""


def job_of_project() -> Job:
    """From the nearest pyproject.toml that has the table, here or in a folder above."""
    for folder in (Path.cwd(), *Path.cwd().parents):
        file = Path(os.path.relpath(folder / PYPROJECT))
        if file.is_file() and (table := table_in(read_text(file), file)) is not None:
            return _job(table, file)
    hint = "name a schema and --out, or run `agent-events init --out DIR`"
    raise RefusalError(PYPROJECT, f"none here or above has [{TABLE}]; {hint}")


def read_text(file: Path) -> str:
    try:
        return file.read_bytes().decode("utf-8-sig")
    except OSError as error:
        raise RefusalError(str(file), f"cannot read the file: {error.strerror}") from None
    except UnicodeError as error:
        raise RefusalError(str(file), f"save the file as UTF-8: {error}") from None


def table_in(text: str, file: Path) -> Json:
    try:
        tools = tomllib.loads(text).get("tool")
    except tomllib.TOMLDecodeError as error:
        raise RefusalError(str(file), f"not valid TOML: {error}") from None
    return tools.get("agent-events") if isinstance(tools, dict) else None


def _job(table: Json, file: Path) -> Job:
    _check(table, f"{file}: [{TABLE}]")
    schemas = [table["schemas"]] if isinstance(table["schemas"], str) else table["schemas"]
    return Job(
        [os.path.normpath(file.parent / each) for each in schemas],
        Path(os.path.normpath(file.parent / table["out"])),
        root=table.get("root"),
        names=table.get("names", {}),
        draft=Draft.called(table["draft"]) if "draft" in table else None,
        has_defaults=table.get("defaults", False),
        keeps_keys=table.get("keep-keys", False),
        is_sdk=table.get("sdk", False),
        current=table.get("current", {}),
        exports=table.get("exports", {}),
        origin=Path(schemas[0]).as_posix(),
    )


def _check(table: Json, place: str) -> None:
    if not isinstance(table, dict):
        raise RefusalError(place, "must be a table")
    is_sdk = table.get("sdk") is True
    for name, value in table.items():
        if name not in _EXAMPLES:
            close = get_close_matches(name, _EXAMPLES, n=1)
            hint = f"did you mean `{close[0]}`?" if close else f"use {', '.join(_EXAMPLES)}"
            raise RefusalError(place, f"`{name}` is not a setting; {hint}")
        example = tomllib.loads(f"value = {_EXAMPLES[name]}")["value"]
        is_list = name == "schemas" and not is_sdk and isinstance(value, list) and value
        if not all(_is_like(each, example) for each in (value if is_list else [value])):
            raise RefusalError(place, f"`{name}` must be a value such as {_EXAMPLES[name]}")
    for name in table.keys() & (_ONLY_FOR_PLAIN if is_sdk else _ONLY_FOR_SDK):
        need = "does not go with" if is_sdk else "needs"
        raise RefusalError(place, f"`{name}` {need} `sdk = true`")
    for name in {"schemas", "out"} - table.keys():
        raise RefusalError(place, f"`{name}` is required, as in {name} = {_EXAMPLES[name]}")
    if table.get("draft", "7") not in (options := [draft.option for draft in Draft]):
        raise RefusalError(place, f"`draft` must be one of {', '.join(options)}")


def _is_like(value: object, example: object) -> bool:
    if isinstance(value, dict) and isinstance(example, dict):
        return all(_is_like(member, next(iter(example.values()))) for member in value.values())
    return type(value) is type(example) and value != ""
