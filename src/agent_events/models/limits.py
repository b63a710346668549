"""Limits that come from the JSON libraries and the log reader, not from the schemas."""

MAX_EVENT_BYTES = 16 * 1024 * 1024

# Pydantic's parser stops at 200 levels. The rest is room for the objects around a free-form value.
MAX_VALUE_DEPTH = 180
