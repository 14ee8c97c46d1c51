"""How litellm's requests travel: straight to this machine, and by the user's proxy to others."""

from collections.abc import Callable
from ssl import SSLContext

import httpx

from lan_memory.network import proxy_for


class ProxyChoosingTransport(httpx.BaseTransport):
    """httpx alone would send even a loopback request to the proxy."""

    def __init__(self, verification: Callable[[], SSLContext | bool]) -> None:
        self._verification = verification
        self._by_proxy: dict[str | None, httpx.HTTPTransport] = {}

    def handle_request(self, request: httpx.Request) -> httpx.Response:
        proxy = proxy_for(str(request.url))
        if proxy not in self._by_proxy:
            self._by_proxy[proxy] = httpx.HTTPTransport(verify=self._verification(), proxy=proxy)
        return self._by_proxy[proxy].handle_request(request)
