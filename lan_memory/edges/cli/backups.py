"""Commands on backups."""

from itertools import groupby
from pathlib import Path

from lan_memory.backup.restore import Restored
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
    show,
    translated,
    whole_id,
)
from lan_memory.errors import NotFoundError
from lan_memory.wiring import Core

_NONE_YET = "There are no backups yet. `lan-memory backup` makes one."
_OF_OTHERS = "The folder has {} of other stores: `lan-memory backups --others` lists them."


def backup(*, as_json: AsJson = False) -> None:
    """Back up now, and print the file's path. A backup made this way is never rotated away."""
    with open_core() as core:
        made = core.backups.create()
    if as_json:
        print_json({"ok": True, "backup": made.as_dict()})
    else:
        show(str(made.path))


def backups(*, others: bool = False, as_json: AsJson = False) -> None:
    """List this store's backups, newest first.

    Parameters
    ----------
    others
        List those of other stores in the same folder. `restore` takes one by its name.
    """
    with open_core() as core:
        foreign, folder = core.backups.of_other_stores(), core.backups.folder
        found = foreign if others else core.backups.all()
    if as_json:
        print_json({"folder": str(folder), "items": [each.as_dict() for each in found]})
        return
    none = "There are no backups of other stores." if others else _NONE_YET
    say(*[none] * (not found))
    # Those from before `backup_dir` was set are still in the data directory.
    for place, there in groupby(found, lambda each: each.path.parent):
        say(f"In {place}:")
        for each in there:
            remark = "  (it does not say which store it is of)" * (each.owner == "unknown")
            show(f"  {local_time(timestamp(each.at))}  {each.name}{translated(remark)}")
    if foreign and not others:
        say(_OF_OTHERS.format(len(foreign)))


def restore(
    name: str | None = None,
    /,
    *,
    with_forgotten: bool = False,
    yes: Yes = False,
    as_json: AsJson = False,
) -> None:
    """Restore a backup, or an entry from the trash. The present state is backed up first.

    Parameters
    ----------
    name
        A backup's name or path, or an id from `trash`. Default: this store's newest backup.
    with_forgotten
        Also bring back the entries and chats that you forgot, purged or erased since the backup.
    """
    with open_core() as core:
        # A path need not be UTF-8, and a short id is ASCII.
        entry_id = whole_id(core, name) if name and name.isascii() else name
        if entry_id and any(change.id == entry_id for change in core.trash.items()):
            entries, operation = core.trash.restore([entry_id], caller())
            result, lines = {"operation": operation}, [f"Restored: {entry_line(entries[0])}"]
        else:
            path = _backup_path(core, name, yes)
            restored = core.restores.restore(path, caller(), with_forgotten=with_forgotten)
            result = restored.as_dict()
            lines = [
                f"Restored {path.name}.",
                f"The state before is in {restored.safety.name}; `lan-memory undo` returns to it.",
                *_kept_out(restored),
            ]
    if as_json:
        print_json({"ok": True, **result})
    else:
        say(*lines)


def _kept_out(restored: Restored) -> list[str]:
    lines = [
        f"Forgotten since, and still in the trash: {restored.forgotten}."
        * bool(restored.forgotten),
        f"Purged or erased since, and still gone: {restored.erased}." * bool(restored.erased),
    ]
    hint = "For what the backup has of these, restore it again with --with-forgotten."
    return [*filter(None, lines), hint] if any(lines) else []


def _backup_path(core: Core, name: str | None, yes: bool) -> Path:
    if name:
        path = Path(name).expanduser().absolute()
        return path if path.exists() else core.backups.find(name).path
    if not (found := core.backups.all()):
        foreign = len(core.backups.of_other_stores())
        raise NotFoundError(f"{_NONE_YET} {_OF_OTHERS.format(foreign)}" if foreign else _NONE_YET)
    if not (own := [each for each in found if each.owner == "this"]):
        raise NotFoundError(
            f"The backups in {core.backups.folder} do not say which store they are of. Name one, "
            f"such as `lan-memory restore {found[0].name}`."
        )
    confirm(f"Restore the newest backup, {own[0].name}?", yes)
    return own[0].path
