"""Regenerate the models in src/agent_events/models from schemas/."""

import argparse
import os
import sys
from pathlib import Path

from . import output
from .refusal import RefusalError, Warnings
from .sdk.project import generate, try_out

PROJECT = Path(os.path.relpath(Path(__file__).parent.parent))
SCHEMAS, PACKAGE = PROJECT / "schemas", PROJECT / "src" / "agent_events"


def main() -> int:
    parser = argparse.ArgumentParser(prog="python -m codegen", description=__doc__)
    parser.add_argument("--check", action="store_true", help="write nothing; fail on any drift")
    only_check = parser.parse_args().check
    warnings, models = Warnings(), PACKAGE / "models"
    try:
        files, has_rules = generate(SCHEMAS, PACKAGE, warnings)
        try_out(files, PACKAGE, SCHEMAS)
        earlier = dict.fromkeys(path.name for path in models.glob("*.py"))
        changes = output.update(models, earlier | files, only_check=only_check)
    except RefusalError as refusal:
        print(f"{refusal}\nNo file was changed.", file=sys.stderr)
        return 1

    for message in warnings.messages:
        print(f"warning: {message}", file=sys.stderr)
    for verb, paths in (("Wrote", changes.written), ("Removed", changes.removed)):
        for path in paths:
            if only_check:
                print(f"{path} is out of date; run `make generate`", file=sys.stderr)
            else:
                print(verb, path)
    if not changes:
        print("The models match the schemas.")
    if has_rules:
        print("They have rules that no type can express, so they need the extra `rules` to run.")
    return int(only_check and bool(changes))


if __name__ == "__main__":
    raise SystemExit(main())
