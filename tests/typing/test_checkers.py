"""Runs the examples past four type checkers from outside the project, as a user's code."""

import json
import re
import runpy
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

HERE = Path(__file__).parent
EXAMPLES = ["uses.py", "misuses.py"]


def output(folder, *command):
    command = [sys.executable, "-m", *command, *EXAMPLES]
    return subprocess.run(command, cwd=folder, capture_output=True, text=True).stdout


def mypy_errors(folder):
    reports = map(json.loads, output(folder, "mypy", "--strict", "--output=json").splitlines())
    return {(r["file"], r["line"]) for r in reports if r["severity"] == "error"}


def pyright_errors(folder):
    report = json.loads(output(folder, "pyright", "--outputjson", "--pythonpath", sys.executable))
    return {
        (Path(found["file"]).name, found["range"]["start"]["line"] + 1)
        for found in report["generalDiagnostics"]
    }


def lines_in(said):
    return {(name, int(line)) for name, line in re.findall(r"(\w+\.py):(\d+)", said)}


def ty_errors(folder):
    return lines_in(
        output(folder, "ty", "check", "--python", sys.prefix, "--output-format", "concise")
    )


def pyrefly_errors(folder):
    (folder / "pyrefly.toml").touch()  # without one, it reports almost nothing
    options = ["--python-interpreter-path", sys.executable, "--output-format", "min-text"]
    return lines_in(output(folder, "pyrefly", "check", *options))


@pytest.mark.slow
@pytest.mark.parametrize("errors_in", [mypy_errors, pyright_errors, ty_errors, pyrefly_errors])
def test_exactly_the_misuses_are_errors(tmp_path, errors_in):
    for name in EXAMPLES:
        shutil.copy(HERE / name, tmp_path)
    lines = enumerate((HERE / "misuses.py").read_text().splitlines(), 1)
    assert errors_in(tmp_path) == {
        ("misuses.py", n) for n, line in lines if line.endswith("# wrong")
    }


def test_the_clean_uses_run():
    assert len(runpy.run_path(str(HERE / "uses.py"))["events"]) == 3
