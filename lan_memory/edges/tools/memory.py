"""The tools that write to and list the three layers."""

from typing import Annotated, Literal

from pydantic import Field

from lan_memory.caller import GLOBAL_SCOPE, Caller
from lan_memory.edges.status import report
from lan_memory.edges.tools.table import (
    Arguments,
    Id,
    Keyword,
    Labels,
    Result,
    Saving,
    Text,
    start_of,
    tool,
)
from lan_memory.errors import NotFoundError
from lan_memory.memory.fields import Fields
from lan_memory.memory.memories import Saved, is_in_reach, visible_scopes
from lan_memory.store import Page
from lan_memory.store.entry import MEMORY_LAYERS, Kind, MemoryLayer, Row
from lan_memory.text.budget import byte_size
from lan_memory.text.encoding import dump_json
from lan_memory.wiring import Core

PAGE_BYTES = 16_384
_MOST_NAMED = 20

Scope = Annotated[
    Literal["global", "project"], Field(description="project: true only in this workspace")
]


class Pin(Saving):
    tag: Text = Field(description="A short topic")
    content: Text
    replaces: Keyword = Field("", description="Id or text of the pin that it corrects")


class About(Saving):
    tags: Labels | None = None
    kind: Kind | None = None
    cues: Labels | None = Field(
        None, description="Words that should recall it, Chinese and English"
    )
    on: Text | None = Field(None, description="YYYY-MM-DD[THH:MM], or --MM-DD yearly")
    until: Text | None = Field(None, description="Last day it is true")

    def fields(self, content: str | None, scope: str | None = None) -> Fields:
        return Fields(content, self.tags, scope, self.kind, self.cues, self.on, self.until)


class Remember(About):
    content: Text = Field(description="One self-contained fact, with absolute dates")
    scope: Scope = "global"


class Record(Saving):
    category: Text
    content: Text
    scope: Scope = "global"


class Update(About):
    id: Id
    content: Text | None = Field(None, description="The whole new text")


class Paged(Arguments):
    limit: int = Field(50, ge=0, le=10**9)
    offset: int = Field(0, ge=0, le=10**9)


class ListMemories(Paged):
    tag: Keyword = ""


class ListExperience(Paged):
    category: Keyword = ""


@tool(Pin, "overwrites")
def lan_pin(core: Core, arguments: Pin, caller: Caller) -> Result:
    """Pin a rule or fact that must be in every chat. Space is small: use it sparingly."""
    if not arguments.tag or not arguments.content:
        return {"ok": False, "reason": "A pin needs both a tag and content."}
    # A pin has no scope. One that is given anyway is refused, unless it is global.
    scope = str((arguments.model_extra or {}).pop("scope", GLOBAL_SCOPE))
    fields = Fields(arguments.content, [arguments.tag], scope)
    saved = core.memories.add("pinned", fields, caller, replaces=arguments.replaces)
    result = {"ok": True, "reason": ""} | _remarks(core, saved)
    if saved.same_tag:
        result["sameTag"] = [
            {"id": pin.id, "content": start_of(core, pin.content)}
            for pin in saved.same_tag[-_MOST_NAMED:]
        ]
        result["note"] = "These pins stay too. If this corrects one, call again with `replaces`."
    if left_out := core.parts.pins().left_out:
        who = "This pin is" if saved.entry.id in left_out else f"{len(left_out)} older pin(s) are"
        result["warning"] = f"{who} saved but over the prompt's budget. Shorten or unpin some."
    return result


@tool(Remember, "adds")
def lan_remember(core: Core, arguments: Remember, caller: Caller) -> Result:
    """Save a lasting fact about the user or their work."""
    if not arguments.content:
        return {"ok": False, "id": "", "reason": "The content is blank."}
    fields = arguments.fields(arguments.content, arguments.scope)
    saved = core.memories.add("memory", fields, caller, source="lan")
    return {"ok": True, "id": saved.entry.id} | _remarks(core, saved)


