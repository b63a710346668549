"""Reads the fields of a usage event from a run's metadata."""

from collections.abc import Callable, Mapping
from functools import lru_cache, partial
from os import PathLike
from typing import Any
from uuid import UUID

from agent_events.runtime.recording.adapters import UsageAdapter
from agent_events.runtime.recording.schemas import UsageSchema

FieldsFromMetadata = Callable[[Mapping[str, Any]], Mapping[str, object] | None]

_FALLBACKS = {
    "provider_profile_id": "ls_provider",
    "provider_adapter": "ls_provider",
    "model_alias": "ls_model_name",
    "upstream_model_id": "ls_model_name",
}
_URL_ARGUMENTS = ("api_base", "api_url", "base_url", "endpoint", "endpoint_url")
_MIDDLEWARE_SCOPES = {"summarization": "summarizer", "tool_selection": "tool_selector"}


class FieldReader:
    def __init__(
        self,
        mapper: FieldsFromMetadata | None,
        adapter: UsageAdapter,
        *,
        infers_scope: bool,
    ) -> None:
        self._mapper, self._warn_once, self._infers_scope = mapper, adapter.warn_once, infers_scope
        self._schema = adapter.schema
        self._accepts_text = lru_cache(maxsize=256)(partial(_accepts_text, adapter.schema))

    def inferred(self, metadata: Mapping[str, Any], *, is_below_tool: bool) -> dict[str, object]:
        fields = {name: metadata.get(key) for name, key in _FALLBACKS.items()}
        if self._infers_scope:
            scope = _scope(metadata, is_below_tool=is_below_tool)
            fields |= {"scope": scope, "source_agent": metadata.get("lc_agent_name")}
        return self._tidy(fields)

    def named(self, metadata: Mapping[str, Any]) -> dict[str, object]:
        return self._tidy(self._schema.shareable(metadata))

    def mapped(self, metadata: Mapping[str, Any]) -> dict[str, object]:
        try:
            return self._tidy(dict(self._mapper(metadata) or {})) if self._mapper else {}
        except Exception as error:
            self._warn_once(
                f"fields_from_metadata raised {type(error).__name__}; such runs are recorded"
                " without its fields"
            )
            return {}

    def _tidy(self, fields: Mapping[str, object]) -> dict[str, object]:
        """Keep what the schema accepts. A host's untidy value must not cost the event."""
        kept: dict[str, object] = {}
        for name, value in fields.items():
            if type(value) is str and self._accepts_text(name, value):
                kept[name] = value
            elif value is None or (isinstance(value, str) and not value):
                continue
            elif self._schema.can_share(name) and self._schema.accepts(name, value):
                kept[name] = value
            elif _can_be_text(value) and self._accepts_text(name, str(value)):
                kept[name] = str(value)
            else:
                self._warn_once(f"A run's {name} is not valid by the schema, and is left out")
        return kept


def base_url_of(serialized: object) -> str | None:
    """The address that a model was given. Each integration has its own name for that argument."""
    arguments = serialized.get("kwargs") if isinstance(serialized, dict) else None
    for name, value in arguments.items() if isinstance(arguments, dict) else ():
        if isinstance(value, str) and name.endswith(_URL_ARGUMENTS):
            return value
    return None


def _accepts_text(schema: UsageSchema, name: str, text: str) -> bool:
    return schema.can_share(name) and schema.accepts(name, text)


def _can_be_text(value: object) -> bool:
    return isinstance(value, (UUID, int, PathLike)) and not isinstance(value, bool)


def _scope(metadata: Mapping[str, Any], *, is_below_tool: bool) -> str | None:
    if scope := _MIDDLEWARE_SCOPES.get(str(metadata.get("lc_source"))):
        return scope
    if "langgraph_checkpoint_ns" not in metadata:
        return None
    return "sync_subagent" if is_below_tool else "main"
