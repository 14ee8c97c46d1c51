"""The tools that reach past chats and the focus note."""

from typing import TYPE_CHECKING

from pydantic import Field

from lan_memory.errors import InvalidInputError
from lan_memory.models import GLOBAL_SCOPE, Caller
from lan_memory.text.fences import neutralised
from lan_memory.tools.table import Arguments, Result, tool

if TYPE_CHECKING:
    from lan_memory.lan import Lan

_RESULTS = 5
_SIDE_BYTES = 500


class SearchHistory(Arguments):
    query: str = Field(max_length=100_000)


class SetFocus(Arguments):
    text: str | None = Field(None, description="Omit to read. Empty clears.")
    next_steps: list[str] = Field([])


@tool(SearchHistory, "reads")
def lan_search_history(lan: "Lan", arguments: SearchHistory, caller: Caller) -> Result:
    """Search what was said in earlier chats, by keywords."""
    from lan_memory.continuity.history import excerpt

    query = arguments.query.strip()
    if not query:
        return {"results": []}
    found = lan.continuity.history.search(query, limit=_RESULTS)
    results = [
        {name: item[name] for name in ("at", "project") if item[name] not in ("", GLOBAL_SCOPE)}
        | {
            name: neutralised(excerpt(item[name], query, _SIDE_BYTES))
            for name in ("title", "user", "reply", "notes")
            if item[name]
        }
        for item in found.items
    ]
    return {"results": results} | ({"indexing": True} if found.indexing else {})


@tool(SetFocus, "adds")
def lan_focus(lan: "Lan", arguments: SetFocus, caller: Caller) -> Result:
    """Read or set this project's note of what the user is working on. New chats see it."""
    focus, project = lan.continuity.focus, caller.project or GLOBAL_SCOPE
    secrets: tuple[str, ...] = ()
    if arguments.text and arguments.text.strip():
        _, secrets = focus.set(caller, project, arguments.text, arguments.next_steps)
    elif arguments.next_steps:
        raise InvalidInputError("Give `text` along with `next_steps`.")
    elif arguments.text is not None:
        focus.clear(project)
    note = focus.notes().get(project)
    shown = note.model_dump(include={"text", "next_steps", "auto", "updated_at"}) if note else None
    return {"ok": True, "focus": shown} | ({"secrets": list(secrets)} if secrets else {})
