"""The three layers."""

import re
from typing import Annotated, Literal

from pydantic import Field
from starlette.exceptions import HTTPException

from lan_memory.errors import InvalidInputError
from lan_memory.lan import Lan
from lan_memory.memory import Fields, Saved
from lan_memory.models import MEMORY_LAYERS, Caller, Entry, MemoryLayer
from lan_memory.prompt.parts import pin_line
from lan_memory.text.budget import byte_size
from lan_memory.web.endpoint import Id, Input, Json, Router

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
    tags: list[str] | None = Field(None, description="For a memory.")
    tag: str | None = Field(None, description="For a pin.")
    category: str | None = Field(None, description="For an experience.")
    scope: str | None = Field(None, description='"global", or a project\'s id.')
    expected: str | None = Field(None, description="Refuse the edit unless this is the content.")

    def fields(self, layer: MemoryLayer) -> Fields:
        label = self.tag if layer == "pinned" else self.category
        tags = self.tags if layer == "memory" else None if label is None else [label]
        return Fields(self.content, tags, self.scope)


class NewEntry(Edit):
    content: str


@router.route("GET", "/memory")
def list_entries(lan: Lan, query: Listing) -> Json:
    """List a layer. `count` is the number that match."""
    page = lan.store.page(
        query.layer,
        limit=query.limit,
        offset=query.offset,
        tag=query.tag,
        query=query.query,
        scopes=[query.scope] if query.scope else [],
        newest_first=query.order == "newest",
    )
    if query.layer == "pinned":
        return {"count": page.total} | _pins(lan, page.entries)
    return {"count": page.total, "items": [entry.as_row() for entry in page.entries]}


@router.route("POST", "/memory")
def add_entry(lan: Lan, caller: Caller, query: Target, body: NewEntry) -> Json:
    """Add an entry. A pin with a `tag` replaces the pin that has that tag."""
    layer = query.known_layer
    fields = body.fields(layer)
    if layer == "experience" and fields.tags is None:
        raise InvalidInputError("An experience needs a category.")
    if layer == "pinned" and not (body.tag or "").strip():
        fields = Fields(body.content, None, body.scope)
    return _saved(lan, lan.memories.add(layer, fields, caller))


@router.route("PATCH", "/memory")
def edit_entry(lan: Lan, caller: Caller, query: OneEntry, body: Edit) -> Json:
    """Change the fields that are given. The earlier version stays among the revisions."""
    layer, entry_id = query.known_layer, _entry_id(lan, query)
    saved = lan.memories.edit(layer, entry_id, body.fields(layer), caller, expected=body.expected)
    return _saved(lan, saved)


@router.route("DELETE", "/memory")
def remove_entry(lan: Lan, caller: Caller, query: OneEntry) -> Json:
    """Move an entry to the trash."""
    with lan.store.lock():
        gone = lan.memories.remove(query.known_layer, _entry_id(lan, query), caller)
    return {"ok": True, "removed": len(gone.matches), "operation": gone.operation}


@router.route("GET", "/memory/tags")
def list_tags(lan: Lan, query: InLayer) -> Json:
    """A layer's tags or categories, the commonest first."""
    tags = lan.store.tags(query.layer)
    return {"items": [{"tag": tag, "count": count} for tag, count in tags.items()]}


@router.route("GET", "/memory/revisions")
def list_revisions(lan: Lan, query: OneEntry) -> Json:
    """Every recorded change to one entry, newest first."""
    revisions = lan.history.revisions(query.known_layer, _entry_id(lan, query))
    return {"items": [change.as_dict() for change in revisions]}


def _entry_id(lan: Lan, query: OneEntry) -> str:
    entry_id = query.key or query.id
    if query.known_layer == "pinned" and re.fullmatch(r"p?[0-9]{1,9}", entry_id):
        pins = lan.store.page("pinned", limit=1, offset=int(entry_id.removeprefix("p"))).entries
        return pins[0].id if pins else entry_id
    return entry_id


def _pins(lan: Lan, pins: list[Entry]) -> Json:
    part = lan.parts.pins()
    positions = {pin.id: position for position, pin in enumerate(lan.store.entries("pinned"))}
    items = []
    for pin in pins:
        times = [change.at for change in lan.history.revisions("pinned", pin.id)] or [""]
        items.append(
            {"id": f"p{positions.get(pin.id)}", "key": pin.id, **pin.row}
            | {"bytes": byte_size(pin_line(pin)) + 1, "fits": pin.id in part.shown}
            | {"created_at": times[-1] or None, "updated_at": times[0] or None}
        )
    return {"items": items, "budget": {"limit": part.budget, "used": part.size}}


def _saved(lan: Lan, saved: Saved) -> Json:
    entry = saved.entry
    return {
        "ok": True,
        "id": entry.id,
        "item": _pins(lan, [entry])["items"][0] if entry.layer == "pinned" else entry.as_row(),
        "operation": saved.operation,
        "duplicate": saved.duplicate,
        "replaced": saved.replaced.content if saved.replaced else None,
        "secrets": saved.secrets,
    }
