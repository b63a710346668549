"""Finds the HTTP clients inside each vendor's client. No vendor's package is imported."""

from typing import Any, NamedTuple

_SUPPORTED = "an OpenAI, Anthropic or google-genai client"


class Vendor(NamedTuple):
    name: str
    base_url: str
    http_clients: list[Any]


def vendor_of(client: Any) -> Vendor:
    classes = {(cls.__module__.partition(".")[0], cls.__name__) for cls in type(client).__mro__}
    name = f"{type(client).__module__}.{type(client).__qualname__}"
    if any("Bedrock" in cls for package, cls in classes if package == "anthropic"):
        raise TypeError(f"{name} streams in a format that instrument cannot read; use model.call()")
    try:
        if classes & {("openai", "BaseClient"), ("anthropic", "BaseClient")}:
            # Their public hooks take effect only when a client is made.
            vendor = Vendor(_name_of(classes), str(client.base_url), [client._client])
        elif classes & {("google", "Client"), ("google", "AsyncClient")}:
            vendor = _google(client._api_client, name)
        else:
            raise TypeError(f"instrument takes {_SUPPORTED}, not {name}")
        if not all(callable(http_client.send) for http_client in vendor.http_clients):
            raise AttributeError("send")
    except AttributeError as error:
        raise TypeError(f"this version of {name} lacks what instrument needs: {error}") from None
    return vendor


def _name_of(classes: set[tuple[str, str]]) -> str:
    if ("openai", "BaseAzureClient") in classes:
        return "azure"
    return "openai" if ("openai", "BaseClient") in classes else "anthropic"


def _google(api: Any, name: str) -> Vendor:
    if api._use_google_auth_sync() or api._async_httpx_client is None:
        raise TypeError(f"{name} with mutual TLS bypasses httpx; use model.call()")
    if api._use_aiohttp():  # as it does whenever aiohttp is installed, and then unseen
        api._use_aiohttp = lambda: False
    adapter = "vertex_ai" if api.vertexai else "gemini"
    return Vendor(
        adapter, str(api._http_options.base_url), [api._httpx_client, api._async_httpx_client]
    )
