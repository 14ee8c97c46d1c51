"""The change record: operations, undo, the trash and purging."""

from pydantic import Field

from lan_memory.caller import Caller
from lan_memory.edges.web.endpoint import Id, Input, Json, Router
from lan_memory.errors import InvalidInputError
from lan_memory.store.entry import Entry, MemoryLayer
from lan_memory.store.index import folded_entry
from lan_memory.store.store import filter_words
from lan_memory.wiring import Core

router = Router()


class Listing(Input):
    layer: MemoryLayer | None = None
    limit: int = Field(50, ge=0, le=1000)
    offset: int = Field(0, ge=0, le=10**9)


class TrashListing(Listing):
    query: str = Field("", description="Text that every entry must contain.")


class Undo(Input):
    operation: Id | None = Field(None, description="Default: the user's last.")
    ids: list[Id] = Field(
        [], max_length=10_000, description="Undo only what it did to these entries."
    )


class Ids(Input):
    ids: list[Id] = Field(min_length=1, max_length=10_000)


class Purge(Input):
    ids: list[Id] = Field([], max_length=1000, description="Live entries, or ones in the trash.")
    trash: bool = Field(False, description="Everything in the trash.")
    preview: bool = Field(False, description="Change nothing, and name all that would go.")


@router.route("GET", "/changes")
def list_operations(core: Core, query: Listing) -> Json:
    """Operations, newest first, each with its first 20 changes."""
    operations, total = core.changes.operations(query.limit, query.offset, query.layer)
    return {"count": total, "items": [operation.as_dict() for operation in operations]}


@router.route("POST", "/undo")
def undo(core: Core, caller: Caller, body: Undo) -> Json:
    """Revert an operation. What has changed again since is left, in `kept`; 409 if that is all."""
    return {"ok": True} | core.changes.undo(body.operation, caller, body.ids).as_dict()


@router.route("GET", "/trash")
def list_trash(core: Core, query: TrashListing) -> Json:
    """Removed entries, newest first. `days` is how long they are kept; 0 is for ever."""
    words = filter_words(query.query)

    def matches(entry: Entry) -> bool:
        text = folded_entry(entry)
        return all(word in text for word in words)

    trash = core.trash.items(query.layer)
    found = [change for change in trash if change.entry and (not words or matches(change.entry))]
    page = found[query.offset : query.offset + query.limit]
    items = [change.as_trash() for change in page]
    return {"count": len(found), "days": core.config.current.trash_days, "items": items}


@router.route("POST", "/trash/restore")
def restore_entries(core: Core, caller: Caller, body: Ids) -> Json:
    """Bring entries back from the trash."""
    restored, operation = core.trash.restore(body.ids, caller)
    return {"ok": True, "restored": len(restored), "operation": operation}


@router.route("GET", "/losses")
def list_losses(core: Core) -> Json:
    """What the files lost outside Lan, oldest first, each loss with its first 20 changes."""
    losses = core.losses.open()
    count = sum(len(loss.changes) for loss in losses)
    return {"count": count, "items": [loss.as_dict(20) for loss in losses]}


@router.route("POST", "/losses/take-back")
def take_back_losses(core: Core, caller: Caller) -> Json:
    """Put back all that was lost. What was written since stays."""
    count, operation = core.losses.take_back(caller)
    return {"ok": True, "restored": count, "operation": operation}


@router.route("POST", "/losses/dismiss")
def dismiss_losses(core: Core, caller: Caller) -> Json:
    """Stop reporting what was lost. It stays in the trash for its time."""
    return {"ok": True, "dismissed": core.losses.dismiss(caller)}


@router.route("POST", "/purge")
def purge(core: Core, caller: Caller, body: Purge) -> Json:
    """Erase for good. The answer names the backups that still hold the text."""
    if not body.ids and not body.trash:
        raise InvalidInputError("Give the ids to erase, or trash: true to empty the trash.")
    plan = core.purging.plan.entries(body.ids, trash=body.trash)
    if body.preview:
        return core.purging.preview(plan)
    return {"ok": True} | core.purging.apply(plan, caller)
