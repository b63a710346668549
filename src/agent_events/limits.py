"""A limit that comes from the log reader, not from the schemas."""

MAX_EVENT_BYTES = 16 * 1024 * 1024
