"""An event's fields under the names of the GenAI conventions."""

from collections.abc import Mapping
from datetime import UTC, datetime, timedelta

from agent_events.runtime import marks
from agent_events.runtime.recording.usage_builder import details_of
from agent_events.runtime.shapes import AgentShape, UsageShape

Attributes = dict[str, str | int]

_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
_PROVIDER_NAMES = {
    **dict.fromkeys(("amazon_bedrock", "bedrock", "bedrock_converse"), "aws.bedrock"),
    **dict.fromkeys(("azure", "azure_openai"), "azure.ai.openai"),
    **dict.fromkeys(("gemini", "google", "google-gla", "google_genai"), "gcp.gemini"),
    **dict.fromkeys(
        ("google-cloud", "google-vertex", "google_vertexai", "vertex_ai", "vertex_ai_beta"),
        "gcp.vertex_ai",
    ),
    **dict.fromkeys(("mistral", "mistralai"), "mistral_ai"),
    "xai": "x_ai",
}


def of_usage(event: UsageShape) -> Attributes:
    details = details_of(event)
    identity = {
        "gen_ai.provider.name": _PROVIDER_NAMES.get(event.provider_adapter, event.provider_adapter),
        # An alias is the program's own name, which no provider was asked for.
        "gen_ai.request.model": details.model_asked_for if details else event.upstream_model_id,
        "gen_ai.response.model": event.upstream_model_id,
        "gen_ai.conversation.id": event.thread_id,
        "agent_events.model_alias": event.model_alias,
        "agent_events.workspace_id": event.workspace_id,
    }
    if event.usage_status == "unknown":
        return given(identity)
    return given(identity) | given(
        {
            "gen_ai.usage.input_tokens": event.input_tokens,
            "gen_ai.usage.output_tokens": event.output_tokens,
            "gen_ai.usage.cache_read.input_tokens": event.input_token_details.get("cache_read"),
            "gen_ai.usage.cache_write.input_tokens": event.input_token_details.get(
                "cache_creation"
            ),
            "gen_ai.usage.reasoning.output_tokens": event.output_token_details.get("reasoning"),
        }
    )


def of_call(event: UsageShape) -> Attributes:
    """Those of a call's span. A replayed event has no `details`, so its marks stand in for them."""
    details, outcome = details_of(event), marks.outcome_of(event)
    operation = details.operation if details else marks.marked(event, marks.OPERATION)
    has_failed = outcome in ("refused", "cut_short")
    return of_usage(event) | given(
        {
            "gen_ai.operation.name": operation or "chat",
            "agent_events.usage_status": event.usage_status,
            "error.type": ((details and details.error_type) or outcome) if has_failed else None,
        }
    )


def of_agent(event: AgentShape) -> Attributes:
    return given({"gen_ai.agent.id": event.agent_id, "gen_ai.conversation.id": event.session_id})


def given(attributes: Mapping[str, str | int | None]) -> Attributes:
    return {name: value for name, value in attributes.items() if value is not None}


def nanoseconds(moment: datetime) -> int | None:
    """None for a time that OTLP cannot hold."""
    since_epoch = (moment - _EPOCH) // timedelta(microseconds=1) * 1000
    return since_epoch if 0 <= since_epoch < 2**64 else None
