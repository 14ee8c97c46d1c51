"""What the server and the clients of other servers share."""

import ipaddress
from contextlib import suppress
from typing import TYPE_CHECKING
from urllib.parse import urlsplit

if TYPE_CHECKING:
    import httpx2

MAX_BODY_BYTES = 2**20
ZONE_HEADER = "X-Lan-Time-Zone"
PREFIX = "/api/dsh-lan-memory"
"""Of every REST route."""

_CONNECT_SECONDS = 5.0
_LISTENING_ADDRESSES = ("0.0.0.0", "::")
"""Local servers print these as their own, and users copy them."""


def is_loopback(host: str) -> bool:
    with suppress(ValueError):
        address = ipaddress.ip_address(host)
        return (getattr(address, "ipv4_mapped", None) or address).is_loopback
    return host == "localhost"


def proxy_for(url: str) -> str | None:
    """The proxy that the environment or the system names. This machine is never behind it."""
    from urllib.request import getproxies, proxy_bypass

    parts = urlsplit(url)
    host = parts.hostname or ""
    if is_loopback(host) or host in _LISTENING_ADDRESSES or host.endswith(".localhost"):
        return None
    proxies = getproxies()
    proxy = proxies.get(parts.scheme) or proxies.get("all")
    if not proxy or proxy_bypass(parts.netloc.rpartition("@")[2]):
        return None
    scheme, _, address = proxy.rpartition("://")
    # Desktop settings write `socks://`, which HTTP clients do not know.
    scheme = "socks5" if scheme == "socks" else scheme or "http"
    return f"{scheme}://{address}"


def http_client(url: str, seconds: float) -> "httpx2.Client":
    import httpx2

    proxy = proxy_for(url)
    # Loading the certificates takes longer than a local request, and plain HTTP needs none.
    needs_certificates = urlsplit(url).scheme == "https" or bool(proxy)
    try:
        transport = httpx2.HTTPTransport(verify=needs_certificates, proxy=proxy)
    except ValueError as error:
        raise httpx2.ProxyError("the proxy must be an http, https or socks5 address") from error
    timeout = httpx2.Timeout(seconds, connect=min(seconds, _CONNECT_SECONDS))
    return httpx2.Client(base_url=url, timeout=timeout, transport=transport)


def request_errors() -> tuple[type[Exception], ...]:
    import httpx2

    return httpx2.HTTPError, httpx2.InvalidURL, OSError
