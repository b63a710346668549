"""Runs the manual's examples. A `text` block is what the code before it prints; `...` is any text."""

import importlib
import os
import re
import runpy
import shutil
import subprocess
import sys
from itertools import count
from pathlib import Path

import pytest

from tests.codegen.sdk.application import command as run_command
from tests.docs.manual import PAGES, as_cases, assert_shown, blocks, commands
from tests.samples import PROJECT, schema

IN_ANY_FOLDER = [page for page in PAGES if blocks(page) and page.name != "own-sdk.md"]


@pytest.fixture
def readers_machine(server, tmp_path, monkeypatch):
    """An empty folder with the example log, and every service on loopback."""
    server.request_ids = map(str, count())
    urls = ("OPENAI_BASE_URL", "OPENAI_API_BASE", "ANTHROPIC_BASE_URL")
    urls += ("OTEL_EXPORTER_OTLP_ENDPOINT",)
    environment = dict.fromkeys(urls, server.url) | {
        "OTEL_EXPORTER_OTLP_LOGS_ENDPOINT": f"{server.url}/v1/logs",
        "OPENAI_API_KEY": "unused",
        "ANTHROPIC_API_KEY": "unused",
        "PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}",
        "PYTHONUTF8": "1",
    }
    for name, value in environment.items():
        monkeypatch.setenv(name, value)
    monkeypatch.delenv("FORCE_COLOR", raising=False)
    monkeypatch.chdir(tmp_path)
    monkeypatch.syspath_prepend(tmp_path)
    shutil.copytree(PROJECT / "docs/examples", tmp_path, dirs_exist_ok=True)


@pytest.fixture
def kafka(monkeypatch):
    from confluent_kafka import Producer

    cluster = Producer({"test.mock.num.brokers": 1, "log_level": 0})
    [broker] = cluster.list_topics(timeout=30).brokers.values()
    monkeypatch.setenv("KAFKA_BROKERS", f"{broker.host}:{broker.port}")
    return cluster  # the broker lives as long as this does


@pytest.mark.usefixtures("readers_machine")
@pytest.mark.parametrize("page", as_cases(IN_ANY_FOLDER))
def test_the_examples_run(page, capsys, caplog, request):
    if "KAFKA_BROKERS" in page.read_text("utf-8"):
        request.getfixturevalue("kafka")
    names = {"__name__": "__main__"}
    for language, text in blocks(page):
        if language == "python":
            importlib.invalidate_caches()  # a command may have written a package
            exec(compile(text, page.name, "exec"), names)
        elif language == "text":
            assert_shown(text, capsys.readouterr().out)
        elif language == "console":
            for command, shown in commands(text):
                result = subprocess.run(command, shell=True, capture_output=True, encoding="utf-8")
                assert_shown(shown, result.stdout + result.stderr)
        else:
            script = (PROJECT / ".ci/run").read_text().splitlines()
            assert all(line.partition("#")[0].strip() in script for line in text.splitlines())
    assert not [record for record in caplog.records if record.name == "agent_events"]


def test_the_demo_ends_with_the_summary_and_the_trace(capsys):
    runpy.run_path(str(PROJECT / "docs/examples/demo.py"))
    assert_shown(
        "... total 3 1 1,720 520 800 0 128 0.0057 0 ... total 1,720 in, ... the stream broke",
        capsys.readouterr().out,
    )


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for path, anchor in re.findall(r"\]\(([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
        target = page.parent / (path or page.name)
        assert target.exists(), path
        if anchor:
            assert f"# {anchor.replace('-', ' ')}\n" in target.read_text("utf-8").lower()


@pytest.mark.slow
def test_the_examples_pass_mypy(tmp_path):
    """Each page is one program. The pages that edit the schemas are checked where they run."""
    shutil.copytree(PROJECT / "docs/examples", tmp_path, dirs_exist_ok=True)
    programs = []
    for page in IN_ANY_FOLDER:
        for _, text in blocks(page):
            for line in re.findall(r"^\$ agent-events (generate .*)", text, re.MULTILINE):
                run_command(tmp_path, line.replace("'", ""))
        if code := [text for language, text in blocks(page) if language == "python"]:
            programs.append(tmp_path / f"page_{page.stem}.py")
            programs[-1].write_text("\n".join(code), "utf-8")
    options = ["--strict", "--cache-dir", PROJECT / ".mypy_cache", *programs]
    mypy = [sys.executable, "-m", "mypy", *options]
    result = subprocess.run(mypy, cwd=tmp_path, capture_output=True, text=True)
    assert result.returncode == 0, result.stdout


def test_each_usage_field_is_explained_once():
    page = (PROJECT / "docs/reference/fields.md").read_text("utf-8")
    explained = re.findall(r"^\| `(\w+)` \|", page, re.MULTILINE)
    assert sorted(explained) == sorted(schema("usage")["properties"])
