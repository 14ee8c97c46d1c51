"""The tools that write to, list and restore the three layers."""

from typing import TYPE_CHECKING, Annotated, Literal

from pydantic import Field, StringConstraints

from lan_memory.errors import NotFoundError
from lan_memory.memory import Fields, Saved, visible_scopes
from lan_memory.memory.memories import MOST_UNCONFIRMED, matches_keyword
from lan_memory.models import (
    GLOBAL_SCOPE,
    MAX_ID_CHARACTERS,
    MEMORY_LAYERS,
    Caller,
    Entry,
    MemoryLayer,
    Row,
    dump_json,
)
from lan_memory.store import Page
from lan_memory.text.budget import byte_size, clip
from lan_memory.tools.table import Arguments, Result, tool

if TYPE_CHECKING:
    from lan_memory.lan import Lan

PAGE_BYTES = 16_384
_MOST_LISTED = 20
_EXCERPT_BYTES = 300

Text = Annotated[str, StringConstraints(strip_whitespace=True)]
Keyword = Annotated[Text, Field(max_length=100_000)]
Id = Annotated[Text, Field(max_length=MAX_ID_CHARACTERS)]
Scope = Annotated[
    Literal["global", "project"], Field(description="project: true only in this workspace")
]


class Pin(Arguments):
    tag: Text = Field(description="A short topic. The same tag replaces the earlier pin.")
    content: Text


class Remember(Arguments):
    content: Text = Field(description="One self-contained fact, with absolute dates")
    tags: list[str] = []
    scope: Scope = "global"


class Record(Arguments):
    category: Text
    content: Text
    scope: Scope = "global"


class Update(Arguments):
    id: Id
    content: Text = Field(description="The whole new text")
    tags: list[str] | None = None


class Forget(Arguments):
    keyword: Keyword = Field(description="Whole words, or an id")
    confirm: bool = Field(False, description="Only after the user has agreed to many matches")


class Restore(Arguments):
    id: Id = ""
    keyword: Keyword = ""


class Paged(Arguments):
    limit: int = Field(50, ge=0, le=10**9)
    offset: int = Field(0, ge=0, le=10**9)


class ListMemories(Paged):
    tag: Keyword = ""


class ListExperience(Paged):
    category: Keyword = ""


@tool(Pin, "adds")
def lan_pin(lan: "Lan", arguments: Pin, caller: Caller) -> Result:
    """Pin a rule or fact that must be in every chat. Space is small: use it sparingly."""
    if not arguments.tag or not arguments.content:
        return {"ok": False, "reason": "A pin needs both a tag and content."}
    saved = lan.memories.add("pinned", Fields(arguments.content, [arguments.tag]), caller)
    result = {"ok": True, "reason": ""} | _remarks(lan, saved)
    if left_out := lan.parts.pins().left_out:
        who = "This pin is" if saved.entry.id in left_out else f"{len(left_out)} older pin(s) are"
        result["warning"] = f"{who} saved but over the prompt's budget. Shorten or unpin some."
    return result


@tool(Forget, "destroys")
def lan_unpin(lan: "Lan", arguments: Forget, caller: Caller) -> Result:
    """Move matching pins to the trash."""
    return _forget(lan, "pinned", arguments, caller)


@tool(Remember, "adds")
def lan_remember(lan: "Lan", arguments: Remember, caller: Caller) -> Result:
    """Save a lasting fact about the user or their work, to be recalled when it is relevant."""
    if not arguments.content:
        return {"ok": False, "id": "", "reason": "The content is blank."}
    fields = Fields(arguments.content, arguments.tags, arguments.scope)
    saved = lan.memories.add("memory", fields, caller, source="lan")
    return {"ok": True, "id": saved.entry.id} | _remarks(lan, saved)


@tool(Update, "adds")
def lan_update(lan: "Lan", arguments: Update, caller: Caller) -> Result:
    """Correct a memory or experience by id. The old text stays as dated history."""
    if not arguments.content:
        return {"ok": False, "id": arguments.id, "reason": "The content is blank."}
    entry = lan.memories.find(arguments.id)
    if entry is None or entry.layer not in MEMORY_LAYERS:
        raise NotFoundError(f"No entry has the id {arguments.id!r}. Find it with lan_recall.")
    fields = Fields(arguments.content, arguments.tags)
    saved = lan.memories.edit(entry.layer, entry.id, fields, caller, correction=True)
    return {"ok": True, "id": saved.entry.id} | _remarks(lan, saved)


@tool(Forget, "destroys")
def lan_forget(lan: "Lan", arguments: Forget, caller: Caller) -> Result:
    """Move matching memories to the trash."""
    return _forget(lan, "memory", arguments, caller)


