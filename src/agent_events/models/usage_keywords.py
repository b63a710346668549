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


class RecorderKeywords(AttributionKeywords, total=False, closed=True):
    """Fields that `UsageRecorder` takes."""

    deployment_id: Required[Id]
    workspace_id: Id
    provider_profile_id: ModelString
    provider_adapter: ModelString
    model_alias: ModelString
    upstream_model_id: ModelString


class ModelKeywords(AttributionKeywords, total=False, closed=True):
    """Fields that `UsageRecorder.model` takes."""

    deployment_id: Id
    workspace_id: Id
    provider_profile_id: Required[ModelString]
    provider_adapter: Required[ModelString]
    model_alias: Required[ModelString]
    upstream_model_id: Required[ModelString]


class SharedKeywords(AttributionKeywords, total=False):
    """Fields that do not belong to one call."""

    deployment_id: Id
    workspace_id: Id
    provider_profile_id: ModelString
    provider_adapter: ModelString
    model_alias: ModelString
    upstream_model_id: ModelString


class UsageFields(SharedKeywords, total=False, closed=True):
    """Fields that can hold for many calls, as `usage_context` takes them."""


class CallBaseKeywords(SharedKeywords, total=False):
    """Fields that every builder of one call's event takes."""

    event_id: EventId
    model_call_id: Id
    provider_request_id: NullableId
    started_at: NullableTime
    observed_at: UtcTime
    completed_at: UtcTime


class CallKeywords(CallBaseKeywords, total=False, closed=True):
    """Fields of one call whose counts are read from its response."""


class SampleKeywords(CallBaseKeywords, total=False, closed=True):
    """Fields that `testing.usage_event` takes."""

    input_token_details: Details
    output_token_details: Details
    input_tokens: Token
    output_tokens: Token
    provider_total_tokens: NullableToken


class ConfirmedKeywords(CallBaseKeywords, total=False, closed=True):
    """Fields that `ModelRecorder.confirmed` takes."""

    input_token_details: Details
    output_token_details: Details
    input_tokens: Required[Token]
    output_tokens: Required[Token]
    provider_total_tokens: NullableToken


class UnknownKeywords(CallBaseKeywords, total=False, closed=True):
    """Fields that `ModelRecorder.unknown` takes."""

    input_token_details: Details
    output_token_details: Details
