"""A hook's event, reduced to what Lan needs and the same for both apps."""

import json
from pathlib import Path
from typing import Annotated, Any, Literal, get_args

from pydantic import BaseModel, BeforeValidator, Field

from lan_memory.caller import Caller, ProjectId, project_id
from lan_memory.edges.hook.calls import call_key
from lan_memory.edges.hook.client import MOST_EVENT_BYTES
from lan_memory.errors import InvalidInputError, checking_input
from lan_memory.ids import MAX_ID_CHARACTERS
from lan_memory.text.budget import both_ends
from lan_memory.text.encoding import well_formed

EventName = Literal["SessionStart", "UserPromptSubmit", "PreToolUse", "Stop", "SessionEnd"]
EVENT_NAMES: tuple[EventName, ...] = get_args(EventName)

_TEXT_CHARACTERS = 200_000


def _text(value: object) -> object:
    if isinstance(value, str):
        return well_formed(both_ends(value, _TEXT_CHARACTERS))
    return "" if value is None else value


Text = Annotated[str, BeforeValidator(_text)]
Id = Annotated[str, Field(max_length=MAX_ID_CHARACTERS), BeforeValidator(_text)]


class Event(BaseModel, defer_build=True):
    """The apps' own names, and then what only the app's machine can work out."""

    hook_event_name: EventName
    session_id: Id = Field(min_length=1)
    turn_id: Id = ""
    prompt_id: Id = ""
    agent_id: Id = ""
    source: Id = ""
    prompt: Text = ""
    last_assistant_message: Text = ""

    app: Id
    counts_characters: bool = Field(False, description="Whether its limit is not in bytes.")
    project: Id = ""
    folder: Id = ""
    call: Id = ""

    @property
    def turn(self) -> str:
        return self.turn_id or self.prompt_id

    @property
    def caller(self) -> Caller:
        project = ProjectId(self.project)
        project.folder = self.folder
        return Caller(self.app, self.session_id, project or None, guest=True)


def read_event(app: str, workspace: str, raw: bytes) -> tuple[Event, Caller] | None:
    """`None` for an event that Lan has no use for. With no `app`, the event's form tells."""
    given = _json_object(raw)
    if not isinstance(name := given.get("hook_event_name"), str):
        raise InvalidInputError("It has no hook_event_name. Run `lan-memory connect` again.")
    if name not in EVENT_NAMES:
        return None
    is_codex = "turn_id" in given or "rollout-" in str(given.get("transcript_path"))
    own = {"counts_characters": app == "claude-code"}
    app = app or ("codex" if is_codex else "claude-code")
    tool, arguments = str(given.get("tool_name")).rpartition("__")[2], given.get("tool_input")
    project = workspace_project(workspace or str(given.get("cwd") or ""))
    found = {
        "app": app,
        "project": project,
        "folder": project.folder if isinstance(project, ProjectId) else "",
        "call": call_key(app, tool, arguments) if tool.startswith("lan_") else "",
    }
    with checking_input():
        event = Event.model_validate(given | own | found)
    return event, Caller(event.app, event.session_id, project, guest=True)


def workspace_project(workspace: str) -> str | None:
    """An app with no folder open runs at home or at the root."""
    if not workspace:
        return None
    project, folder = project_id(workspace), Path(workspace).resolve()
    return None if folder in (Path.home().resolve(), folder.parent) else project


def _json_object(raw: bytes) -> dict[str, Any]:
    if len(raw) > MOST_EVENT_BYTES:
        raise InvalidInputError(f"It is over {MOST_EVENT_BYTES >> 20} MiB, and was not kept.")
    try:
        given = json.loads(raw.decode("utf-8-sig", "replace"))
    except (ValueError, RecursionError):
        given = None
    if not isinstance(given, dict):
        raise InvalidInputError("It is not a JSON object. Run `lan-memory connect` again.")
    return given
