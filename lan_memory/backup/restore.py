"""Puts a backup back, as one recorded operation."""

from collections import Counter
from collections.abc import Callable, Collection
from contextlib import suppress
from dataclasses import dataclass
from itertools import chain
from pathlib import Path, PurePosixPath

from lan_memory.backup.archive import Archive, open_archive
from lan_memory.backup.backups import LEGACY_NAME, Backup, Backups
from lan_memory.backup.erased import Erased
from lan_memory.backup.joining import entries_in, joined_record, op_of, sift, stage_marks
from lan_memory.backup.removals import Removals
from lan_memory.backup.swaps import note_swap, swapped_files
from lan_memory.caller import Caller, caseless_path
from lan_memory.errors import InvalidInputError, NotFoundError, StorageError
from lan_memory.ids import new_id
from lan_memory.runtime.data_dir import is_backed_up, place_of
from lan_memory.runtime.migrations import is_outdated, migrated_copies
from lan_memory.settings.config import CONFIG_FILE
from lan_memory.store.change import FORGOTTEN, RECORD_FILE, RESTORE_BACKUP, Change
from lan_memory.store.change_log import ChangeLog
from lan_memory.store.draft import Draft
from lan_memory.store.entry import ENTRY_LAYERS, Layer, Row
from lan_memory.store.files import checksum, chunks, encode, explained, rename
from lan_memory.store.formats import LAYER_FILES, read_blocks
from lan_memory.store.store import Store


@dataclass(frozen=True)
class Restored:
    """`safety` holds the state from just before. The counts are of what did not come back."""

    operation: str
    safety: Backup
    forgotten: int = 0
    erased: int = 0
    """Entries and chats."""

    def as_dict(self) -> Row:
        kept_out = {"stillForgotten": self.forgotten, "stillErased": self.erased}
        return {"operation": self.operation, "safety": self.safety.name} | kept_out


@dataclass
class Restores:
    """`finish` puts the rest of Lan in step with the files that have come back."""

    store: Store
    changes: ChangeLog
    backups: Backups
    erased: Erased
    finish: Callable[[], None]

    def restore(self, path: Path, caller: Caller, *, with_forgotten: bool = False) -> Restored:
        """Verify the backup, back up the present state, then swap every file or none.

        The change record is added to, not replaced, so what the restore takes away is in the trash
        and the restore can be undone. Settings stay, unless there are none, and so do the marks of
        chats that are off the record.
        """
        if not path.is_file():
            raise NotFoundError(f"There is no backup at {path}. `lan-memory backups` lists them.")
        store = self.store
        with store.change(caller, RESTORE_BACKUP, of_turns=True) as draft:
            if LEGACY_NAME.fullmatch(path.name):
                saved = _stage_legacy(store, draft, path)
            else:
                with open_archive(path) as archive:
                    saved = _stage_archive(store, draft, archive, self.backups.data_files())
            safety = self.backups.create("restore")
            removals = None if with_forgotten else self._removals(draft, saved)
            counts = self._keep_out(draft, removals) if removals else Counter()
            stage_marks(store, draft, removals)
            _record_changes(store, draft)
            note_swap(draft, path.name, safety)
            earlier = joined_record(self.changes, draft.staged.get(RECORD_FILE), removals)
            lines = chain(earlier, map(Change.line, draft.changes()))
            draft.stage(RECORD_FILE, store.files.stage(RECORD_FILE, lines))
        self.changes.record.database.discard()
        self.finish()
        return Restored(draft.op, safety, **counts)

    def _removals(self, draft: Draft, saved: Collection[str]) -> Removals:
        record, marks = (
            draft.staged.get(name, name) if name in saved else None
            for name in (RECORD_FILE, LAYER_FILES["forgotten"])
        )
        operations = set[str]()
        with suppress(StorageError):
            lines = self.store.files.lines(record) if record else ()
            operations.update(op_of(encode(line)) for line in lines if FORGOTTEN in line)
        known = (mark for _, mark in entries_in(self.store, "forgotten", marks))
        return Removals(self.store, self.changes, operations, known)

    def _keep_out(self, draft: Draft, removals: Removals) -> Counter[str]:
        """Of the staged files, what was forgotten or erased since. Counts it."""
        words = (mark for mark in removals.marks.values() if mark.content and "of" not in mark.row)
        counts = Counter(forgotten=len(list(words)), erased=len(removals.erasures.reach.chats))
        for layer in ENTRY_LAYERS:
            for entry in sift(self.store, draft, layer, removals):
                counts["erased" if removals.is_erased(entry) else "forgotten"] += layer != "inbox"
        self.erased.stage_again(
            draft, removals.erasures, filter(None, swapped_files(draft).values())
        )
        return counts


