"""Runs the pages that need a project of their own: a copy of this one, or an empty application."""

import os
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest

from tests.docs.manual import PAGES, as_cases, assert_shown, blocks, commands, schema_blocks
from tests.samples import PROJECT, SCHEMA_FILES

OWN_SDK = PROJECT / "docs/guides/own-sdk.md"


def follow(page_blocks, folder, source, **environment):
    """`source` is the folder from which `agent_events` is imported."""
    paths = os.pathsep.join([str(source), str(folder / "src")])
    programs = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    environment |= {
        "PYTHONPATH": paths,
        "PATH": programs,
        "PYTHONUTF8": "1",
        "MYPYPATH": str(folder / "src"),
    }

    def printed_by(command):
        options = {"cwd": folder, "env": os.environ | environment, "encoding": "utf-8"}
        result = subprocess.run(command, capture_output=True, **options)
        return result.stdout + result.stderr

    for language, text in page_blocks:
        if language == "diff":
            file, lines = folder / "schemas" / SCHEMA_FILES["usage"], text.splitlines(keepends=True)
            before, after = ("".join(line[1:] for line in lines if line[0] != s) for s in "+-")
            file.write_text(file.read_text().replace(before, after))
        elif language == "python":
            assert printed_by([sys.executable, "-c", text]) == ""
            (folder / "example.py").write_text(text, "utf-8")
            verdict = printed_by([sys.executable, "-m", "mypy", "--strict", "example.py"])
            assert verdict.startswith("Success"), verdict
        elif language == "console":
            for command, shown in commands(text):
                # `make` would first build an environment for the copy.
                line = command.replace("make generate", "agent-events generate")
                assert_shown(shown, printed_by(["sh", "-c", line]))


@pytest.mark.parametrize("page", as_cases(filter(schema_blocks, PAGES)))
def test_a_change_to_the_shipped_schemas(tmp_path, page):
    for name in ("codegen", "schemas", "src"):
        shutil.copytree(PROJECT / name, tmp_path / name, symlinks=True)
    shutil.copy(PROJECT / "pyproject.toml", tmp_path)
    follow(schema_blocks(page), tmp_path, tmp_path / "src")


@pytest.mark.slow
def test_an_application_goes_from_a_wheel_to_a_bill(tmp_path, server):
    build = [sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", tmp_path]
    subprocess.run(build, cwd=PROJECT, check=True, capture_output=True)
    with zipfile.ZipFile(next(tmp_path.glob("*.whl"))) as wheel:
        wheel.extractall(tmp_path / "installed")
    (application := tmp_path / "application").mkdir()
    provider = {"OPENAI_BASE_URL": server.url, "OPENAI_API_KEY": "unused"}
    follow(blocks(OWN_SDK), application, tmp_path / "installed", **provider)