@tool(Restore, "adds")
def lan_restore(lan: "Lan", arguments: Restore, caller: Caller) -> Result:
    """Bring an entry back from the trash, by id or keyword. With neither, list the trash."""
    wanted = arguments.id or arguments.keyword
    trash = [change.entry for change in lan.history.trash() if change.entry]
    visible = [entry for entry in trash if entry.scope in visible_scopes(caller)]
    matches = [entry for entry in trash if entry.id == wanted]
    if not matches and not arguments.id:
        matches = [entry for entry in visible if matches_keyword(entry, wanted)]
    if not 0 < len(matches) <= MOST_UNCONFIRMED:
        listed = {"count": len(matches or visible), "trash": _excerpts(matches or visible)}
        reason = "Nothing was restored. Choose from the trash by id." if wanted else ""
        return {"ok": not wanted, "restored": 0, "reason": reason} | listed
    restored, _ = lan.history.restore([entry.id for entry in matches], caller)
    return {"ok": True, "restored": len(restored), "items": _excerpts(restored)}


@tool(ListMemories, "reads")
def lan_list(lan: "Lan", arguments: ListMemories, caller: Caller) -> Result:
    """Page through memories, oldest first, optionally by exact tag. `count` is the total."""
    page = _page(lan, "memory", arguments.tag, arguments, caller)
    items = [
        {"id": entry.id, "tags": entry.tags, "content": entry.content}
        | ({} if entry.scope == GLOBAL_SCOPE else {"scope": entry.scope})
        for entry in page.entries
    ]
    return _paged(items, page.total, arguments.offset)


@tool(Record, "adds")
def lan_exp_record(lan: "Lan", arguments: Record, caller: Caller) -> Result:
    """Record a lesson about how to do the work: what failed, and what to do instead."""
    if not arguments.category or not arguments.content:
        return {"ok": False, "reason": "An experience needs both a category and content."}
    fields = Fields(arguments.content, [arguments.category], arguments.scope)
    saved = lan.memories.add("experience", fields, caller)
    return {"ok": True, "id": saved.entry.id} | _remarks(lan, saved)


@tool(ListExperience, "reads")
def lan_exp_list(lan: "Lan", arguments: ListExperience, caller: Caller) -> Result:
    """List the categories of experience, or the lessons in one."""
    if not arguments.category:
        return {"categories": lan.store.tags("experience", visible_scopes(caller)), "items": []}
    page = _page(lan, "experience", arguments.category, arguments, caller)
    rows = [entry.as_row() for entry in page.entries]
    return {"categories": {}} | _paged(rows, page.total, arguments.offset)


@tool(Forget, "destroys")
def lan_exp_forget(lan: "Lan", arguments: Forget, caller: Caller) -> Result:
    """Move matching experience to the trash."""
    return _forget(lan, "experience", arguments, caller)


@tool(Arguments, "reads")
def lan_status(lan: "Lan", arguments: Arguments, caller: Caller) -> Result:
    """Counts, the latest mood, the last dream, and any fault to tell the user about."""
    status = lan.status()
    shown = ("dataDir", *MEMORY_LAYERS, "inbox", "lastMood", "dreamRunning", "faults")
    return {name: status[name] for name in shown} | {
        "dream": status["dreamSummary"],
        "pinsLeftOut": len(status["pinBudget"]["leftOut"]),
    }


def _remarks(lan: "Lan", saved: Saved) -> Result:
    remarks: Result = {"duplicate": True} if saved.duplicate else {}
    if saved.replaced:
        remarks["replaced"] = clip(saved.replaced.content, _EXCERPT_BYTES)
    if saved.secrets:
        fate = "masked" if lan.config.current.secrets == "redact" else "stored unmasked"
        remarks["secrets"] = list(saved.secrets)
        remarks["notice"] = f"A secret ({', '.join(saved.secrets)}) was {fate}. Tell the user."
    return remarks


def _forget(lan: "Lan", layer: MemoryLayer, arguments: Forget, caller: Caller) -> Result:
    if not arguments.keyword:
        return {"removed": 0, "items": []}
    forgotten = lan.memories.forget(layer, arguments.keyword, caller, confirmed=arguments.confirm)
    matches = forgotten.matches
    if forgotten.operation or not matches:
        return {"removed": len(matches), "items": _excerpts(matches)}
    return {
        "removed": 0,
        "needsConfirmation": True,
        "count": len(matches),
        "matches": _excerpts(matches),
        "reason": f"{len(matches)} entries match, so none was removed. Narrow the keyword, or ask "
        "the user and call again with confirm: true.",
    }


def _excerpts(entries: list[Entry]) -> list[Row]:
    return [
        {"id": e.id, "layer": e.layer, "tags": e.tags, "content": clip(e.content, _EXCERPT_BYTES)}
        for e in entries[:_MOST_LISTED]
    ]


def _page(lan: "Lan", layer: MemoryLayer, tag: str, paged: Paged, caller: Caller) -> Page:
    limit = min(paged.limit or 50, 500)
    scopes = visible_scopes(caller)
    return lan.store.page(layer, limit=limit, offset=paged.offset, tag=tag, scopes=scopes)


def _paged(rows: list[Row], total: int, offset: int) -> Result:
    """A page ends early when it grows large, but always holds one item."""
    items: list[Row] = []
    size = 0
    for row in rows:
        size += byte_size(dump_json(row))
        if items and size > PAGE_BYTES:
            break
        items.append(row)
    following = offset + len(items)
    return {"count": total, "items": items} | (
        {"nextOffset": following} if following < total else {}
    )
