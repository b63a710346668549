"""Finds the vendor that was paid for a call, among those that genai-prices knows."""

import re

from genai_prices.data_snapshot import get_snapshot
from genai_prices.types import Provider

# Many vendors speak these two protocols, so an adapter of that name does not say who is paid.
_PROTOCOLS = ("openai", "anthropic")
_SELF_HOSTED = ("ollama", "vllm", "llamacpp", "lmstudio", "sglang")
# Hosts that the patterns of genai-prices miss.
_OTHER_HOSTS = {
    r"[a-z]+\.api\.openai\.com": "openai",
    r"([\w-]+\.)*bedrock-(runtime|mantle)(-fips)?\.[\w-]+\.((vpce\.)?amazonaws\.com|api\.aws)": "aws",
    r"api\.together\.ai": "together",
}
# The patterns of Databricks and Cloudflare need a path, though their hosts serve nobody else.
_PATHS = ("/", "/serving-endpoints/", "/client/v4/accounts/-/ai/")


def vendor_with_id(vendor_id: str) -> Provider | None:
    return next((vendor for vendor in get_snapshot().providers if vendor.id == vendor_id), None)


def is_self_hosted(adapter: str) -> bool:
    letters = re.sub("[^a-z]", "", adapter.lower())
    return any(name in letters for name in _SELF_HOSTED)


def vendor_named(adapter: str) -> Provider | None:
    """The vendor in a name such as `groq`, `azure_openai` or `anthropic_bedrock`."""
    name = adapter.lower().strip()
    vendors = [vendor for vendor in get_snapshot().providers if vendor.id not in _PROTOCOLS]
    found = [
        vendor for vendor in vendors if vendor.id == name.replace("_", "-") or vendor.id == name
    ]
    found += [v for v in vendors if v.provider_match and v.provider_match.is_match(name)]
    found += [vendor for vendor in vendors if vendor.id == re.split("[^a-z]", name)[0]]
    return next(iter(found), None)


def vendor_at(address: str) -> Provider | None:
    """The vendor at a host, which may be followed by the start of a path."""
    address = address.lower()
    for pattern, vendor_id in _OTHER_HOSTS.items():
        if re.fullmatch(pattern, address):
            return vendor_with_id(vendor_id)
    for vendor in get_snapshot().providers:
        if any(_covers(vendor.api_pattern, f"https://{address}", path) for path in _PATHS):
            return vendor
    return None


def _covers(pattern: str, origin: str, path: str) -> bool:
    """Many patterns are open at the end, and would claim `api.openai.com.corp.example`."""
    if not (match := re.match(pattern, origin + path)):
        return False
    rest = origin[match.end() :]
    return not rest or (match[0].endswith(".") and rest.isalpha())  # any top-level domain
