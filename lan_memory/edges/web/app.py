"""The Starlette application: the routes, the page, and JSON for every error."""

import mimetypes
from itertools import groupby

from starlette.applications import Starlette
from starlette.exceptions import HTTPException
from starlette.middleware import Middleware
from starlette.requests import ClientDisconnect, Request
from starlette.responses import Response
from starlette.routing import BaseRoute, Route
from starlette.staticfiles import StaticFiles

from lan_memory.edges.web.endpoint import Endpoint, json_response
from lan_memory.edges.web.guard import Guard
from lan_memory.edges.web.mcp_route import McpOverHttp
from lan_memory.edges.web.routes import ENDPOINTS
from lan_memory.errors import LanError, defect
from lan_memory.network import PREFIX
from lan_memory.resources import CLIENT_UI
from lan_memory.wiring import Core

# The Windows registry may name other types, and with `nosniff` a browser then refuses the file.
_PAGE_TYPES = {
    ".css": "text/css",
    ".html": "text/html",
    ".js": "text/javascript",
    ".svg": "image/svg+xml",
}
_PAGE_HEADERS = {
    "Cache-Control": "no-cache",
    "Content-Security-Policy": (
        "default-src 'self'; img-src 'self' data:; base-uri 'none'; frame-ancestors 'none'"
    ),
    "Referrer-Policy": "no-referrer",
    "X-Content-Type-Options": "nosniff",
}


def create_app(core: Core, token: str) -> Starlette:
    by_path = groupby(sorted(ENDPOINTS, key=lambda e: e.path), lambda e: e.path)
    routes = [_api_route(core, path, list(endpoints)) for path, endpoints in by_path]
    return Starlette(
        routes=[*routes, Route("/mcp", McpOverHttp(core)), *_page_routes()],
        middleware=[Middleware(Guard, token, core.config.current.allowed_hosts)],
        exception_handlers=dict.fromkeys(
            [LanError, HTTPException, ClientDisconnect, Exception], _error_response
        ),
    )


def _api_route(core: Core, path: str, endpoints: list[Endpoint]) -> BaseRoute:
    by_method = {endpoint.method: endpoint for endpoint in endpoints}
    if path in ("/status", "/mood"):  # The JavaScript plugin answered these whatever the method.
        by_method = dict.fromkeys(["POST", "PUT", "PATCH", "DELETE"], by_method["GET"]) | by_method

    async def respond(request: Request) -> Response:
        method = "GET" if request.method == "HEAD" else request.method
        return await by_method[method].respond(core, request)

    return Route(PREFIX + path, respond, methods=list(by_method))


def _page_routes() -> list[BaseRoute]:
    for suffix, content_type in _PAGE_TYPES.items():
        mimetypes.add_type(content_type, suffix)
    files = StaticFiles(directory=CLIENT_UI)

    async def respond(request: Request) -> Response:
        name = request.path_params.get("name", "index.html")
        response = await files.get_response(name, request.scope)
        response.headers.update(_PAGE_HEADERS)
        return response

    return [Route("/", respond), Route("/ui/{name:path}", respond)]


async def _error_response(request: Request, error: Exception) -> Response:
    if isinstance(error, LanError):
        return json_response({"error": str(error)}, error.status)
    if isinstance(error, HTTPException):
        response = json_response({"error": error.detail}, error.status_code)
        response.headers.update(error.headers or {})
        return response
    if isinstance(error, ClientDisconnect):
        return json_response({"error": "The body was cut off. Send it again."}, 400)
    return json_response({"error": defect(error)}, 500)
