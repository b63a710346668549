"""The keywords of the builders of `UsageEvent`.

Generated from schemas/usage-event-v1.schema.json by `agent-events generate`. Do not edit.
"""

from typing import Required

from typing_extensions import TypedDict

from .usage import (
    Details,
    EventId,
    Id,
    ModelString,
    NullableId,
    NullableTime,
    NullableToken,
    Scope,
    Token,
    UtcTime,
    WorkspaceDir,
)


class AttributionKeywords(TypedDict, total=False):
    """Fields that every usage builder takes."""

    parent_run_id: NullableId
    thread_id: NullableId
    source_session_id: NullableId
    turn_id: NullableId
    workspace_dir: WorkspaceDir | None
    scope: Scope
    source_agent: NullableId
    provider_revision: NullableId


class RecorderKeywords(AttributionKeywords, total=False):
    """Fields that `UsageRecorder` takes."""

    deployment_id: Required[Id]
    workspace_id: Id
    provider_profile_id: ModelString
    provider_adapter: ModelString
    model_alias: ModelString
    upstream_model_id: ModelString


class ModelKeywords(AttributionKeywords, total=False):
    """Fields that `UsageRecorder.model` takes."""

    deployment_id: Id
    workspace_id: Id
    provider_profile_id: Required[ModelString]
    provider_adapter: Required[ModelString]
    model_alias: Required[ModelString]
    upstream_model_id: Required[ModelString]


class UsageFields(AttributionKeywords, total=False):
    """Fields that can hold for many calls, as `usage_context` takes them."""

    deployment_id: Id
    workspace_id: Id
    provider_profile_id: ModelString
    provider_adapter: ModelString
    model_alias: ModelString
    upstream_model_id: ModelString


class CallKeywords(UsageFields, total=False):
    """Fields of one call whose counts are read from its response."""

    event_id: EventId
    model_call_id: Id
    provider_request_id: NullableId
    started_at: NullableTime
    observed_at: UtcTime
    completed_at: UtcTime


class SampleKeywords(CallKeywords, total=False):
    """Fields that `testing.usage_event` takes."""

    input_token_details: Details
    output_token_details: Details
    input_tokens: Token
    output_tokens: Token
    provider_total_tokens: NullableToken


class ConfirmedKeywords(CallKeywords, total=False):
    """Fields that `ModelRecorder.confirmed` takes."""

    input_token_details: Details
    output_token_details: Details
    input_tokens: Required[Token]
    output_tokens: Required[Token]
    provider_total_tokens: NullableToken


class UnknownKeywords(CallKeywords, total=False):
    """Fields that `ModelRecorder.unknown` takes."""

    input_token_details: Details
    output_token_details: Details
