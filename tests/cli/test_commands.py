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


@pytest.mark.parametrize(
    ("arguments", "status", "out", "err"),
    [
        ("log.jsonl >&-", 2, "", "standard output is closed"),
        ("- <&-", 2, "", "standard input is closed"),
        ("log.jsonl log.jsonl 2>&-", 0, "[", ""),
    ],
)
def test_a_closed_standard_stream_gives_no_traceback(tmp_path, arguments, status, out, err):
    (tmp_path / "log.jsonl").write_text(json.dumps(USAGE))
    line = f'"$0" -m agent_events.cli summary --format json {arguments}'
    done = subprocess.run(
        ["sh", "-c", line, sys.executable], cwd=tmp_path, capture_output=True, text=True
    )
    assert (done.returncode, "Traceback" in done.stderr) == (status, False)
    assert done.stdout.startswith(out)
    assert err in done.stderr


@pytest.mark.parametrize("event", [USAGE, AGENT])
@pytest.mark.parametrize(
    ("saved", "cause"),
    [
        (lambda line: f"2026-05-17T12:00:00.1Z {line}", "a prefix"),
        (lambda line: f"2026-05-17T12:00:00.1Z stdout F {line}", "a prefix"),
        (lambda line: f"[pod/web-1/app] {line}", "a prefix"),
        (lambda line: f"\x1b[36mweb-1  | \x1b[0m{line}\r", "a prefix"),
        (lambda line: {"log": f"{line}\n", "stream": "stdout"}, "wrapped in the key 'log'"),
        (lambda line: {"jsonPayload": json.loads(line)}, "wrapped in the key 'jsonPayload'"),
        (lambda line: line[len(line) // 2 :], "not valid JSON"),
    ],
)
def test_a_line_as_a_container_runtime_saves_it_gets_its_cause(run, event, saved, cause):
    result = run("validate", saved(json.dumps(event)))
    assert (result.status, cause in result.out) == (1, True)
