"""Commands on backups."""

from pathlib import Path

from lan_memory.backup.restore import restore_backup
from lan_memory.clock import timestamp
from lan_memory.edges.cli.common import (
    AsJson,
    Yes,
    caller,
    confirm,
    entry_line,
    local_time,
    open_core,
    print_json,
    say,
)
from lan_memory.errors import NotFoundError
from lan_memory.wiring import Core


def backup(*, as_json: AsJson = False) -> None:
    """Back up now, and print the file's path. A backup made this way is never rotated away."""
    with open_core() as core:
        made = core.backups.create()
    if as_json:
        print_json({"ok": True, "backup": made.as_dict()})
    else:
        say(str(made.path))


def backups(*, as_json: AsJson = False) -> None:
    """List the backups, newest first."""
    with open_core() as core:
        found, folder = core.backups.all(), core.backups.folder
    if as_json:
        print_json({"folder": str(folder), "items": [each.as_dict() for each in found]})
        return
    say(f"In {folder}:" if found else "There are no backups yet. `lan-memory backup` makes one.")
    say(*(f"  {local_time(timestamp(each.at))}  {each.name}" for each in found))


def restore(name: str | None = None, /, *, yes: Yes = False, as_json: AsJson = False) -> None:
    """Restore a backup, or an entry from the trash. The present state is backed up first.

    Parameters
    ----------
    name
        A backup's name or path, or an id from `trash`. Default: the newest backup, after asking.
    """
    with open_core() as core:
        if name and any(change.id == name for change in core.trash.items()):
            entries, operation = core.trash.restore([name], caller())
            result, lines = {"operation": operation}, [f"Restored: {entry_line(entries[0])}"]
        else:
            path = _backup_path(core, name, yes)
            restored = restore_backup(core.store, core.changes, core.backups, path, caller())
            result = {"operation": restored.operation, "safety": restored.safety.name}
            lines = [f"Restored {path.name}.", f"The state before is in {restored.safety.name}."]
    if as_json:
        print_json({"ok": True, **result})
    else:
        say(*lines)


def _backup_path(core: Core, name: str | None, yes: bool) -> Path:
    if name:
        path = Path(name).expanduser().absolute()
        return path if path.exists() else core.backups.find(name).path
    if not (found := core.backups.all()):
        raise NotFoundError("There are no backups yet. `lan-memory backup` makes one.")
    confirm(f"Restore the newest backup, {found[0].name}?", yes)
    return found[0].path
