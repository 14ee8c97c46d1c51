"""Decides who may talk to Lan."""

import hmac
from collections.abc import Collection
from contextlib import suppress
from ipaddress import IPv6Address
from urllib.parse import urlsplit

from starlette.datastructures import Headers
from starlette.types import ASGIApp, Receive, Scope, Send

from lan_memory.edges.web.endpoint import json_response
from lan_memory.network import is_loopback


def host_name(authority: str) -> str:
    with suppress(ValueError):
        return urlsplit(f"//{authority}").hostname or ""
    return ""


def allowed_name(setting: str) -> str:
    """People write a name, a name and a port, a whole URL, or a bare IPv6 address."""
    with suppress(ValueError):
        return str(IPv6Address(setting))
    return host_name(setting.rpartition("://")[2]) or setting


def refusal(headers: Headers, peer: str, named_hosts: Collection[str]) -> str | None:
    """Why a request may not be served at all, whatever its token."""
    host, origin = headers.get("Host", ""), headers.get("Origin")
    if not is_loopback(peer) and not named_hosts:
        return "Lan serves this machine only. `lan-memory config allowed_hosts NAMES` adds others."
    # A page can point its own name at 127.0.0.1, but cannot change the Host that it sends.
    if not is_loopback(host_name(host)) and host_name(host) not in named_hosts:
        return "This host name is not allowed. Add it with `lan-memory config allowed_hosts NAMES`."
    # A reverse proxy may rewrite Host, so a named host is a good Origin on any port.
    authority = (origin or "").partition("://")[2]
    if origin is not None and authority != host and host_name(authority) not in named_hosts:
        return "Requests from another site are refused. Use Lan's own page."
    return None


class Guard:
    """The page's own files hold no data, and a browser cannot add a token to fetch them."""

    def __init__(self, app: ASGIApp, token: str, allowed_hosts: Collection[str]) -> None:
        self._app = app
        self._token = token.encode()
        self._hosts = set(map(allowed_name, allowed_hosts))

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        answer = self._app
        if scope["type"] != "lifespan":
            headers, path = Headers(scope=scope), scope["path"]
            if reason := refusal(headers, (scope.get("client") or [""])[0], self._hosts):
                answer = json_response({"error": reason}, 403)
            elif path != "/" and not path.startswith("/ui/") and not self._has_token(headers):
                reason = "Send Authorization: Bearer TOKEN. `lan-memory serve` prints the token."
                answer = json_response({"error": reason}, 401)
                answer.headers["WWW-Authenticate"] = "Bearer"
        await answer(scope, receive, send)

    def _has_token(self, headers: Headers) -> bool:
        scheme, _, token = headers.get("Authorization", "").partition(" ")
        sent = token.strip().encode("latin-1")
        return scheme.lower() == "bearer" and hmac.compare_digest(sent, self._token)
