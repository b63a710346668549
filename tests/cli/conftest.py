import json
from types import SimpleNamespace

import pytest

from agent_events.cli import main


@pytest.fixture
def run(tmp_path, monkeypatch, capsys):
    """Run a command line on `log.jsonl`, which holds the given documents or raw lines."""
    monkeypatch.chdir(tmp_path)
    for name in ("FORCE_COLOR", "TTY_COMPATIBLE"):
        monkeypatch.delenv(name, raising=False)

    def run(command, *lines):
        text = "".join(f"{line if isinstance(line, str) else json.dumps(line)}\n" for line in lines)
        (tmp_path / "log.jsonl").write_text(text, encoding="utf-8")
        try:
            status = main([*command.split(), "log.jsonl"])
        except SystemExit as stop:
            status = stop.code
        output = capsys.readouterr()
        return SimpleNamespace(status=status, out=output.out, err=output.err)

    return run
