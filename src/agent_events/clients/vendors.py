"""Finds the httpx clients inside each vendor's client. No vendor's package is imported.

The vendors' public hooks take effect only when a client is made, so these are private attributes.
"""

from collections.abc import Callable
from typing import Any

from agent_events.clients import bedrock, pools, sockets
from agent_events.clients.pools import Binding, BoundPool
from agent_events.runtime.recording.adapters import UsageAdapter
from agent_events.runtime.recording.stack import Layer
from agent_events.runtime.recording.wrapping import Function, wrap

_SUPPORTED = (
    "a client of OpenAI, Anthropic, google-genai, boto3's bedrock-runtime, Groq, Mistral, Cohere,"
    " Ollama or httpx, or a LangChain embedding model that holds one"
)
_Classes = set[tuple[str, str]]
_Binder = Callable[[Any, UsageAdapter, _Classes], None]


def bind(client: Any, adapter: UsageAdapter) -> None:
    """Raises TypeError unless the client's calls will be recorded."""
    name = f"{type(client).__module__}.{type(client).__qualname__}"
    if (binder := _binder_of(client)) is None:
        raise TypeError(f"instrument takes {_SUPPORTED}, not {name}")
    try:
        binder(client, adapter, _classes_of(client))
    except AttributeError as error:
        raise TypeError(f"this version of {name} lacks what instrument needs: {error}") from None


def lend(client: Any, adapter: UsageAdapter) -> Layer[Any] | None:
    """Record an OpenAI client's calls in this context only, until the layer is withdrawn."""
    return pools.lend(client._client, Binding(adapter, _vendor_of(_classes_of(client))))


def _classes_of(client: object) -> _Classes:
    return {(c.__module__.partition(".")[0], c.__name__) for c in client.__class__.__mro__}


def _binder_of(client: object) -> _Binder | None:
    classes = _classes_of(client)
    return next((binder for key, binder in _BINDERS.items() if key in classes), None)


def _vendor_of(classes: _Classes) -> str:
    if ("openai", "BaseAzureClient") in classes:
        return "azure"
    if any(package == "anthropic" and "Bedrock" in name for package, name in classes):
        return "bedrock"
    return next(package for package, name in classes if name == "BaseClient")


def _bind_copyable(client: Any, adapter: UsageAdapter, classes: _Classes) -> None:
    """OpenAI, Anthropic and Groq. Earlier copies hold the old stand-in, so it must not change."""
    client._client = pools.bound(client._client, Binding(adapter, _vendor_of(classes)))
    for name in ("copy", "with_options"):
        wrap(type(client), name, _binding_copies)
    if ("openai", "BaseClient") in classes:
        sockets.watch_openai(client)


def _binding_copies(copy: Function) -> Function:
    """A copy inherits its original's pool, and so its binding, unless it is given another pool."""

    def wrapper(original: Any, /, *arguments: object, **keywords: object) -> Any:
        made = copy(original, *arguments, **keywords)
        if type(original._client) is BoundPool and made._client is not original._client:
            made._client = pools.bound(made._client, original._client.binding)
        return made

    return wrapper


def _bind_embeddings(embeddings: Any, adapter: UsageAdapter, classes: _Classes) -> None:
    """A LangChain embedding model holds a client, or a part of one that leads back to it."""
    names = ("client", "async_client", "_client", "_async_client")
    held = [each for name in names if (each := getattr(embeddings, name, None)) is not None]
    if not held:
        raise TypeError(f"{type(embeddings).__name__} holds no client that instrument can watch")
    for each in held:
        bind(each if _binder_of(each) else getattr(each, "_client", each), adapter)


def _bind_google(client: Any, adapter: UsageAdapter, classes: _Classes) -> None:
    api = client._api_client
    if api._use_google_auth_sync() or api._async_httpx_client is None:
        raise TypeError("google-genai with mutual TLS bypasses httpx; use model.call()")
    if api._use_aiohttp() and api._http_options.aiohttp_client is not None:
        raise TypeError(
            "instrument cannot watch google-genai's aiohttp_client; give the client an"
            " httpx_async_client instead, or use model.call()"
        )
    binding = Binding(adapter, "vertex_ai" if api.vertexai else "gemini")
    _rebind(api, ["_httpx_client", "_async_httpx_client"], binding)
    api._use_aiohttp = lambda: False  # or it would use aiohttp wherever that is installed
    sockets.watch_google(client)


def _bind_mistral(client: Any, adapter: UsageAdapter, classes: _Classes) -> None:
    settings = client.sdk_configuration
    _rebind(settings, ["client", "async_client"], Binding(adapter, "mistral"))


def _bind_cohere(client: Any, adapter: UsageAdapter, classes: _Classes) -> None:
    if any(name.startswith(("Aws", "Oci")) for package, name in classes if package == "cohere"):
        raise TypeError("Cohere's clients for AWS and OCI rewrite each request; use model.call()")
    wrapper = client._client_wrapper
    binding = Binding(adapter, "cohere")
    _rebind(wrapper.httpx_client, ["httpx_client"], binding)


def _bind_ollama(client: Any, adapter: UsageAdapter, classes: _Classes) -> None:
    _rebind(client, ["_client"], Binding(adapter, "ollama"))


def _bind_bare(client: Any, adapter: UsageAdapter, classes: _Classes) -> None:
    pools.bind_bare(client, adapter)


def _bind_boto(client: Any, adapter: UsageAdapter, classes: _Classes) -> None:
    if ("aiobotocore", "AioBaseClient") in classes:
        raise TypeError("instrument cannot watch aiobotocore's answers; use model.call()")
    bedrock.bind(client, adapter)


def _rebind(holder: object, attributes: list[str], binding: Binding) -> None:
    """For a client that has no copies. Its parts may hold its stand-in, so that one is updated."""
    for attribute in attributes:
        pool = getattr(holder, attribute)
        if type(pool) is BoundPool:
            pool.binding = binding
        else:
            setattr(holder, attribute, pools.bound(pool, binding))


_BINDERS: dict[tuple[str, str], _Binder] = {
    **{(package, "BaseClient"): _bind_copyable for package in ("openai", "anthropic", "groq")},
    ("google", "Client"): _bind_google,
    ("google", "AsyncClient"): _bind_google,
    ("botocore", "BaseClient"): _bind_boto,
    ("mistralai", "Mistral"): _bind_mistral,
    ("cohere", "Client"): _bind_cohere,
    ("cohere", "AsyncClient"): _bind_cohere,
    ("ollama", "BaseClient"): _bind_ollama,
    ("langchain_core", "Embeddings"): _bind_embeddings,
    **{
        (name, cls): _bind_bare for name in ("httpx", "httpx2") for cls in ("Client", "AsyncClient")
    },
}
