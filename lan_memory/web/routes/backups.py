"""Backups."""

from lan_memory.lan import Lan
from lan_memory.models import Caller
from lan_memory.store.restore import restore_backup
from lan_memory.web.endpoint import Id, Input, Json, Router

router = Router()


class Named(Input):
    name: Id


@router.route("GET", "/backups")
def list_backups(lan: Lan) -> Json:
    """Backups, newest first, the JavaScript plugin's among them."""
    items = [backup.as_dict() for backup in lan.backups.all()]
    return {"folder": str(lan.backups.folder), "items": items}


@router.route("POST", "/backups")
def create_backup(lan: Lan) -> Json:
    """Back up now."""
    return {"ok": True, "backup": lan.backups.create().as_dict()}


@router.route("POST", "/backups/restore")
def restore(lan: Lan, caller: Caller, body: Named) -> Json:
    """Verify a backup, save the present state as `safety`, and restore it."""
    path = lan.backups.find(body.name).path
    restored = restore_backup(lan.store, lan.history, lan.backups, path, caller)
    return {"ok": True, "operation": restored.operation, "safety": restored.safety.name}
