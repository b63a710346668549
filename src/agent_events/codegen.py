"""In a checkout, stands for the folder `codegen`, which a wheel holds here instead of this file."""

from pathlib import Path

__path__ = [str(Path(__file__).resolve().parents[2] / "codegen")]
