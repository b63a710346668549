"""Tells from a request's path whether it is a model call, and of what sort."""

import re
from functools import lru_cache
from typing import NamedTuple

# The paths of model calls, by the vendor whose protocol they belong to.
_CALLS = {
    "bedrock": r"/model/.+/(converse|converse-stream|invoke|invoke-with-response-stream)",
    "anthropic": r"/messages|:(streamR|r)awPredict",
    "gemini": r"/interactions|:((streamG|g)enerateContent|embedContent|batchEmbedContents)"
    r"|embedding[^/]*:predict",
    "cohere": r"/v[12]/(chat|embed|generate)",
    "ollama": r"/api/(chat|generate|embed|embeddings)",
    "openai": r"/(completions|responses|responses/compact|embeddings|decisions"
    r"|images/(generations|edits)|audio/(speech|transcriptions|translations))",
}
# OpenAI has this path too, where it only stores a conversation.
_MISTRAL_CALL = re.compile(r"/conversations(/[^/]+(/restart)?)?$")
# These count tokens, or answer with the usage of an earlier call.
_NOT_CALLS = re.compile(
    r"/threads/[^/]+/messages$|/count-tokens|/(count_tokens|input_tokens)$|:(count|compute)Tokens$"
    r"|/(responses|interactions)/[^/]+/cancel$|/chat/completions/[^/]+$"
)
_MODEL = re.compile(r"/model/(.+)/[^/]+$|/(?:models|deployments)/([^/:]+)")


class Endpoint(NamedTuple):
    protocol: str | None
    """None for an unlisted path, which is a model call only if its answer turns out to have usage."""
    operation: str
    model: str | None
    """The model that the path names, if it names one."""


@lru_cache(maxsize=1024)
def endpoint_of(path: str, vendor: str | None) -> Endpoint | None:
    """None if a POST to this path is known to be no model call."""
    if _NOT_CALLS.search(path):
        return None
    listed = (name for name, pattern in _CALLS.items() if re.search(f"({pattern})$", path))
    protocol = vendor if vendor == "mistral" and _MISTRAL_CALL.search(path) else next(listed, None)
    named = _MODEL.search(path)
    model = named and (named[1] or named[2])
    action = model if protocol == "bedrock" else path.rpartition("/")[2]
    return Endpoint(protocol, "embeddings" if "embed" in str(action).lower() else "chat", model)
