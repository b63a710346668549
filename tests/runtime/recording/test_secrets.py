"""By default no credential reaches a sink, and ordinary data stays. Every secret here is invented."""

import json
from contextlib import suppress
from dataclasses import dataclass

import pytest

from agent_events import (
    AgentRecorder,
    AlternativeTool,
    Metadata,
    PromptInfo,
    ReasoningInfo,
    StrategyInfo,
    ToolInfo,
    dumps,
    loads,
)

SECRET = "larch7-Tern"
BODY = "Zq8" * 12


def recorded(value, **options):
    events = []
    with AgentRecorder(agent_id="app", sink=events.append, **options).tool("t", arguments=[value]):
        pass
    return events[0].data.tool_info.arguments["value"][0]


SECRET_NAMES = """
    password PGPASSWORD db_pwd passphrase password2 api_key apiKey X-Api-Key OPENAI_API_KEY api_keys
    client_secret secretAccessKey private_key Ocp-Apim-Subscription-Key token GITHUB_TOKEN authToken
    refresh_tokens Authorization Proxy-Authorization auth Cookie Set-Cookie credentials
"""
ORDINARY_NAMES = """
    max_tokens tokens token_count sort_key key keyword author authority nextPageToken eos_token
    cost_per_token time_to_first_token secret_name secretary password_policy passenger PWD
    public_key cookie_banner monkey signature
"""


@pytest.mark.parametrize("name", SECRET_NAMES.split())
def test_a_value_is_masked_by_its_name_wherever_the_name_stands(name):
    assert recorded({name: SECRET, "n": 1}) == {name: "***", "n": 1}
    assert recorded({name.encode(): [SECRET]}) == {name: "***"}
    assert recorded([(name, SECRET)]) == [[name, "***"]]
    assert recorded({"name": name, "value": SECRET}) == {"name": name, "value": "***"}
    assert recorded(["run", f"--{name}", SECRET, "a"]) == ["run", f"--{name}", "***", "a"]
    for text in (f"{name}=@", f"{name}: @", f'{{"{name}": "@"}}', f"[('{name}', '@')]"):
        assert recorded(text.replace("@", SECRET)) == text.replace("@", "***")


@pytest.mark.parametrize("name", ORDINARY_NAMES.split())
def test_an_ordinary_name_keeps_its_value(name):
    for value in ({name: SECRET}, f"{name}={SECRET}", json.dumps({name: SECRET})):
        assert recorded(value) == value


@pytest.mark.parametrize(
    "text",
    [
        "GET /a?city=Oslo&api_key=<>&day=2 failed",
        "GET /a?city=Oslo&access_token=<>",
        "next=/a%3Fapi_key%3D<>",
        "Server=db;Uid=app;PWD=<>;Timeout=3",
        "export DB_PASSWORD='<>'",
        "token=<> for redis://:<>@cache",
        "os.environ['API_KEY'] = \"<>\"",
        "Login(user='ada', password='<>')",
        r'"{\"password\": \"<>\", \"n\": 1}"',
        "Authorization: Bearer <> was refused",
        "Authorization: Basic <>",
        "sent bearer <> twice",
        "Cookie: <>\nHost: a",
        "Invalid API key: <>",
        "Command '['psql', '--password', '<>', '-q']' failed",
        "psql --password <> -q",
        "curl -u ada:<> localhost",
        "postgres://app:<>@db.example:5432/shop?ssl=1",
        "redis://:<>@cache",
        "auth=(<>)",
        "-----BEGIN RSA PRIVATE KEY-----<>-----END RSA PRIVATE KEY-----",
    ],
)
def test_only_the_credential_in_a_text_is_masked(text):
    assert recorded(text.replace("<>", SECRET)) == text.replace("<>", "***")


@pytest.mark.parametrize(
    ("text", "secret"),
    [
        ("mysql://app:<>@db/shop", "a@b#c"),
        ("mysql://app:<>@db/shop", "ab/cd"),
        ("password=<> next", "a&b;c,d"),
        ('"password": "<>"', r"two words \" more"),
        ("Cookie: <>", "a=1; b=2"),
        ("https://<>@git.example/a", BODY),
        ("https://blob.example/a?sv=1&sig=<>&se=2", BODY),
        ("https://maps.example/a?key=<>", BODY),
        *(("use <>.", start + BODY) for start in ("sk-", "sk-ant-api03-", "sk_live_", "AIza")),
        *((r"use\n<>", start + BODY) for start in ("ghp_", "xoxb-1", "hf_", "gsk_", "glpat-")),
        ("password='<>' next", f"a head, sk-{BODY} and a tail"),  # one credential inside another
        ("-----BEGIN PRIVATE KEY-----<>", f"\n{BODY}"),  # cut before its end
        ("id <>", "AKIA" + "Q7" * 8),
        ("id <>", f"eyJ{BODY}.{BODY}.{BODY}"),
    ],
)
def test_awkward_credentials_and_vendors_keys_are_masked_whole(text, secret):
    assert recorded(text.replace("<>", secret)) == text.replace("<>", "***")


