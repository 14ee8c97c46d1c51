"""MCP over streamable HTTP, as an ASGI application that loads the SDK at its first request."""

from typing import TYPE_CHECKING, Any

from starlette.concurrency import run_in_threadpool
from starlette.requests import Request
from starlette.types import Receive, Scope, Send

from lan_memory.edges.web.endpoint import caller_of
from lan_memory.wiring import Core

if TYPE_CHECKING:
    from mcp.server import Server


class McpOverHttp:
    def __init__(self, core: Core) -> None:
        self._core = core

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        server = await run_in_threadpool(self._server_for, Request(scope))
        from lan_memory.edges.mcp.server import serve_request

        await serve_request(server, scope, receive, send)

    def _server_for(self, request: Request) -> "Server[Any]":
        """In a thread, as the import takes a second that other requests must not wait for."""
        from lan_memory.edges.mcp.server import UNNAMED_APP, Handlers, instructions
        from lan_memory.edges.mcp.sources import LocalLan

        source = LocalLan(self._core)
        caller = caller_of(request, UNNAMED_APP)
        return Handlers(source, caller).server(instructions(source, self._core.templates))
