"""The three layers."""

import re
from dataclasses import replace
from typing import Annotated, Literal

from pydantic import Field
from starlette.exceptions import HTTPException

from lan_memory.caller import Caller
from lan_memory.edges.tools.table import Labels
from lan_memory.edges.web.endpoint import Id, Input, Json, Router
from lan_memory.errors import InvalidInputError
from lan_memory.memory.fields import Fields
from lan_memory.memory.memories import Saved
from lan_memory.prompt.parts import pin_line
from lan_memory.store.entry import MEMORY_LAYERS, Entry, Kind, MemoryLayer
from lan_memory.text.budget import byte_size
from lan_memory.wiring import Core

router = Router()
Count = Annotated[int, Field(ge=0, le=10**9)]


class InLayer(Input):
    layer: MemoryLayer = "memory"


class Listing(InLayer):
    limit: Count | None = Field(None, description="Without it, everything is returned.")
    offset: Count = 0
    query: str = Field("", description="Text that every entry must contain.")
    tag: str = Field("", description="An exact tag or category.")
    scope: str = ""
    order: Literal["oldest", "newest"] = "oldest"


class Target(Input):
    layer: str = Field("memory", json_schema_extra={"enum": list(MEMORY_LAYERS)})

    @property
    def known_layer(self) -> MemoryLayer:
        for layer in MEMORY_LAYERS:
            if layer == self.layer:
                return layer
        # 405 is what the JavaScript plugin answers.
        message = "layer must be pinned, memory or experience."
        raise HTTPException(405, message, {"Allow": "GET, HEAD, POST, PATCH, DELETE"})


class OneEntry(Target):
    id: Id = Field("", description="For a pin: its key, or its position as `p0` or `0`.")
    key: Id = Field("", description="A pin's key, in place of `id`.")


class Edit(Input):
    content: str | None = None
    tags: Labels | None = Field(None, description="For a memory.")
    tag: str | None = Field(None, description="For a pin.")
    category: str | None = Field(None, description="For an experience.")
    scope: str | None = Field(None, description='"global", or a project\'s id.')
    kind: Kind | Literal[""] | None = Field(None, description="For a memory, like the next three.")
    cues: Labels | None = None
    on: str | None = Field(None, description="YYYY-MM-DD[THH:MM] or --MM-DD. Empty removes it.")
    until: str | None = Field(None, description="YYYY-MM-DD. Empty removes it.")
    expected: str | None = Field(None, description="Refuse the edit unless this is the content.")
    seen: Json = Field({}, description="Refuse the edit unless these other fields are still so.")

    def fields(self, layer: MemoryLayer) -> Fields:
        label = self.tag if layer == "pinned" else self.category
        tags = self.tags if layer == "memory" else None if label is None else [label]
        return Fields(self.content, tags, self.scope, self.kind, self.cues, self.on, self.until)


class NewEntry(Edit):
    content: str
    replaces: str = Field(
        "", max_length=100_000, description="The key, text or tag of a pin to move to the trash."
    )


class Forget(InLayer):
    keyword: str = Field(min_length=1, max_length=100_000, description="Whole words, or an id.")
    project: Id | None = Field(None, description="Also match this project's entries.")
    confirm: bool = Field(False, description="Go ahead even with more than five matches.")


@router.route("GET", "/memory")
def list_entries(core: Core, query: Listing) -> Json:
    """List a layer. `count` is the number that match."""
    page = core.store.page(
        query.layer,
        limit=query.limit,
        offset=query.offset,
        tag=query.tag,
        query=query.query,
        scopes=core.projects.family(query.scope) if query.scope else [],
        newest_first=query.order == "newest",
    )
    if query.layer == "pinned":
        return {"count": page.total} | _pins(core, page.entries)
    return {"count": page.total, "items": [entry.as_row() for entry in page.entries]}


@router.route("POST", "/memory")
def add_entry(core: Core, caller: Caller, query: Target, body: NewEntry) -> Json:
    """Add an entry. For a pin, `sameTag` lists the others with its tag, which stay."""
    layer = query.known_layer
    fields = body.fields(layer)
    if layer == "experience" and fields.tags is None:
        raise InvalidInputError("An experience needs a category.")
    if layer == "pinned" and not (body.tag or "").strip():
        fields = replace(fields, tags=None)
    return _saved(core, core.memories.add(layer, fields, caller, replaces=body.replaces))


