"""How a route is declared: a synchronous function, whose parameters say what it needs.

`core` and `caller` are given. `query` and `body` are pydantic models, checked before the call.
`upload` is the path of a temporary file that holds the raw body. `request` is Starlette's.
The function returns what JSON can hold, or a `Response`. Its docstring goes into OpenAPI.
"""

import asyncio
import inspect
import tempfile
from collections.abc import AsyncIterator, Callable
from contextlib import ExitStack, suppress
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Annotated, Any, TypeVar

from pydantic import BaseModel, ConfigDict, Field
from pydantic.alias_generators import to_camel
from starlette.concurrency import run_in_threadpool
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import Response

from lan_memory.caller import Caller
from lan_memory.errors import checking_input
from lan_memory.ids import MAX_ID_CHARACTERS
from lan_memory.network import MAX_BODY_BYTES, ZONE_HEADER
from lan_memory.store.files import explained
from lan_memory.text.encoding import dump_json
from lan_memory.wiring import Core

DATA_HEADERS = {"Cache-Control": "no-store", "X-Content-Type-Options": "nosniff"}
_DRAIN_SECONDS = 2

Json = dict[str, Any]
Id = Annotated[str, Field(max_length=MAX_ID_CHARACTERS)]
Handler = TypeVar("Handler", bound=Callable[..., object])


class Input(BaseModel):
    """A query or a body. Its fields are in camelCase on the wire."""

    model_config = ConfigDict(alias_generator=to_camel, validate_by_name=True, defer_build=True)


def caller_of(request: Request, unnamed: str) -> Caller:
    return Caller(app=request.headers.get("X-Lan-App", "")[:64] or unnamed)


def json_response(value: object, status: int = 200) -> Response:
    return Response(dump_json(value), status, DATA_HEADERS, "application/json; charset=utf-8")


@dataclass(frozen=True)
class Endpoint:
    method: str
    path: str
    handler: Callable[..., object]
    max_body: int = MAX_BODY_BYTES

    @cached_property
    def needs(self) -> dict[str, Any]:
        parameters = inspect.signature(self.handler, eval_str=True).parameters
        return {name: parameter.annotation for name, parameter in parameters.items()}

    async def respond(self, core: Core, request: Request) -> Response:
        caller = caller_of(request, "rest")
        given: dict[str, object] = {"core": core, "caller": caller, "request": request}
        if zone := request.headers.get(ZONE_HEADER):
            await run_in_threadpool(core.hear_time_zone, caller.app, zone[:100])
        with ExitStack() as cleanup:
            if "upload" in self.needs:
                # On Windows a virus scanner may still hold the upload when the work is done.
                temporary = tempfile.TemporaryDirectory(prefix="lan-", ignore_cleanup_errors=True)
                folder = Path(cleanup.enter_context(temporary))
                given["upload"] = await self._spool(request, folder / "upload")
            else:
                body = await self._json_bytes(request)
            with checking_input():
                if "query" in self.needs:
                    query = {name: value for name, value in request.query_params.items() if value}
                    given["query"] = self.needs["query"].model_validate(query)
                if "body" in self.needs:
                    given["body"] = self.needs["body"].model_validate_json(body)
            result = await run_in_threadpool(self.handler, **{n: given[n] for n in self.needs})
        return result if isinstance(result, Response) else json_response(result)

    async def _json_bytes(self, request: Request) -> bytes:
        body = b"".join([chunk async for chunk in self._limited(request)])
        content_type = request.headers.get("Content-Type", "").partition(";")[0].strip().lower()
        if body and content_type != "application/json":
            raise HTTPException(415, "Send the body as Content-Type: application/json.")
        return body.removeprefix(b"\xef\xbb\xbf") or b"{}"

    async def _spool(self, request: Request, path: Path) -> Path:
        with explained("write", path), path.open("wb") as file:
            async for chunk in self._limited(request):
                file.write(chunk)
        return path

    async def _limited(self, request: Request) -> AsyncIterator[bytes]:
        # Starlette's own limit answers in plain text, and is the same for every route.
        stream, size = request.stream(), 0
        if int(request.headers.get("Content-Length", 0)) <= self.max_body:
            async for chunk in stream:
                size += len(chunk)
                if size > self.max_body:
                    break
                yield chunk
            else:
                return
        if request.headers.get("Connection", "").lower() == "close":
            # Closing on unread bytes resets the connection, and the client never sees why.
            with suppress(TimeoutError):
                async with asyncio.timeout(_DRAIN_SECONDS):
                    async for _ in stream:
                        pass
        raise HTTPException(413, f"The body is over {self.max_body >> 20} MiB. Send less.")


class Router:
    def __init__(self) -> None:
        self.endpoints: list[Endpoint] = []

    def route(
        self, method: str, path: str, max_body: int = MAX_BODY_BYTES
    ) -> Callable[[Handler], Handler]:
        def declare(handler: Handler) -> Handler:
            self.endpoints.append(Endpoint(method, path, handler, max_body))
            return handler

        return declare
