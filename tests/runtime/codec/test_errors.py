import pickle

import pytest

from agent_events import InvalidEventError, parse
from tests.samples import AGENT, UNKNOWN_USAGE, USAGE
from tests.strategies import REMOVED, changed


def refusal_of(document):
    with pytest.raises(InvalidEventError) as refusal:
        parse(document)
    return refusal.value


@pytest.mark.parametrize(
    ("document", "path", "value", "message"),
    [
        (
            UNKNOWN_USAGE,
            ["input_tokens"],
            5,
            "input_tokens must be null when usage_status is 'unknown'",
        ),
        (USAGE, ["usage_status"], "guessed", "usage_status must be 'confirmed' or 'unknown'"),
        (USAGE, ["thread_id"], REMOVED, "thread_id is required"),
        (USAGE, ["cost"], 1, "cost is not a field of the schema"),
        (USAGE, ["revision"], True, "revision must be 1"),
        (USAGE, ["workspace_id"], "", "workspace_id must have at least 1 character"),
        (
            USAGE,
            ["observed_at"],
            "2026-05-17T12:00:00+00:00",
            "observed_at must be an RFC 3339 date-time ending in Z",
        ),
        (
            USAGE,
            ["schema_version"],
            2,
            "schema_version is newer than 1, the last that this release reads; upgrade agent-events",
        ),
        (
            AGENT,
            ["data", "taskInfo"],
            {"priority": 9},
            "data.taskInfo.priority must be an integer from 1 to 5",
        ),
        (
            AGENT,
            ["data", "taskInfo"],
            {"progress": 101},
            "data.taskInfo.progress must be at least 0 and at most 100",
        ),
        (AGENT, ["metadata", "tags"], ["a", 1], "metadata.tags[1] must be a valid string"),
        (AGENT, ["sessionId"], None, "sessionId must be a valid string"),
    ],
)
def test_one_sentence_names_the_field_and_the_rule(document, path, value, message):
    assert str(refusal_of(changed(document, path, value))) == message


def test_an_object_of_neither_kind_is_told_what_marks_each():
    assert str(refusal_of({})) == (
        "usage_status is required of a usage event, as eventType is of an agent event"
    )


def test_every_faulty_field_is_listed_up_to_a_limit():
    assert [p.field for p in refusal_of(USAGE | {"scope": 1, "turn_id": 1}).problems] == [
        "turn_id",
        "scope",
    ]
    many = refusal_of(USAGE | {f"key{n}": 0 for n in range(1000)})
    assert str(many).endswith("; and 980 more")


def test_a_key_is_shown_without_its_control_characters():
    assert "\x1b" not in str(refusal_of(USAGE | {"\x1b[2J": 1}))


def test_the_error_crosses_a_process_boundary():
    error = refusal_of({})
    error.file, error.line = "a.jsonl", 3
    assert str(pickle.loads(pickle.dumps(error))) == str(error)
