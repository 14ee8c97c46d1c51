"""The tools that reach past chats and the focus note, and keep a chat off the record."""

from typing import Literal

from pydantic import Field

from lan_memory.caller import GLOBAL_SCOPE, Caller, is_story
from lan_memory.edges.tools.table import Arguments, Result, masked, tool
from lan_memory.errors import ConflictError, InvalidInputError
from lan_memory.text.fences import neutralised
from lan_memory.wiring import Core

_RESULTS = 5
_SIDE_BYTES = 500


class SearchHistory(Arguments):
    query: str = Field(max_length=100_000)


class SetFocus(Arguments):
    text: str | None = Field(None, description="Omit to read. Empty clears.")
    next_steps: list[str] = Field([])


class OffRecord(Arguments):
    scope: Literal["turn", "chat"] = "turn"


@tool(SearchHistory, "reads")
def lan_search_history(core: Core, arguments: SearchHistory, caller: Caller) -> Result:
    """Search what was said in earlier chats, by keywords or a time."""
    from lan_memory.text.excerpts import excerpt

    query = arguments.query.strip()
    if not query:
        return {"results": []}
    story = [caller.project or ""] * is_story(caller.project)
    found = core.history.search(query, projects=story, stories=bool(story), limit=_RESULTS)
    results = [
        {name: item[name] for name in ("at", "project") if item[name] not in ("", GLOBAL_SCOPE)}
        | {
            name: neutralised(excerpt(masked(core, item[name]), query, _SIDE_BYTES))
            for name in ("title", "user", "reply", "notes")
            if item[name]
        }
        for item in found.items
    ]
    return {"results": results} | ({"indexing": True} if found.indexing else {})


@tool(SetFocus, "overwrites")
def lan_focus(core: Core, arguments: SetFocus, caller: Caller) -> Result:
    """Read or set this project's note of what the user is working on. New chats see it."""
    focus, project = core.focus, caller.project or GLOBAL_SCOPE
    secrets: tuple[str, ...] = ()
    if arguments.text and arguments.text.strip():
        if core.turns.privacy(caller):
            raise ConflictError("This is off the record, so it cannot set the focus.")
        _, secrets = focus.set(caller, project, arguments.text, arguments.next_steps)
    elif arguments.next_steps:
        raise InvalidInputError("Give `text` along with `next_steps`.")
    elif arguments.text is not None:
        focus.clear(project)
    note = focus.note(caller)
    shown = note.model_dump(include={"text", "next_steps", "auto", "updated_at"}) if note else None
    return {"ok": True, "focus": shown} | ({"secrets": list(secrets)} if secrets else {})


@tool(OffRecord, "adds")
def lan_off_record(core: Core, arguments: OffRecord, caller: Caller) -> Result:
    """Keep this turn, or the rest of this chat, out of memory when the user asks. For earlier
    turns, use lan_forget."""
    if not caller.turn or caller.subagent:
        return {"ok": False, "reason": "Lan records none of this app's turns. Just save nothing."}
    core.turns.keep_out(caller, or_the_next=True)
    if arguments.scope == "chat":
        core.turns.set_off_record(caller.origin.chat, True)
    saved = [entry.id for entry in core.memories.saved_in(caller.origin)]
    return {
        "ok": True,
        "offRecord": arguments.scope,
        "note": f"Lan keeps no words or mood of this {arguments.scope} from here on. The host's "
        "own log still has it. Do not repeat it later.",
    } | ({"alreadySaved": saved, "reason": "Use lan_forget for these."} if saved else {})