@router.route("PATCH", "/memory")
def edit_entry(core: Core, caller: Caller, query: OneEntry, body: Edit) -> Json:
    """Change the fields that are given. The earlier version stays among the revisions."""
    layer, entry_id = query.known_layer, _entry_id(core, query)
    saved = core.memories.edit(
        layer, entry_id, body.fields(layer), caller, expected=body.expected, seen=body.seen
    )
    return _saved(core, saved)


@router.route("DELETE", "/memory")
def remove_entry(core: Core, caller: Caller, query: OneEntry) -> Json:
    """Move an entry to the trash. The turns that it came from reach no model again."""
    gone = core.forgetting.remove(query.known_layer, _entry_id(core, query), caller)
    return {"ok": True, "operation": gone.operation} | gone.as_dict()


@router.route("POST", "/forget")
def forget(core: Core, caller: Caller, body: Forget) -> Json:
    """Forget by keyword, as `lan_forget` does. With no `operation`, nothing went."""
    caller = core.projects.placed(replace(caller, project=body.project))
    gone = core.forgetting.forget(body.layer, body.keyword, caller, confirmed=body.confirm)
    needs_word = not gone.operation and not gone.is_empty
    outcome = {"ok": not needs_word, "needsConfirmation": needs_word, "operation": gone.operation}
    return outcome | gone.as_dict() | {"items": [entry.as_row() for entry in gone.entries]}


@router.route("GET", "/memory/entry")
def read_entry(core: Core, query: OneEntry) -> Json:
    """One entry, as it is now."""
    return {"item": _item(core, core.memories.get(query.known_layer, _entry_id(core, query)))}


@router.route("GET", "/memory/tags")
def list_tags(core: Core, query: InLayer) -> Json:
    """A layer's tags or categories, the commonest first."""
    tags = core.store.tags(query.layer)
    return {"items": [{"tag": tag, "count": count} for tag, count in tags.items()]}


@router.route("GET", "/memory/revisions")
def list_revisions(core: Core, query: OneEntry) -> Json:
    """Every recorded change to one entry, newest first."""
    revisions = core.changes.revisions(query.known_layer, _entry_id(core, query))
    return {"items": [change.as_dict() for change in revisions]}


def _entry_id(core: Core, query: OneEntry) -> str:
    entry_id = query.key or query.id
    if query.known_layer == "pinned" and re.fullmatch(r"p?[0-9]{1,9}", entry_id):
        pins = core.store.page("pinned", limit=1, offset=int(entry_id.removeprefix("p"))).entries
        return pins[0].id if pins else entry_id
    return entry_id


def _pins(core: Core, pins: list[Entry]) -> Json:
    part = core.parts.pins()
    positions = {pin.id: position for position, pin in enumerate(core.store.entries("pinned"))}
    items = []
    for pin in pins:
        times = [change.at for change in core.changes.revisions("pinned", pin.id)] or [""]
        items.append(
            {"id": f"p{positions.get(pin.id)}", "key": pin.id, **pin.row}
            | {"bytes": byte_size(pin_line(pin)) + 1, "fits": pin.id in part.shown}
            | {"created_at": times[-1] or None, "updated_at": times[0] or None}
        )
    return {"items": items, "budget": {"limit": part.budget, "used": part.size}}


def _item(core: Core, entry: Entry) -> Json:
    return _pins(core, [entry])["items"][0] if entry.layer == "pinned" else entry.as_row()


def _saved(core: Core, saved: Saved) -> Json:
    entry = saved.entry
    return {
        "ok": True,
        "id": entry.id,
        "item": _item(core, entry),
        "operation": saved.operation,
        "duplicate": saved.duplicate,
        "replaced": saved.replaced.content if saved.replaced else None,
        "sameTag": [{"key": pin.id, "content": pin.content} for pin in saved.same_tag],
        "secrets": saved.secrets,
    }