@tool(Update, "overwrites")
def lan_update(core: Core, arguments: Update, caller: Caller) -> Result:
    """Correct a memory or experience by id. The old text stays as dated history."""
    fields = arguments.fields(arguments.content)
    if arguments.content == "" or fields == Fields():
        return {"ok": False, "id": arguments.id, "reason": "The content is blank."}
    entry = core.memories.find(arguments.id)
    if entry is None or entry.layer not in MEMORY_LAYERS or not is_in_reach(entry, caller):
        raise NotFoundError(f"No entry has the id {arguments.id!r}. Find it with lan_recall.")
    saved = core.memories.edit(entry.layer, entry.id, fields, caller, correction=True)
    return {"ok": True, "id": saved.entry.id} | _remarks(core, saved)


@tool(ListMemories, "reads")
def lan_list(core: Core, arguments: ListMemories, caller: Caller) -> Result:
    """Page through memories, oldest first, optionally by exact tag."""
    page = _page(core, "memory", arguments.tag, arguments, caller)
    items = [
        {"id": entry.id, "tags": entry.tags, "content": entry.content}
        | ({} if entry.scope == GLOBAL_SCOPE else {"scope": entry.scope})
        | {name: entry.text(name) for name in ("kind", "on", "until") if entry.text(name)}
        for entry in page.entries
    ]
    return _paged(items, page.total, arguments.offset)


@tool(Record, "adds")
def lan_exp_record(core: Core, arguments: Record, caller: Caller) -> Result:
    """Record a lesson about how to do the work: what failed, and what to do instead."""
    if not arguments.category or not arguments.content:
        return {"ok": False, "reason": "An experience needs both a category and content."}
    fields = Fields(arguments.content, [arguments.category], arguments.scope)
    saved = core.memories.add("experience", fields, caller)
    return {"ok": True, "id": saved.entry.id} | _remarks(core, saved)


@tool(ListExperience, "reads")
def lan_exp_list(core: Core, arguments: ListExperience, caller: Caller) -> Result:
    """List the categories of experience, or the lessons in one."""
    if not arguments.category:
        return {"categories": core.store.tags("experience", visible_scopes(caller)), "items": []}
    page = _page(core, "experience", arguments.category, arguments, caller)
    shown = ("id", "category", "content", "created_at", "scope")
    rows = [{k: v for k, v in entry.as_row().items() if k in shown} for entry in page.entries]
    return {"categories": {}} | _paged(rows, page.total, arguments.offset)


@tool(Arguments, "reads")
def lan_status(core: Core, arguments: Arguments, caller: Caller) -> Result:
    """Counts, the latest mood, the last dream, and any fault to tell the user about."""
    status = report(core)
    shown = ("dataDir", *MEMORY_LAYERS, "inbox", "dreamRunning", "faults")
    return {name: status[name] for name in shown} | {
        "lastMood": _last_mood(core, caller),
        "dream": status["dreamSummary"],
        "pinsLeftOut": len(status["pinBudget"]["leftOut"]),
    }


def _last_mood(core: Core, caller: Caller) -> str | None:
    """A chat learns no more of it here than its prompt would tell."""
    persona = caller.persona or core.personas.get().id
    if not caller.session:
        return latest.text if (latest := core.moods.latest(persona)) else None
    return carried.mood.text if (carried := core.moods.to_send(persona, caller)) else None


def _remarks(core: Core, saved: Saved) -> Result:
    remarks: Result = {"duplicate": True} if saved.duplicate else {}
    if saved.replaced:
        remarks["replaced"] = start_of(core, saved.replaced.content)
    if saved.secrets:
        fate = "masked" if core.config.current.secrets == "redact" else "stored unmasked"
        remarks["secrets"] = list(saved.secrets)
        remarks["notice"] = f"A secret ({', '.join(saved.secrets)}) was {fate}. Tell the user."
    return remarks


def _page(core: Core, layer: MemoryLayer, tag: str, paged: Paged, caller: Caller) -> Page:
    limit = min(paged.limit or 50, 500)
    scopes = visible_scopes(caller)
    return core.store.page(layer, limit=limit, offset=paged.offset, tag=tag, scopes=scopes)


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
