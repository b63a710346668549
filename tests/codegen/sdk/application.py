"""An application that has run `agent-events init`, and whose schemas a test can edit."""

import json
import os
import subprocess
import sys
from contextlib import chdir, redirect_stderr, redirect_stdout
from io import StringIO
from types import SimpleNamespace

from agent_events.cli import main
from tests.samples import SCHEMA_FILES

ROUND_TRIP = """
import json, sys
from shop import dumps, loads
for line in sys.stdin:
    try:
        event = loads(line)
    except ValueError as error:
        print(json.dumps(str(error)))
    else:
        assert json.loads(event.model_dump_json()) == json.loads(dumps(event)), line
        assert event.model_copy() == event, line
        print(json.dumps(json.loads(dumps(event))))
"""


def command(folder, line):
    """Runs `agent-events` in this process, where the generator is imported already."""
    with chdir(folder), redirect_stdout(StringIO()) as out, redirect_stderr(StringIO()) as err:
        status = main(line.split())
    return SimpleNamespace(returncode=status, stdout=out.getvalue(), stderr=err.getvalue())


class Application:
    def __init__(self, folder, package="shop", **schemas):
        self.folder, self.package, self.schemas = folder, package, schemas
        assert command(folder, f"init --out {package}").returncode == 0
        for kind, edited in schemas.items():
            self.add(SCHEMA_FILES[kind], edited)

    def add(self, name, schema):
        (self.folder / "schemas" / name).write_text(json.dumps(schema))

    def set(self, line):
        """Puts a setting in the table, in place of any of that name."""
        file, name = self.folder / "pyproject.toml", line.split()[0]
        kept = [each for each in file.read_text().splitlines() if not each.startswith(name)]
        file.write_text("\n".join([*kept, line, ""]))

    def generate(self, options=""):
        return command(self.folder, f"generate {options}")

    def python(self, *arguments, stdin=""):
        return subprocess.run(
            [sys.executable, *arguments],
            cwd=self.folder,
            env=os.environ | {"PYTHONDONTWRITEBYTECODE": "1"},
            input=stdin,
            capture_output=True,
            text=True,
        )

    def output_of(self, program):
        result = self.python("-c", program)
        assert result.stderr == ""
        return result.stdout

    def lint(self, program):
        """Runs the program, and then mypy and ruff on it and on the package."""
        (self.folder / "program.py").write_text(program)
        ruff = "-m ruff check --isolated --target-version py311 --select B,F,I,RUF,UP shop"
        for line in ("program.py", "-m mypy --strict shop program.py", ruff):
            result = self.python(*line.split())
            assert result.returncode == 0, result.stdout + result.stderr

    def files(self):
        return {path.name: path.read_bytes() for path in self.folder.glob(f"{self.package}/*.py")}

    def round_trips(self, documents):
        """What each document is written back as, or the message that refuses it."""
        result = self.python("-c", ROUND_TRIP, stdin="\n".join(map(json.dumps, documents)))
        assert not result.stderr
        return [json.loads(line) for line in result.stdout.splitlines()]
