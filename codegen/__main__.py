"""Regenerate the models in src/agent_events/models from schemas/."""

import argparse
import sys
from pathlib import Path

from codegen.pipeline import GenerationError, generate, try_out

PROJECT = Path(__file__).resolve().parent.parent
PACKAGE = PROJECT / "src" / "agent_events"


def main() -> int:
    parser = argparse.ArgumentParser(prog="python -m codegen", description=__doc__)
    parser.add_argument("--check", action="store_true", help="write nothing; fail on any drift")
    only_check = parser.parse_args().check
    try:
        files = generate(PROJECT / "schemas", PACKAGE)
        try_out(files, PACKAGE)
    except GenerationError as error:
        print(f"{error}\nNo file was changed.", file=sys.stderr)
        return 1

    paths = {PACKAGE / "models" / name: code for name, code in files.items()}
    stale = [path for path in paths if not path.exists() or path.read_text("utf-8") != paths[path]]
    for path in stale:
        if only_check:
            print(
                f"{path.relative_to(PROJECT)} is out of date; run `make generate`", file=sys.stderr
            )
        else:
            path.write_text(paths[path], encoding="utf-8", newline="\n")
            print(f"Wrote {path.relative_to(PROJECT)}")
    if not stale:
        print("The models match the schemas.")
    return int(only_check and bool(stale))


if __name__ == "__main__":
    raise SystemExit(main())
