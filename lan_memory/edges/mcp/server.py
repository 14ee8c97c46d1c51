"""Translates between the MCP SDK and the tool table."""

import json
import logging
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from typing import Any, TypeVar

import anyio
from mcp import MCPError, types
from mcp.server import Server, ServerRequestContext
from mcp.server.stdio import stdio_server
from mcp.server.streamable_http_manager import StreamableHTTPSessionManager
from starlette.types import Receive, Scope, Send

from lan_memory.caller import Caller
from lan_memory.edges.mcp.sources import Source
from lan_memory.errors import LanError, defect
from lan_memory.network import MAX_BODY_BYTES
from lan_memory.resources import version
from lan_memory.store.entry import Row
from lan_memory.text.budget import utf16_size
from lan_memory.text.encoding import dump_json, well_formed
from lan_memory.text.templates import Templates

Context = ServerRequestContext[Any]
Answer = TypeVar("Answer")

UNNAMED_APP = "mcp"
_INSTRUCTION_CHARACTERS = 4096
"""Claude Code cuts them there."""
_log = logging.getLogger("lan_memory")
_PROMPT = types.Prompt(
    name="persona",
    title="Lan's persona and pins",
    description="Take on the user's chosen persona, with their pinned memory.",
)
# Each resource's name, with its description and its parts of the briefing.
_RESOURCES = {
    "persona": ("The user's persona, pinned memory and agenda.", ["persona", "pins", "agenda"]),
    "pins": ("The user's pinned memory: rules and facts for every chat.", ["pins"]),
}


class Handlers:
    def __init__(self, source: Source, caller: Caller) -> None:
        self._source, self._caller = source, caller

    def server(self, instructions: str | None) -> Server[Any]:
        return Server(
            "lan-memory",
            version=version(),
            title="Lan",
            instructions=instructions,
            on_list_tools=self.list_tools,
            on_call_tool=self.call_tool,
            on_list_prompts=self.list_prompts,
            on_get_prompt=self.get_prompt,
            on_list_resources=self.list_resources,
            on_list_resource_templates=self.list_resource_templates,
            on_read_resource=self.read_resource,
        )

    async def list_tools(self, _: Context, __: object) -> types.ListToolsResult:
        return types.ListToolsResult(tools=list(map(_tool, await _in_thread(self._source.tools))))

    async def call_tool(
        self, context: Context, call: types.CallToolRequestParams
    ) -> types.CallToolResult:
        caller, client = self._caller, context.session.client_params
        if caller.app == UNNAMED_APP and client:
            caller = replace(caller, app=client.client_info.name[:64] or UNNAMED_APP)
        try:
            result = await _in_thread(
                lambda: self._source.call(call.name, call.arguments or {}, caller)
            )
        except MCPError as error:  # As a result, the model reads it and can put it right.
            return types.CallToolResult(content=[_text(error.message)], is_error=True)
        return types.CallToolResult(
            content=[_text(dump_json(result))],
            structured_content=_encodable(result),
            is_error=result.get("ok") is False,
        )

    async def list_prompts(self, _: Context, __: object) -> types.ListPromptsResult:
        return types.ListPromptsResult(prompts=[_PROMPT])

    async def get_prompt(
        self, _: Context, asked: types.GetPromptRequestParams
    ) -> types.GetPromptResult:
        if asked.name != _PROMPT.name:
            raise MCPError(types.INVALID_PARAMS, f"The only prompt is {_PROMPT.name}.")
        message = types.PromptMessage(role="user", content=_text(await self._briefing("persona")))
        return types.GetPromptResult(description=_PROMPT.description, messages=[message])

    async def list_resources(self, _: Context, __: object) -> types.ListResourcesResult:
        resources = [
            types.Resource(
                name=name, uri=f"lan://{name}", description=description, mime_type="text/markdown"
            )
            for name, (description, _parts) in _RESOURCES.items()
        ]
        return types.ListResourcesResult(resources=resources)

    async def list_resource_templates(
        self, _: Context, __: object
    ) -> types.ListResourceTemplatesResult:
        return types.ListResourceTemplatesResult(resource_templates=[])

    async def read_resource(
        self, _: Context, asked: types.ReadResourceRequestParams
    ) -> types.ReadResourceResult:
        names = {f"lan://{name}": name for name in _RESOURCES}
        if asked.uri not in names:
            raise MCPError(types.INVALID_PARAMS, f"The resources are {' and '.join(names)}.")
        text = await self._briefing(names[asked.uri])
        contents = types.TextResourceContents(uri=asked.uri, text=text, mime_type="text/markdown")
        return types.ReadResourceResult(contents=[contents])

    async def _briefing(self, resource: str) -> str:
        briefing = await _in_thread(self._source.briefing)
        parts = [briefing.get(part) for part in _RESOURCES[resource][1]]
        return well_formed("\n\n".join(filter(None, parts)))


def instructions(source: Source, templates: Templates) -> str:
    """Apps put this in the system prompt, which is how pins reach their chats unasked.

    The pins always fit by themselves, so it is the advice that gives way.
    """
    pins = ""
    with suppress(LanError):  # The first tool call reports it.
        pins = source.briefing()["pins"]
    texts = (templates.render("mcp", pins=pins, brief=brief) for brief in (False, True))
    return well_formed(next((t for t in texts if utf16_size(t) <= _INSTRUCTION_CHARACTERS), pins))


def serve_stdio(source: Source, caller: Caller, templates: Templates) -> None:
    """Until stdin closes."""
    server = Handlers(source, caller).server(instructions(source, templates))

    async def run() -> None:
        async with stdio_server() as (reading, writing):
            await server.run(reading, writing, server.create_initialization_options())

    anyio.run(run)


async def serve_request(server: Server[Any], scope: Scope, receive: Receive, send: Send) -> None:
    """Stateless, so a restart of Lan breaks no client. Lan's guard has checked Host and Origin."""
    manager = StreamableHTTPSessionManager(
        server, json_response=True, stateless=True, max_request_body_size=MAX_BODY_BYTES
    )
    async with manager.run():
        await manager.handle_request(scope, receive, send)


async def _in_thread(action: Callable[[], Answer]) -> Answer:
    try:
        return await anyio.to_thread.run_sync(action, abandon_on_cancel=True)
    except LanError as error:
        raise MCPError(types.INTERNAL_ERROR, well_formed(str(error))) from error
    except Exception as error:
        _log.exception("An MCP request failed")
        raise MCPError(types.INTERNAL_ERROR, defect(error)) from error


def _tool(tool: Row) -> types.Tool:
    hints = types.ToolAnnotations(
        read_only_hint=tool["readOnly"], destructive_hint=tool["destructive"], open_world_hint=False
    )
    return types.Tool(
        name=tool["name"],
        description=tool["description"],
        input_schema=tool["parameters"],
        annotations=hints,
    )


def _text(text: str) -> types.TextContent:
    return types.TextContent(text=text)


def _encodable(result: Row) -> Row:
    """A stored row may hold half an emoji, which the SDK cannot send."""
    encodable: Row = json.loads(well_formed(json.dumps(result, ensure_ascii=False)))
    return encodable
