"""Decodes JSON text, and says what is wrong with text that is not JSON."""

from pydantic_core import from_json

from agent_events.runtime.errors import invalid


def decoded(data: bytes | str) -> object:
    try:
        text = data if isinstance(data, str) else str(data, "utf-8")
        return from_json(text.encode())
    except UnicodeError as error:
        raise invalid(f"not valid UTF-8: {error}") from None
    except ValueError as error:
        if "recursion limit" in str(error):
            raise invalid("nested more than 200 levels deep") from None
        cause = "it starts with a byte order mark" if text.startswith("\ufeff") else error
        raise invalid(f"not valid JSON: {cause}".replace(" line 1 column ", " column ")) from None
