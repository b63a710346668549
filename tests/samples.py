"""Valid documents and ready-made recorders, for tests and benchmarks."""

import json
from functools import cache
from pathlib import Path

import jsonschema_rs

from agent_events import UsageRecorder
from agent_events.runtime.recording.capture import capture
from agent_events.runtime.recording.masking import Masking

PROJECT = Path(__file__).resolve().parent.parent
SCHEMA_FILES = {"usage": "usage-event-v1.schema.json", "agent": "agent-event.schema.json"}

NOON = "2026-05-17T12:00:00.250000Z"
RECORDER = {"deployment_id": "eu-1", "workspace_id": "library"}
MODEL = {
    "provider_profile_id": "acme-eu",
    "provider_adapter": "anthropic",
    "model_alias": "writer",
    "upstream_model_id": "acme-large-2026-01",
}
COUNTS = {
    "input_tokens": 4100,
    "output_tokens": 275,
    "input_token_details": {"cache_read": 3000, "cache_creation": 64},
    "output_token_details": {"reasoning": 90},
}
USAGE = {
    "schema_version": 1,
    "event_id": "eu-1:7d0c5c0e-52c4-4b6f-a0d7-0b1f3e9a6c21",
    "event_type": "usage_observed",
    "source": "callback_final",
    "authority_class": "observed_final",
    "revision": 1,
    "deployment_id": "eu-1",
    "workspace_id": "library",
    "model_call_id": "7d0c5c0e-52c4-4b6f-a0d7-0b1f3e9a6c21",
    "parent_run_id": "1b9e7a44-90aa-4c0e-a3d2-6f5b8c7d2e10",
    "provider_request_id": "req_8fK2mQ7xLp0aZ3vT",
    "thread_id": "thread-42",
    "source_session_id": None,
    "turn_id": "turn-3",
    "workspace_dir": "work/library",
    "scope": "main",
    "source_agent": "cataloguer",
    "provider_revision": None,
    **MODEL,
    "usage_status": "confirmed",
    **COUNTS,
    "provider_total_tokens": None,
    "started_at": NOON,
    "observed_at": NOON,
    "completed_at": NOON,
}
UNKNOWN_USAGE = USAGE | {
    "usage_status": "unknown",
    "input_tokens": None,
    "output_tokens": None,
    "input_token_details": {},
    "output_token_details": {},
}
AGENT = {
    "eventId": "c3a1f7d2-64be-4a55-a1c9-2d8e0f4b7a93",
    "timestamp": NOON,
    "eventType": "TOOL_COMPLETED",
    "agentId": "cataloguer",
    "sessionId": "session-9",
    "parentEventId": "5e2d9b60-17cf-4d38-a6b4-9c0a1e3f8d72",
    "data": {
        "toolInfo": {
            "toolName": "find_books",
            "arguments": {"author": "Le Guin", "shelf": 12},
            "executionStart": NOON,
            "executionEnd": NOON,
            "status": "completed",
            "result": {"titles": ["Rocannon's World", "Tehanu", "Lavinia"]},
        },
        "metrics": {"toolExecutionTime": 18.25},
    },
    "metadata": {"environment": "staging", "tags": ["catalogue"]},
}


def schema(kind):
    return json.loads((PROJECT / "schemas" / SCHEMA_FILES[kind]).read_bytes())


@cache
def _validator(kind):
    return jsonschema_rs.validator_for(schema(kind), validate_formats=True)


def is_schema_valid(document):
    """The verdict of an independent validator."""
    is_agent = isinstance(document, dict) and "eventType" in document
    return _validator("agent" if is_agent else "usage").is_valid(document)


def make_recorder(sink=None, **options):
    return UsageRecorder(**RECORDER | options, sink=sink)


def make_model(sink=None, **options):
    return make_recorder(sink, **options).model(**MODEL)


def captured(value):
    """What a recorder with default settings keeps of a tool's value."""
    return capture(value, Masking(None, True, print))
