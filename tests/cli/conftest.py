import json
from contextlib import suppress
from types import SimpleNamespace

import pytest

from agent_events import InvalidEventError, dumps, parse
from agent_events.cli import main


def spelt(line, number):
    """Every other event is spelt as `dumps` does, since the commands read such lines another way."""
    if isinstance(line, str):
        return line
    with suppress(InvalidEventError):
        if number % 2 == 0:
            return dumps(parse(line)).decode()
    return json.dumps(line)


@pytest.fixture
def run(tmp_path, monkeypatch, capsys):
    """Run a command line on `log.jsonl`, which holds the given documents or raw lines."""
    monkeypatch.chdir(tmp_path)
    for name in ("FORCE_COLOR", "TTY_COMPATIBLE"):
        monkeypatch.delenv(name, raising=False)

    def run(command, *lines):
        text = "".join(f"{spelt(line, number)}\n" for number, line in enumerate(lines))
        (tmp_path / "log.jsonl").write_text(text, encoding="utf-8")
        try:
            status = main([*command.split(), "log.jsonl"])
        except SystemExit as stop:
            status = stop.code
        output = capsys.readouterr()
        return SimpleNamespace(status=status, out=output.out, err=output.err)

    return run
