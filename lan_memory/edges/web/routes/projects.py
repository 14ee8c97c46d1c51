"""The projects, and attaching one that has moved."""

from pydantic import Field

from lan_memory.caller import Caller, project_id
from lan_memory.edges.web.endpoint import Input, Json, Router
from lan_memory.edges.web.routes.tools import Label
from lan_memory.errors import InvalidInputError
from lan_memory.wiring import Core

router = Router()


class Old(Input):
    project: Label = Field(description="The id that the project had.")


class Attachment(Old):
    to: Label | None = Field(None, description="Its id now.")
    workspace: str | None = Field(None, description="Its folder now, in place of `to`.")


@router.route("GET", "/projects")
def list_projects(core: Core) -> Json:
    """The projects that have entries, chats or a focus note, each with its other ids."""
    return {"items": [each._asdict() for each in core.projects.all()]}


@router.route("POST", "/projects/attach")
def attach_project(core: Core, caller: Caller, body: Attachment) -> Json:
    """Give a project that has moved its memories, focus note and chats again."""
    if bool(body.to) == bool(body.workspace):
        raise InvalidInputError("Say where the project is now, with either `to` or `workspace`.")
    new = body.to or project_id(body.workspace or "")
    project, operation = core.projects.attach(body.project, new, caller)
    return {"ok": True, "operation": operation, "project": project._asdict()}


@router.route("POST", "/projects/detach")
def detach_project(core: Core, caller: Caller, body: Old) -> Json:
    """Part two projects that were attached. Each keeps what was filed under its own id."""
    return {"ok": True, "operation": core.projects.detach(body.project, caller)}
