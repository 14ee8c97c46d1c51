"""The tools that forget, and bring back."""

from pydantic import Field

from lan_memory.caller import Caller
from lan_memory.edges.tools.table import Arguments, Id, Keyword, Result, start_of, tool
from lan_memory.ids import short_id
from lan_memory.memory.forgetting import MOST_UNCONFIRMED, Forgot
from lan_memory.memory.memories import is_in_reach, matches_keyword, visible_scopes
from lan_memory.store.entry import Entry, MemoryLayer, Row
from lan_memory.wiring import Core

_MOST_LISTED = 20
_TOOLS = {"pinned": "lan_unpin", "memory": "lan_forget", "experience": "lan_exp_forget"}


class Forget(Arguments):
    keyword: Keyword = Field(description="Whole words, or an id")
    confirm: bool = Field(False, description="Only after the user agrees")


class Restore(Arguments):
    id: Id = ""
    keyword: Keyword = ""


@tool(Forget, "destroys")
def lan_unpin(core: Core, arguments: Forget, caller: Caller) -> Result:
    """Move matching pins to the trash."""
    return _forget(core, "pinned", arguments, caller)


@tool(Forget, "destroys")
def lan_forget(core: Core, arguments: Forget, caller: Caller) -> Result:
    """Forget matching memories, or something that was only said, with the turns behind it."""
    return _forget(core, "memory", arguments, caller)


@tool(Forget, "destroys")
def lan_exp_forget(core: Core, arguments: Forget, caller: Caller) -> Result:
    """Move matching experience to the trash."""
    return _forget(core, "experience", arguments, caller)


@tool(Restore, "adds")
def lan_restore(core: Core, arguments: Restore, caller: Caller) -> Result:
    """Bring an entry back from the trash, by id or keyword. With neither, list the trash."""
    wanted = arguments.id or arguments.keyword
    trash = [change.entry for change in core.trash.items() if change.entry]
    trash = [entry for entry in trash if is_in_reach(entry, caller)]
    visible = [entry for entry in trash if entry.scope in visible_scopes(caller)]
    if not wanted:
        return {"ok": True, "restored": 0, "count": len(visible), "trash": _excerpts(core, visible)}
    matches = [entry for entry in trash if wanted in (entry.id, short_id(entry.id))]
    if not matches and not arguments.id:
        matches = [entry for entry in visible if matches_keyword(entry, wanted)]
    if not 0 < len(matches) <= MOST_UNCONFIRMED:
        reason = "Nothing was restored. Choose by id. With no arguments, the trash is listed."
        listed = {"count": len(matches), "trash": _excerpts(core, matches)}
        return {"ok": False, "restored": 0, "reason": reason} | listed
    restored, _ = core.trash.restore([entry.id for entry in matches], caller)
    return {"ok": True, "restored": len(restored), "items": _excerpts(core, restored)}


def _forget(core: Core, layer: MemoryLayer, arguments: Forget, caller: Caller) -> Result:
    if not arguments.keyword:
        return {"removed": 0, "items": []}
    forgot = core.forgetting.forget(layer, arguments.keyword, caller, confirmed=arguments.confirm)
    if forgot.operation:
        return {"items": _excerpts(core, forgot.entries)} | _reported(forgot)
    if caller.turn:  # The request itself says what the user wants gone.
        core.turns.keep_out(caller)
    if forgot.is_empty:
        return {"items": []} | _reported(forgot)
    entries = [*forgot.entries, *(lineage.entry for lineage in forgot.wordings)]
    count, what = (len(entries), "entries") if entries else (forgot.turns, "turns of past chats")
    return {
        "removed": 0,
        "needsConfirmation": True,
        "count": count,
        "matches": _excerpts(core, entries),
        "reason": f"{count} {what} match, so nothing was forgotten. Narrow the keyword, or ask "
        "the user and call again with confirm: true.",
    }


def _reported(forgot: Forgot) -> Result:
    """What went and what did not, with the model's next step."""
    report = forgot.as_dict()
    advice = [f"{report['note']} Tell the user, and do not repeat it, in a mood either."]
    advice *= bool(forgot.operation)
    if left := report["stillMentioned"]:
        advice.append(f"{left} other turn(s) have these words. Call again to forget them too.")
    for layer in dict.fromkeys(entry.layer for entry in forgot.still_in):
        advice.append(f"It is still in the {layer} layer: use {_TOOLS[layer]}.")
    if report["related"]:
        advice.append("The `related` entries stay. Forget any that say the same, by id.")
    report["note"] = " ".join(advice)
    return {"removed": 0} | {name: value for name, value in report.items() if value}


def _excerpts(core: Core, entries: list[Entry]) -> list[Row]:
    return [
        {"id": e.id, "layer": e.layer, "tags": e.tags, "content": start_of(core, e.content)}
        for e in entries[:_MOST_LISTED]
    ]
