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


def is_loopback(host: str) -> bool:
    with suppress(ValueError):
        address = ipaddress.ip_address(host)
        return (getattr(address, "ipv4_mapped", None) or address).is_loopback
    return host == "localhost"


def http_client(url: str, seconds: float) -> "httpx2.Client":
    """A request for this machine never goes through the user's proxy."""
    import httpx2

    parts = urlsplit(url)
    transport = None
    if is_loopback(parts.hostname or ""):
        # With a transport of its own, the client ignores the proxy variables. Loading the
        # certificates takes longer than a local request, and plain HTTP has no use for them.
        transport = httpx2.HTTPTransport(verify=parts.scheme == "https")
    return httpx2.Client(
        base_url=url,
        timeout=httpx2.Timeout(seconds, connect=min(seconds, _CONNECT_SECONDS)),
        transport=transport,
    )


def request_errors() -> tuple[type[Exception], ...]:
    """A SOCKS proxy in the environment, with no support for it installed, is an `ImportError`."""
    import httpx2

    return httpx2.HTTPError, httpx2.InvalidURL, OSError, ImportError
