"""Identifiers for calls and events."""

from os import urandom


def random_id() -> str:
    """A version 4 UUID, made several times faster than `uuid.uuid4` makes one.

    It draws on the system each time: a generator's state would repeat in a cloned process.
    """
    digits = urandom(16).hex()
    return f"{digits[:8]}-{digits[8:12]}-4{digits[13:16]}-a{digits[17:20]}-{digits[20:]}"


def event_id_prefix(deployment_id: object) -> str:
    """What stands before the `model_call_id` in a usage event's id."""
    return as_text(deployment_id).replace("\\", "\\\\").replace(":", "\\:") + ":"


def as_text(value: object) -> str:
    """A member of a `str` enum gives its value, as it does in a field."""
    return str.__str__(value) if isinstance(value, str) else str(value)
