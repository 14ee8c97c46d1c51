"""The tool table and the prompt, for any program."""

from dataclasses import replace
from typing import Annotated, Any

from pydantic import Field

from lan_memory.lan import Lan
from lan_memory.models import MAX_PATH_CHARACTERS, Caller, project_id
from lan_memory.tools import TOOLS
from lan_memory.web.endpoint import Input, Json, Router

router = Router()
Label = Annotated[str, Field(max_length=200)]


class Who(Input):
    app: Label | None = None
    session: Label | None = Field(None, description="The chat's id.")
    workspace: str | None = Field(
        None,
        max_length=MAX_PATH_CHARACTERS,
        pattern=r"^[^\x00]*$",
        description="The project's folder.",
    )
    project: Label | None = Field(None, description="A project's id, in place of `workspace`.")
    subagent: bool = False

    def calling(self, caller: Caller) -> Caller:
        return replace(
            caller,
            app=self.app or caller.app,
            session=self.session,
            project=self.project or (project_id(self.workspace) if self.workspace else None),
            subagent=self.subagent,
        )


class ToolCall(Who):
    name: str
    arguments: dict[str, Any] = {}


class Message(Who):
    message: str = ""


@router.route("GET", "/tools")
def list_tools() -> Json:
    """The tool table."""
    return {"items": [tool.as_dict() for tool in TOOLS]}


@router.route("POST", "/tools/call")
def call_tool(lan: Lan, caller: Caller, body: ToolCall) -> Json:
    """Run a tool. The answer is its result."""
    return lan.call(body.name, body.arguments, body.calling(caller))


@router.route("POST", "/prompt")
def whole_prompt(lan: Lan, caller: Caller, body: Message) -> Json:
    """The whole system prompt for a message. Nothing is stored."""
    return {"prompt": lan.prompts.preview(body.message, body.calling(caller)).text}
