"""Has ruff drop unused imports and format the files."""

import subprocess
import tempfile
from collections.abc import Mapping
from pathlib import Path

from ruff import find_ruff_bin  # type: ignore[import-untyped]


def formatted(
    files: Mapping[str, str], *, line_length: int, own_package: str = ""
) -> dict[str, str]:
    """No configuration is read, so that the result is the same wherever it is made."""
    options = ["--quiet", "--isolated", "--no-cache", "--no-respect-gitignore"]
    options += [f"--line-length={line_length}", "--target-version=py311"]
    tidy = [
        "check",
        "--fix-only",
        "--unsafe-fixes",
        "--select=F401,F811,I,RUF022,UP007,UP037,UP045",
    ]
    tidy += ["--config", f"lint.isort.known-first-party={[own_package] if own_package else []}"]
    tidy += ["--config", "lint.isort.split-on-trailing-comma=false"]
    with tempfile.TemporaryDirectory() as folder:
        for name, code in files.items():
            Path(folder, name).write_text(code, encoding="utf-8", newline="\n")
        for command in (tidy, ["format"]):
            arguments = [find_ruff_bin(), *command, *options, *files]
            subprocess.run(arguments, cwd=folder, capture_output=True, check=True)
        return {name: Path(folder, name).read_text(encoding="utf-8") for name in files}
