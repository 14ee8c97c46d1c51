"""Backups."""

from pydantic import Field

from lan_memory.caller import Caller
from lan_memory.edges.web.endpoint import Id, Input, Json, Router
from lan_memory.wiring import Core

router = Router()


class Named(Input):
    name: Id
    with_forgotten: bool = Field(
        False, description="Also bring back the entries and chats forgotten or erased since."
    )


@router.route("GET", "/backups")
def list_backups(core: Core) -> Json:
    """Backups, newest first, the JavaScript plugin's among them. `others` are of other stores."""
    items = [backup.as_dict() for backup in core.backups.all()]
    others = [backup.as_dict() for backup in core.backups.of_other_stores()]
    return {"folder": str(core.backups.folder), "items": items, "others": others}


@router.route("POST", "/backups")
def create_backup(core: Core) -> Json:
    """Back up now."""
    return {"ok": True, "backup": core.backups.create().as_dict()}


@router.route("POST", "/backups/restore")
def restore(core: Core, caller: Caller, body: Named) -> Json:
    """Verify a backup, save the present state as `safety`, and restore it."""
    path = core.backups.find(body.name).path
    restored = core.restores.restore(path, caller, with_forgotten=body.with_forgotten)
    return {"ok": True} | restored.as_dict()
