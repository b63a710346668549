import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

from tests.samples import AGENT, UNKNOWN_USAGE, USAGE

COMMAND = Path(sys.executable).with_name("agent-events")


def test_validate_names_each_bad_event(run):
    result = run("validate", USAGE, UNKNOWN_USAGE | {"input_tokens": 5}, AGENT, "[]]")
    assert result.status == 1
    assert result.out.splitlines() == [
        "log.jsonl:2: input_tokens: must be null when usage_status is 'unknown'",
        "log.jsonl:4: not valid JSON: trailing characters at column 3",
        "2 valid events, 2 invalid",
    ]


@pytest.mark.parametrize("command", ["validate", "summary", "trace"])
class TestEveryCommand:
    def test_exit_statuses(self, run, command):
        assert run(command).status == run(command, USAGE, AGENT).status == 0
        assert run(command, USAGE, "{}").status == 1
        assert run(f"{command} --nonsense").status == 2

    @pytest.mark.parametrize("name", ["missing.jsonl", "empty", "utf16.jsonl"])
    def test_an_unreadable_file_is_named_and_the_rest_are_read(self, run, command, name):
        Path("empty").mkdir()
        Path("utf16.jsonl").write_text("{}", encoding="utf-16")
        clean, result = run(command, USAGE, AGENT), run(f"{command} {name}", USAGE, AGENT)
        assert result.status == 2
        assert f"{name}:" in result.out + result.err
        assert clean.out.partition(",")[0] in result.out

    def test_event_text_stays_text(self, run, command, monkeypatch):
        monkeypatch.setenv("FORCE_COLOR", "1")
        text = "[blink]:smile:\x9b\u202e"
        agent = AGENT | {"agentId": text + "\x1b]0;title\x07"}
        options = " --by model_alias" * (command == "summary")
        result = run(command + options, USAGE | {"model_alias": text}, agent, USAGE | {text: 1})
        assert r"[blink]:smile:\x9b\u202e" in result.out
        assert not {"\x9b", "\u202e", "\x07"} & set(result.out + result.err)

    def test_standard_input_and_a_closed_pipe(self, command):
        reading_end, writing_end = os.pipe()
        os.close(reading_end)
        log = f"{json.dumps(USAGE)}\n{json.dumps(AGENT)}\n".encode()
        whole = subprocess.run([COMMAND, command, "-"], input=log, capture_output=True)
        cut = subprocess.run(
            [COMMAND, command, "-"], input=log, stdout=writing_end, stderr=subprocess.PIPE
        )
        os.close(writing_end)
        assert whole.stdout
        assert (whole.returncode, whole.stderr) == (cut.returncode, cut.stderr) == (0, b"")


def test_long_work_shows_progress_only_on_a_terminal(run, monkeypatch):
    monkeypatch.setattr("agent_events.cli.progress._SECONDS_BETWEEN_UPDATES", 0)
    monkeypatch.setenv("TERM", "xterm")
    assert not run("validate", USAGE).err
    monkeypatch.setattr(sys.stderr, "isatty", lambda: True)
    result = run("validate", USAGE)
    assert "100%" in result.err
    assert result.out == "1 valid event, 0 invalid\n"
