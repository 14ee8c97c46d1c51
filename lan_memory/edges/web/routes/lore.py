"""A persona's lore: reading, editing and removing its entries."""

from typing import Annotated

from pydantic import Field

from lan_memory.caller import Caller
from lan_memory.edges.web.endpoint import Id, Json, Router
from lan_memory.edges.web.routes.persona import Which
from lan_memory.persona.lore_entry import key_list
from lan_memory.text.keywords import folded
from lan_memory.wiring import Core

router = Router()
Keys = Annotated[list[Annotated[str, Field(max_length=1000)]], Field(max_length=1000)]


class Listing(Which):
    query: str = Field("", max_length=1000, description="Only entries that hold this text.")
    entry: Id | None = Field(None, description="Only this entry.")
    limit: int = Field(50, ge=1, le=500)
    offset: int = Field(0, ge=0)


class OneEntry(Which):
    entry: Id
    revision: str | None = Field(None, description="As last read. A stale one gets 409.")


class LoreEdit(OneEntry):
    title: str | None = Field(None, max_length=1000)
    content: str | None = None
    keys: Keys | None = None
    enabled: bool | None = None
    constant: bool | None = None


@router.route("GET", "/persona/lore")
def list_lore(core: Core, query: Listing) -> Json:
    """A persona's lore entries. `imported` counts those that are not its card's own."""
    persona_id = core.personas.resolve(query.id)
    book = core.personas.library.lorebook(persona_id)
    entries = [entry for entry in book.all if query.entry in (None, entry.place)]
    if wanted := folded(query.query):
        entries = [e for e in entries if wanted in folded(" ".join([e.title, *e.keys, e.content]))]
    return {
        "items": [entry.as_json() for entry in entries[query.offset :][: query.limit]],
        "count": len(entries),
        "total": len(book.all),
        "imported": len(book.places - core.persona_editor.lore.of_card(persona_id)),
    }


@router.route("PATCH", "/persona/lore")
def edit_lore(core: Core, caller: Caller, body: LoreEdit) -> Json:
    """Change the fields that are given. `operation` undoes it."""
    given = body.model_dump(include={"content", "enabled", "constant"})
    given |= {"comment": body.title, "keys": body.keys and key_list(body.keys)}
    changes = {name: value for name, value in given.items() if value is not None}
    editor, persona_id = core.persona_editor.lore, core.personas.resolve(body.id)
    operation = editor.edit(caller, persona_id, body.entry, changes, body.revision)
    return {"ok": True, "operation": operation}


@router.route("DELETE", "/persona/lore")
def remove_lore(core: Core, caller: Caller, query: OneEntry) -> Json:
    """Remove one entry. `operation` undoes it."""
    editor, persona_id = core.persona_editor.lore, core.personas.resolve(query.id)
    return {"ok": True, "operation": editor.remove(caller, persona_id, query.entry, query.revision)}


@router.route("DELETE", "/persona/lorebooks")
def remove_lorebooks(core: Core, caller: Caller, query: Which) -> Json:
    """Remove the lorebooks that were imported by themselves. `operation` undoes it."""
    operation = core.persona_editor.lore.remove_added(caller, core.personas.resolve(query.id))
    return {"ok": True, "operation": operation}
