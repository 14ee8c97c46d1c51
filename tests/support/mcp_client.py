"""The official MCP client, for synchronous tests."""

import os
import sys
from contextlib import asynccontextmanager, contextmanager

import httpx2
from anyio.from_thread import start_blocking_portal
from mcp import Client, StdioServerParameters
from mcp.client.streamable_http import streamable_http_client


class McpClient:
    def __init__(self, portal, client):
        self._portal, self._client = portal, client
        self.instructions = client.instructions

    def __getattr__(self, method):
        return lambda *arguments: self._portal.call(getattr(self._client, method), *arguments)

    def call(self, tool, /, **arguments):
        result = self.call_tool(tool, arguments)
        assert not result.is_error, result.content
        return result.structured_content

    def failure(self, tool, /, **arguments):
        result = self.call_tool(tool, arguments)
        assert result.is_error, result.content
        return result.content[0].text


@contextmanager
def connected(target, **options):
    with (
        start_blocking_portal() as portal,
        portal.wrap_async_context_manager(Client(target, **options)) as client,
    ):
        yield McpClient(portal, client)


def over_stdio(*arguments, cwd=None, env=None, **options):
    command = ["-m", "lan_memory", "mcp", *map(str, arguments)]
    environment = os.environ | (env or {})
    server = StdioServerParameters(command=sys.executable, args=command, cwd=cwd, env=environment)
    return connected(server, **options)


def over_http(url, token, **options):
    @asynccontextmanager
    async def transport():
        headers = {"Authorization": f"Bearer {token}"}
        async with (
            httpx2.AsyncClient(headers=headers, timeout=120, trust_env=False) as http,
            streamable_http_client(url, http_client=http) as streams,
        ):
            yield streams

    return connected(transport(), **options)
