"""Puts a backup back, as one recorded operation."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from itertools import chain
from pathlib import Path

from lan_memory.backup.archive import open_archive
from lan_memory.backup.backups import LEGACY_NAME, Backup, Backups
from lan_memory.caller import Caller, caseless_path
from lan_memory.errors import InvalidInputError, NotFoundError, StorageError
from lan_memory.runtime.data_dir import is_backed_up, place_of
from lan_memory.runtime.migrations import migrate
from lan_memory.settings.config import CONFIG_FILE
from lan_memory.store.change import RECORD_FILE, Change, parse_change
from lan_memory.store.change_log import ChangeLog
from lan_memory.store.draft import Draft
from lan_memory.store.entry import Entry, Layer
from lan_memory.store.files import checksum, chunks, explained
from lan_memory.store.formats import LAYER_FILES, read_blocks
from lan_memory.store.store import Store


@dataclass(frozen=True)
class Restored:
    """`safety` holds the state from just before."""

    operation: str
    safety: Backup


def restore_backup(
    store: Store, changes: ChangeLog, backups: Backups, path: Path, caller: Caller
) -> Restored:
    """Verify the backup, back up the present state, then swap every file or none.

    The change record is added to, not replaced, so what the restore takes away is in the trash
    and the restore can be undone. Settings stay, unless there are none, and so do the marks of
    chats that are off the record.
    """
    if not path.is_file():
        raise NotFoundError(f"There is no backup at {path}. `lan-memory backups` lists them.")
    with store.change(caller, "restore backup") as draft:
        if LEGACY_NAME.fullmatch(path.name):
            _stage_legacy(store, draft, path)
        else:
            _stage_archive(store, draft, path, backups.data_files())
        safety = backups.create("restore")
        for layer, name in LAYER_FILES.items():
            if name in draft.staged:
                _record_entries(store, draft, layer, draft.staged[name])
        for name, staged in draft.staged.items():
            if name == "persona.json" or name.startswith("personas/"):
                _record_text(store, draft, name, staged)
        draft.record(Change("note", path.name, after={"safety": safety.name}))
        lines = chain(
            _lines_missing_here(changes, draft.staged.get(RECORD_FILE)),
            changes.record.lines(),
            map(Change.line, draft.changes()),
        )
        draft.stage(RECORD_FILE, store.files.stage(RECORD_FILE, lines))
    changes.record.database.discard()
    migrate(store)
    return Restored(draft.op, safety)


def _stage_archive(store: Store, draft: Draft, path: Path, present: list[str]) -> None:
    with open_archive(path) as archive:
        archive.verify()
        saved = {
            name: member for name, member in archive.manifest.files.items() if is_backed_up(name)
        }
        for name, member in saved.items():
            here = store.root / name
            if not here.is_file() or (name != CONFIG_FILE and checksum(here) != member.sha256):
                draft.stage(name, store.files.stage(name, archive.chunks(name)))
    spellings = {caseless_path(name): store.root / name for name in saved}
    for name in sorted(set(present) - set(saved)):
        # On most Windows and macOS disks, `Yan.json` is the very file just restored as `yan.json`.
        twin = spellings.get(caseless_path(name))
        is_restored = twin and twin.exists() and twin.samefile(store.root / name)
        if not is_restored and not place_of(name).outlasts_restore:
            draft.stage(name, None)


def _stage_legacy(store: Store, draft: Draft, path: Path) -> None:
    """The JavaScript plugin saved two layers, as two files with one time stamp."""
    stamp = LEGACY_NAME.sub(r"\g<stamp>", path.name)
    for sibling in path.parent.glob(f"*{stamp}*"):
        if match := LEGACY_NAME.fullmatch(sibling.name):
            layer: Layer = "pinned" if match["layer"] == "pinned" else "memory"
            blocks = list(read_blocks(layer, store.files.lines(sibling)))
            if any(block.problem for block in blocks) and not any(block.row for block in blocks):
                raise InvalidInputError(
                    f"No line of {sibling} can be read. Nothing was changed; choose another."
                )
            with explained("read", sibling):
                draft.stage(
                    LAYER_FILES[layer], store.files.stage(LAYER_FILES[layer], chunks(sibling))
                )


def _record_entries(store: Store, draft: Draft, layer: Layer, staged: Path | None) -> None:
    def entries(name: str | Path) -> Iterator[tuple[int, Entry]]:
        for position, block in enumerate(read_blocks(layer, store.files.lines(name))):
            if block.row is not None:
                yield position, Entry(layer, block.id, block.row)

    for _, entry in entries(staged) if staged else ():
        current = store.get(layer, entry.id)
        draft.record(Change(layer, entry.id, current.row if current else None, entry.row))
    for position, entry in entries(LAYER_FILES[layer]):
        if not draft.touches(entry):
            draft.record(Change(layer, entry.id, before=entry.row, position=position))


def _record_text(store: Store, draft: Draft, name: str, staged: Path | None) -> None:
    with suppress(StorageError):  # An unreadable file is in the safety backup all the same.
        texts = store.files.read_text(name), store.files.read_text(staged) if staged else None
        before, after = (None if text is None else {"text": text} for text in texts)
        draft.record(Change("file", name, before, after))


def _lines_missing_here(changes: ChangeLog, staged: Path | None) -> Iterator[bytes]:
    """On a new machine, that is the backup's whole record."""
    if staged:
        known = {op for (op,) in changes.record.rows("SELECT DISTINCT op FROM changes")}
        with staged.open("rb") as file:
            for line in file:
                if (change := parse_change(line)) and change.op not in known:
                    yield line.rstrip(b"\r\n") + b"\n"
