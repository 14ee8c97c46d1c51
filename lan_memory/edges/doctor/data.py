"""Checks of the data directory."""

import os
import sqlite3
from pathlib import Path

from lan_memory.edges.doctor.check import Check
from lan_memory.edges.status import part_reports
from lan_memory.errors import StorageError
from lan_memory.resources import version
from lan_memory.settings.config import CONFIG_FILE, variable_name
from lan_memory.store.entry import ENTRY_LAYERS
from lan_memory.store.files import Files
from lan_memory.store.formats import LAYER_FILES
from lan_memory.wiring import Core

_CHECKED_ELSEWHERE = ("recall", "everos")


def settings(core: Core, check: Check) -> None:
    check.facts.append(f"Lan {version()}, {core.data_dir / CONFIG_FILE}")
    if held := sorted(map(variable_name, core.config.overridden)):
        check.facts.append(f"Set in this shell, which apps may not share: {', '.join(held)}")
    check.faults += [*core.config.faults(), *core.templates.faults()]


def files(core: Core, check: Check) -> None:
    check.facts.append(str(core.data_dir))
    check.faults += _write_faults(core.data_dir)
    check.facts.append(", ".join(f"{core.store.count(layer):,} {layer}" for layer in ENTRY_LAYERS))
    check.faults += [f for f in core.store.faults() if f not in core.store.database.faults()]
    for path in (core.data_dir / name for name in LAYER_FILES.values()):
        if path.exists() and not os.access(path, os.W_OK):
            check.faults.append(f"{path} is read-only, so Lan cannot add to it. Make it writable.")
    if left_out := len(core.parts.pins().left_out):
        check.faults.append(
            f"{left_out} pin(s) are over the prompt's budget, so no chat sees them. "
            "Shorten some, or remove them with `lan-memory unpin`."
        )
    for name, part in part_reports(core).items():
        check.faults += [] if name in _CHECKED_ELSEWHERE else part.get("faults", [])
    check.faults += core.faults.all()  # Those of any process, such as DSH's.


def index(core: Core, check: Check) -> None:
    """Reading the index is what rebuilds it, if it is missing or plainly damaged."""
    store = core.store
    verdict = store.read(lambda db: db.execute("PRAGMA integrity_check(1)").fetchone()[0])
    check.facts.append(f"{store.database.path}, SQLite {sqlite3.sqlite_version}")
    check.faults += store.database.faults()
    if verdict != "ok":
        check.faults.append(
            f"The index is damaged ({' '.join(verdict.split())}). Delete "
            f"{store.database.path.parent}: Lan builds it again from your files."
        )


def backups(core: Core, check: Check) -> None:
    folder, found = core.backups.folder, core.backups.all()
    newest = f", the newest from {found[0].at:%Y-%m-%d}" if found else ""
    here = sum(each.path.parent == folder for each in found)
    check.facts.append(f"{here} in {folder}{newest * bool(here)}")
    if earlier := [each.path.parent for each in found if each.path.parent != folder]:
        check.facts.append(f"{len(earlier)} in {earlier[0]}{newest * (not here)}")
    if others := len(core.backups.of_other_stores()):
        check.facts.append(f"{others} more there are of other stores")
    if folder.exists() or core.config.current.backup_dir:
        check.faults += _write_faults(folder)


def _write_faults(folder: Path) -> list[str]:
    try:
        Files(folder).stage("doctor", [b"\0" * 4096]).unlink()
    except StorageError as error:
        return [str(error).replace(str(folder.resolve() / "doctor"), f"to {folder}")]
    return []