def _stage_archive(store: Store, draft: Draft, archive: Archive, present: list[str]) -> set[str]:
    """Returns the names of its files. Only those that differ from ours are staged."""
    archive.verify()
    members = {name: each for name, each in archive.manifest.files.items() if is_backed_up(name)}
    saved = {name for name in members if not is_outdated(name)}
    for name in sorted(saved):
        here = store.root / name
        with explained("read", here):
            if here.is_file() and (name == CONFIG_FILE or checksum(here) == members[name].sha256):
                continue
        _clear_the_way(store.root, name)
        draft.stage(name, store.files.stage(name, archive.chunks(name)))
    outdated = {name: archive.chunks(name) for name in members.keys() - saved}
    for name, data in migrated_copies(store, outdated).items():
        if name not in saved:
            saved.add(name)
            draft.stage(name, store.files.stage(name, [data]))
    spellings = {caseless_path(name): store.root / name for name in saved}
    for name in sorted(set(present) - saved):
        # On most Windows and macOS disks, `Yan.json` is the very file just restored as `yan.json`.
        twin = spellings.get(caseless_path(name))
        is_restored = twin and twin.exists() and twin.samefile(store.root / name)
        if not is_restored and not place_of(name).outlasts_restore:
            draft.stage(name, None)
    return saved


def _clear_the_way(root: Path, name: str) -> None:
    """Move aside a folder that stands where a file belongs, or a file where a folder does."""
    folders = [root / parent for parent in PurePosixPath(name).parents]
    for path in [*filter(Path.is_file, folders), *filter(Path.is_dir, [root / name])]:
        with explained("move", path):
            rename(path, path.with_name(f"{path.name}.damaged-{new_id()}"))


def _stage_legacy(store: Store, draft: Draft, path: Path) -> set[str]:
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
            _clear_the_way(store.root, name := LAYER_FILES[layer])
            with explained("read", sibling):
                draft.stage(name, store.files.stage(name, chunks(sibling)))
    return set(draft.staged)


def _record_changes(store: Store, draft: Draft) -> None:
    for layer, name in LAYER_FILES.items():
        if name in draft.staged:
            _record_entries(store, draft, layer, draft.staged[name])
    for name, staged in draft.staged.items():
        if name == "persona.json" or (name.startswith("personas/") and name.endswith(".json")):
            _record_text(store, draft, name, staged)


def _record_entries(store: Store, draft: Draft, layer: Layer, staged: Path | None) -> None:
    present = {e.id: (at, e.row) for at, e in entries_in(store, layer, LAYER_FILES[layer])}
    for _, entry in entries_in(store, layer, staged):
        _, before = present.pop(entry.id, (None, None))
        draft.record(Change(layer, entry.id, before, entry.row))
    for entry_id, (position, row) in present.items():
        draft.record(Change(layer, entry_id, before=row, position=position))


def _record_text(store: Store, draft: Draft, name: str, staged: Path | None) -> None:
    with suppress(StorageError):  # An unreadable file is in the safety backup all the same.
        texts = store.files.read_text(name), store.files.read_text(staged) if staged else None
        before, after = (None if text is None else {"text": text} for text in texts)
        draft.record(Change("file", name, before, after))
