"""A copy of the project, whose schemas a test can edit."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

from tests.samples import PROJECT, SCHEMA_FILES

ROUND_TRIP = """
import json, sys
from agent_events import dumps, loads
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


class Copy:
    def __init__(self, folder, **schemas):
        self.folder, self.schemas = folder, schemas
        for name in ("codegen", "schemas", "src"):
            shutil.copytree(PROJECT / name, folder / name, symlinks=True)
        shutil.copy(PROJECT / "pyproject.toml", folder)
        for kind, edited in schemas.items():
            self.add(SCHEMA_FILES[kind], edited)

    def add(self, name, schema):
        (self.folder / "schemas" / name).write_text(json.dumps(schema))

    def python(self, *arguments, stdin=""):
        return self._run([sys.executable, *arguments], stdin)

    def shell(self, command):
        return self._run(["sh", "-c", command], "")

    def _run(self, command, stdin):
        source = str(self.folder / "src")
        path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
        # With an empty cache, mypy spends minutes on the frameworks that the adapters import.
        own = {"MYPY_CACHE_DIR": str(PROJECT / ".mypy_cache")}
        return subprocess.run(
            command,
            cwd=self.folder,
            env=os.environ | own | {"PYTHONPATH": source, "MYPYPATH": source, "PATH": path},
            input=stdin,
            capture_output=True,
            text=True,
        )

    def models(self):
        return {p.name: p.read_bytes() for p in self.folder.glob("src/agent_events/models/*.py")}

    def round_trips(self, documents):
        """What each document is written back as, or the message that refuses it."""
        result = self.python("-c", ROUND_TRIP, stdin="\n".join(map(json.dumps, documents)))
        assert not result.stderr
        return [json.loads(line) for line in result.stdout.splitlines()]
