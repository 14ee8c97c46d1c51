"""What the server and the clients of other servers share."""

import ipaddress
from contextlib import suppress
from typing import TYPE_CHECKING
from urllib.parse import urlsplit

if TYPE_CHECKING:
    import httpx2

_CONNECT_SECONDS = 5.0


def is_loopback(host: str) -> bool:
    with suppress(ValueError):
        address = ipaddress.ip_address(host)
        return (getattr(address, "ipv4_mapped", None) or address).is_loopback
    return host == "localhost"


def http_client(url: str, seconds: float) -> "httpx2.Client":
    """A request for this machine never goes through the user's proxy."""
    import httpx2

    parts = urlsplit(url)
    return httpx2.Client(
        base_url=url,
        timeout=httpx2.Timeout(seconds, connect=min(seconds, _CONNECT_SECONDS)),
        # With a transport of its own, the client ignores the proxy variables.
        transport=httpx2.HTTPTransport() if is_loopback(parts.hostname or "") else None,
    )
