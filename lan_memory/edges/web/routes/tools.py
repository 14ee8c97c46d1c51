"""The tool table, the prompt and the briefing, for any program."""

from dataclasses import replace
from typing import Annotated, Any

from pydantic import Field

from lan_memory.caller import MAX_PATH_CHARACTERS, Caller, ProjectId, project_id
from lan_memory.edges.hook.calls import in_its_chat
from lan_memory.edges.tools import TOOLS, find_tool
from lan_memory.edges.web.endpoint import Input, Json, Router
from lan_memory.wiring import Core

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
    folder: Label | None = Field(None, description="With `project`: a subfolder's own id.")
    subagent: bool = False
    parent: Label | None = Field(None, description="The chat that this one branched from.")

    def calling(self, caller: Caller) -> Caller:
        return replace(
            caller,
            app=self.app or caller.app,
            session=self.session,
            project=self._project_id(),
            subagent=self.subagent,
            parent=self.parent,
        )

    def _project_id(self) -> str | None:
        if self.project and self.folder:  # Only the app's own machine can see its repository.
            project = ProjectId(self.project)
            project.folder = self.folder
            return project
        return self.project or (project_id(self.workspace) if self.workspace else None)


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
def call_tool(core: Core, caller: Caller, body: ToolCall) -> Json:
    """Run a tool. The answer is its result."""
    caller = in_its_chat(core, body.calling(caller), body.name, body.arguments)
    return find_tool(body.name).run(core, body.arguments, caller)


@router.route("POST", "/prompt")
def whole_prompt(core: Core, caller: Caller, body: Message) -> Json:
    """The whole system prompt for a message. Nothing is stored."""
    return {
        "prompt": core.prompts.preview(core.turns.picture(body.calling(caller), body.message)).text
    }


@router.route("GET", "/briefing")
def briefing(core: Core) -> Json:
    """The persona, the pins and the agenda, as text for an app that shows no mood."""
    return core.prompts.briefing()
