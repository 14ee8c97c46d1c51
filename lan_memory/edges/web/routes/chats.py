"""The inbox, the history of chats, the focus note, and keeping a chat off the record."""

from typing import Annotated

from pydantic import Field

from lan_memory.caller import GLOBAL_SCOPE, Caller
from lan_memory.chats.focus import NoteText, Steps
from lan_memory.edges.web.endpoint import Input, Json, Router
from lan_memory.learning.inbox import MAX_PENDING
from lan_memory.text.excerpts import excerpt
from lan_memory.wiring import Core

router = Router()

_EXCERPT_BYTES = 300

Name = Annotated[str, Field(min_length=1, max_length=1000)]


class Paged(Input):
    limit: int = Field(50, ge=0, le=200)
    offset: int = Field(0, ge=0, le=10**9)


class Proposals(Input):
    ids: list[Name] = Field(min_length=1, max_length=MAX_PENDING)


class Acceptance(Proposals):
    content: str | None = Field(None, description="New wording, for a single proposal.")
    scope: Name | None = Field(None, description="`global` or a project's id.")


class HistoryQuery(Paged):
    limit: int = Field(20, ge=0, le=100)
    query: str = Field("", max_length=10_000, description="Without one, the newest turns.")
    session: str = ""
    project: str = ""


class FocusFilter(Input):
    project: Name | None = None


class InProject(Input):
    project: Name = GLOBAL_SCOPE


class FocusNote(InProject):
    text: NoteText
    next_steps: Steps = Field([])


class Recording(Input):
    session: Name
    off_record: bool


class Erasure(Input):
    session: Name
    memories: bool = Field(False, description="Also erase the memories saved from this chat.")
    preview: bool = Field(False, description="Change nothing, and name all that would go.")


@router.route("GET", "/inbox")
def list_proposals(core: Core, query: Paged) -> Json:
    """Proposed facts, newest first, each with the user's words that support it."""
    items, total = core.inbox.page(query.limit, query.offset)
    return {"count": total, "items": items}


@router.route("POST", "/inbox/accept")
def accept_proposals(core: Core, caller: Caller, body: Acceptance) -> Json:
    """Move proposals to memory. The answer's `ids` are those of the memories."""
    accepted = core.inbox.accept(body.ids, caller, content=body.content, scope=body.scope)
    return {"ok": True} | accepted._asdict()


@router.route("POST", "/inbox/reject")
def reject_proposals(core: Core, caller: Caller, body: Proposals) -> Json:
    """Drop proposals. They are not made again."""
    operation = core.inbox.reject(body.ids, caller)
    return {"ok": True, "removed": len(set(body.ids)), "operation": operation}


@router.route("GET", "/history")
def search_history(core: Core, query: HistoryQuery) -> Json:
    """Turns of past chats. `indexing` is true while some imported ones are not searched yet."""
    projects = core.projects.family(query.project) if query.project else []
    found = core.history.search(**query.model_dump(exclude={"project"}), projects=projects)
    for item in found.items:
        text = " ".join(item[side] for side in ("user", "reply", "notes"))
        item["excerpt"] = excerpt(text, query.query, _EXCERPT_BYTES)
    return {"count": found.total, "indexing": found.indexing, "items": found.items}


@router.route("GET", "/focus")
def list_focus(core: Core, query: FocusFilter) -> Json:
    """Each project's focus note, newest first."""
    return {"items": [note.as_dict(name) for name, note in core.focus.notes(query.project).items()]}


@router.route("PUT", "/focus")
def set_focus(core: Core, caller: Caller, body: FocusNote) -> Json:
    """Fix a project's note until it is cleared."""
    note, secrets = core.focus.set(caller, body.project, body.text, body.next_steps)
    return {"ok": True, "focus": note.as_dict(body.project), "secrets": secrets}


@router.route("DELETE", "/focus")
def clear_focus(core: Core, caller: Caller, query: InProject) -> Json:
    """Clear a project's note. Later messages fill it again."""
    core.focus.check_project(query.project, caller)
    core.focus.clear(query.project)
    return {"ok": True}


@router.route("GET", "/chats")
def list_chats(core: Core, query: Paged) -> Json:
    """Recent and imported chats, newest first."""
    items, total = core.chat_list.page(query.limit, query.offset)
    return {"count": total, "items": items}


@router.route("PUT", "/chats")
def set_recording(core: Core, body: Recording) -> Json:
    """Keep a chat's later turns out of the journal, the inbox and the focus, or let them in."""
    core.turns.set_off_record(body.session, body.off_record)
    return {"ok": True}


@router.route("DELETE", "/chats")
def erase_chat(core: Core, caller: Caller, query: Erasure) -> Json:
    """Erase what one chat left behind. This cannot be undone."""
    plan = core.purging.plan.chat(query.session, memories=query.memories)
    if query.preview:
        return core.purging.preview(plan)
    return {"ok": True} | core.purging.apply(plan, caller)