@pytest.mark.parametrize(
    "value",
    [
        "The bearer instruments and Bearer authentication are no secret. A token is a word.",
        "http://host:8080/users/@ada and mailto:ada@example.org?key=name",
        '{"url": "http://host:80", "to": "ada@example.org", "password": null}',
        "if password == other: ask-the-task-runner-for-2-more-results sk-learn-is-a-library",
        {"has_password": True, "api_key": None, "token": ""},
        ["user", "password", "email"],
    ],
)
def test_ordinary_data_stays(value):
    assert recorded(value) == value


def test_every_text_of_a_recorder_is_covered_and_models_are_not(events):
    @dataclass
    class Login:
        password: str

    text = f"password={SECRET}"
    metadata = Metadata(tags=[text], model_extra={"api_key": SECRET})
    agent = AgentRecorder(agent_id="app", sink=events.append, metadata=metadata)
    prompt = PromptInfo(user_prompt=text, variables={"token": SECRET, "n": 2**70})
    others = [AlternativeTool(tool_name=text)]
    with suppress(OSError), agent.task(text), agent.llm(prompt_info=prompt):
        with agent.tool(text, tool_description=text, alternative_tools=others) as tool:
            tool.set_result(Login(SECRET))
        agent.emit("GENERAL", reasoning_info=ReasoningInfo(plan=[text]), metadata=metadata)
        agent.emit("GENERAL", tool_info=ToolInfo(error={"at": text}, model_extra={"jwt": SECRET}))
        raise OSError(text)
    assert len(events) == 10
    assert SECRET.encode() not in b"".join(map(dumps, events))
    assert events[1].data.prompt_info.variables == {"token": "***", "n": 2**70}
    assert prompt.user_prompt == text
    line = dumps(events[0]).replace(b"***", SECRET.encode())
    assert dumps(loads(line)) == line


def test_credentials_that_overlap_are_masked_as_one():
    assert recorded(f"token=sk-{BODY}.and-a-tail next") == "token=*** next"


def test_the_end_of_a_long_name_decides():
    name = "very_" * 20 + "secret"
    assert recorded({name: SECRET}) == {name: "***"}


def test_a_short_or_a_long_secret_that_redact_leaves_is_masked():
    given = {"password": "x7", "token": "x" * 20_000}
    assert recorded(given, redact=str) == {"password": "***", "token": "***"}
    # So long a text is not compared word by word, so even a placeholder is masked.
    hidden = recorded({"token": "x" * 20_000}, redact=lambda text: text.strip("x") or "[hidden]")
    assert hidden == {"token": "***"}


def test_with_redact_the_default_still_masks_what_redact_is_not_given(events):
    metadata = Metadata(model_extra={"api_key": SECRET})
    AgentRecorder(agent_id="app", sink=events.append, metadata=metadata, redact=str).emit("GENERAL")
    assert SECRET.encode() not in dumps(events[0])


def test_the_default_can_be_turned_off():
    value = {"password": SECRET, "note": f"token={SECRET}"}
    assert recorded(value, mask_secrets=False) == value


def test_a_placeholder_of_redact_stays_and_what_it_leaves_is_masked():
    def redact(text):
        return text.replace("larch7", "[tree]")

    given = {"token": "larch7", "auth": "Bearer larch7", "secret": SECRET, "jwt": "fir-22"}
    kept = {"token": "[tree]", "auth": "Bearer [tree]", "secret": "***", "jwt": "***"}
    assert recorded(given, redact=redact) == kept
    text = 'password="larch7" token=fir-22'
    assert recorded(text, redact=redact) == 'password="[tree]" token=***'


def test_redact_gets_descriptions_and_leaves_labels_and_listed_values(events):
    agent = AgentRecorder(agent_id="app", sink=events.append, redact=lambda text: "-")
    with agent.task("Ask Ada", task_type="agent"):
        why = StrategyInfo(current_strategy="custom", selection_reason="Ada said so")
        strategy = agent.emit("GENERAL", strategy_info=why).data.strategy_info
    task = events[0].data.task_info
    assert (task.task_description, task.task_type, task.status) == ("-", "agent", "running")
    assert (strategy.current_strategy, strategy.selection_reason) == ("custom", "-")


@pytest.mark.parametrize(
    "piece",
    [
        "sk-",
        "eyJ",
        "a://b:",
        "key=",
        "token='",
        "auth=(",
        "bearer ",
        "pass\\",
        "-----BEGIN PRIVATE KEY-----",
    ],
)
def test_a_long_repetitive_text_ends(piece):
    """In quadratic time, each of these would take many minutes."""
    assert recorded(piece * (300_000 // len(piece)))
