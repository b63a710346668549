"""The models of `UsageEvent`.

Generated from schemas/usage-event-v1.schema.json by `agent-events generate`. Do not edit.
"""

from collections.abc import Mapping
from typing import TYPE_CHECKING, Annotated, Literal, TypeAlias

from agent_events.exact import (
    EMPTY_MAP,
    ClosedModel,
    ExactLiteral,
    Explain,
    Frozen,
    TaggedUnion,
    UtcDateTime,
    WholeNumber,
)
from pydantic import Field

SchemaVersion: TypeAlias = Annotated[Literal[1], ExactLiteral()]


Text: TypeAlias = Annotated[str, Field(pattern=r"^[^\u0000-\u001f\u007f]+$")]


EventId: TypeAlias = Annotated[Text, Field(min_length=1, max_length=1024)]


Revision: TypeAlias = Annotated[Literal[1], ExactLiteral()]


Id: TypeAlias = Annotated[Text, Field(min_length=1, max_length=256)]


NullableId: TypeAlias = Id | None


WorkspaceDir: TypeAlias = Annotated[Text, Field(min_length=1, max_length=4096)]


Scope: TypeAlias = Literal[
    "main",
    "sync_subagent",
    "async_subagent",
    "tool_selector",
    "summarizer",
    "memory",
    "scheduler",
    "autoskills",
    "diagnostic",
    "skill_eval",
    "unattributed",
]


ModelString: TypeAlias = Annotated[Text, Field(min_length=1, max_length=512)]


UsageStatus: TypeAlias = Literal["confirmed", "unknown"]


Token: TypeAlias = Annotated[int, WholeNumber(minimum=0, maximum=9007199254740991)]


NullableToken: TypeAlias = Token | None


DetailsKey: TypeAlias = Annotated[Text, Field(min_length=1, max_length=128)]


Details: TypeAlias = Annotated[Mapping[DetailsKey, Token], Frozen()]


UtcTime: TypeAlias = UtcDateTime


NullableTime: TypeAlias = UtcTime | None


class UsageEventBase(ClosedModel):
    """The fields that do not depend on `usage_status`."""

    schema_version: SchemaVersion = 1
    event_id: EventId
    event_type: Literal["usage_observed"] = "usage_observed"
    source: Literal["callback_final"] = "callback_final"
    authority_class: Literal["observed_final"] = "observed_final"
    revision: Revision = 1
    deployment_id: Id
    workspace_id: Id
    model_call_id: Id
    parent_run_id: NullableId = None
    provider_request_id: NullableId = None
    thread_id: NullableId = None
    source_session_id: NullableId = None
    turn_id: NullableId = None
    workspace_dir: WorkspaceDir | None = None
    scope: Scope
    source_agent: NullableId = None
    provider_profile_id: ModelString
    provider_revision: NullableId = None
    provider_adapter: ModelString
    model_alias: ModelString
    upstream_model_id: ModelString
    input_token_details: Details = EMPTY_MAP
    output_token_details: Details = EMPTY_MAP
    started_at: NullableTime = None
    observed_at: UtcTime
    completed_at: UtcTime


class ConfirmedUsageEvent(UsageEventBase):
    """The variant when usage_status is 'confirmed'."""

    usage_status: Literal["confirmed"] = "confirmed"
    input_tokens: Annotated[
        Token,
        Explain(
            "input_tokens must be an integer, at least 0 and at most 9007199254740991 when usage_status is 'confirmed'"
        ),
    ]
    output_tokens: Annotated[
        Token,
        Explain(
            "output_tokens must be an integer, at least 0 and at most 9007199254740991 when usage_status is 'confirmed'"
        ),
    ]
    provider_total_tokens: NullableToken = None


class UnknownUsageEvent(UsageEventBase):
    """The variant when usage_status is 'unknown'."""

    usage_status: Literal["unknown"] = "unknown"
    input_tokens: Annotated[
        None, Explain("input_tokens must be null when usage_status is 'unknown'")
    ] = None
    output_tokens: Annotated[
        None, Explain("output_tokens must be null when usage_status is 'unknown'")
    ] = None
    provider_total_tokens: Annotated[
        None,
        Explain("provider_total_tokens must be null when usage_status is 'unknown'"),
    ] = None


if TYPE_CHECKING:
    UsageEvent: TypeAlias = ConfirmedUsageEvent | UnknownUsageEvent
else:

    class UsageEvent(
        TaggedUnion,
        tag="usage_status",
        members=[ConfirmedUsageEvent, UnknownUsageEvent],
    ):
        """One of the variants, chosen by `usage_status`."""
