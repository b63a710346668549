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
# Other paid requests, by their operation. Their answers seldom have tokens.
_SERVICES = {
    "ocr": r"/ocr",
    "rerank": r"/rerank",
    "classify": r"/(classify|classifications)",
    "guardrail": r"/guardrail(/.+/apply|-checks/invoke)",
    "other": r"/v1/(complete|summarize)|/v2/parse|/systemone|/images/variations|:predict",
}
# Requests that start work which is paid for later. Any usage in their answers is not the bill.
_JOBS = {
    "batch": r"/(batches|batch/jobs|batchPredictionJobs|embed-jobs|async-invoke)"
    r"|:(batchGenerateContent|asyncBatchEmbedContent)",
    "fine_tuning": r"/fine_tuning/(jobs|alpha/graders/run)|/(tuningJobs|tunedModels|finetuned-models)",
    "video": r"/videos(/edits|/extensions|/[^/]+/remix)?|:predictLongRunning",
    "run": r"/(threads(/[^/]+)?|evals/[^/]+)/runs|/submit_tool_outputs|/sessions/[^/]+/events"
    r"|/agents/sessions|/automations/[^/]+/invocations|/deployments/[^/]+/run|/v1/dreams",
    "session": r"/(realtime/calls|live/sessions)(/[^/]+/(accept|fork))?|/chatkit/sessions"
    r"|/realtime/((transcription_)?sessions|(translations/)?client_secrets)",
    "storage": r"/(cachedContents|containers)",
}
# OpenAI has this path too, where it only stores a conversation.
_MISTRAL_CALL = re.compile(r"/conversations(/[^/]+(/restart)?)?$")
# These count tokens, or answer with the usage of an earlier call.
_NOT_CALLS = re.compile(
    r"/threads/[^/]+/messages$|/count-tokens|/(count_tokens|input_tokens)$|:(count|compute)Tokens$"
    r"|[/:]cancel$|/chat/completions/[^/]+$"
)
_MODEL = re.compile(r"/model/(.+)/[^/]+$|/(?:models|deployments)/([^/:]+)")


class Endpoint(NamedTuple):
    protocol: str | None
    """None for an unlisted path, which is a model call only if its answer turns out to have usage."""
    operation: str
    model: str | None
    """The model that the path names, if it names one."""
    is_job: bool = False
    expects_counts: bool = True


@lru_cache(maxsize=1024)
def endpoint_of(path: str, vendor: str | None) -> Endpoint | None:
    """None if a POST to this path is known to be no model call."""
    if _NOT_CALLS.search(path):
        return None
    is_mistral = vendor == "mistral"
    protocol = vendor if is_mistral and _MISTRAL_CALL.search(path) else _entry_for(path, _CALLS)
    named = _MODEL.search(path)
    model = named and (named[1] or named[2])
    if protocol is None:
        job = _entry_for(path, _JOBS)
        # OpenAI's moderation is free, and Mistral's is not.
        moderation = "classify" if is_mistral and path.endswith("/moderations") else None
        if operation := job or moderation or _entry_for(path, _SERVICES):
            return Endpoint("unknown", operation, model, is_job=bool(job), expects_counts=False)
    action = model if protocol == "bedrock" else path.rpartition("/")[2]
    return Endpoint(protocol, "embeddings" if "embed" in str(action).lower() else "chat", model)


def _entry_for(path: str, table: dict[str, str]) -> str | None:
    return next((key for key, pattern in table.items() if re.search(f"({pattern})$", path)), None)
