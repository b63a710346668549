"""`agent-events generate`: a package of models from any JSON Schema."""

from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING

from agent_events.cli.text import printable, warn

OUT_OF_DATE, REFUSED = 1, 2
_PACKAGES = ("datamodel_code_generator", "inflect", "jinja2", "jsonschema_rs", "ruff")


def generate(schema: Path, out: Path, root: str | None, *, only_check: bool) -> int:
    if not all(map(find_spec, _PACKAGES)):
        warn("generate needs the extra `codegen`: install agent-events[codegen]")
        return REFUSED
    if TYPE_CHECKING:
        from codegen.package import generate_package
        from codegen.refusal import RefusalError, Warnings
    else:
        from agent_events.codegen.package import generate_package
        from agent_events.codegen.refusal import RefusalError, Warnings

    warnings = Warnings()
    try:
        package = generate_package(schema, root, warnings)
        changes = package.write(out, only_check=only_check)
    except RefusalError as refusal:
        warn(f"{refusal}. Nothing was written.")
        return REFUSED
    for message in warnings.messages:
        warn(f"warning: {message}")

    if only_check and changes:
        for path in (*changes.written, *changes.removed):
            warn(f"{path} is out of date; run this command without --check")
        return OUT_OF_DATE
    said = f"Wrote {package.root} to {out}" if changes else f"{package.root} in {out} is up to date"
    print(printable(said))
    if package.has_rules:
        print("It has rules that no type can express, so it needs agent-events[rules] to run.")
    return 0
