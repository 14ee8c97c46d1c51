"""Puts a backup back, as one recorded operation."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from itertools import chain, groupby
from pathlib import Path, PurePosixPath

from lan_memory.backup.archive import Archive, open_archive
from lan_memory.backup.backups import LEGACY_NAME, Backup, Backups
from lan_memory.backup.swaps import note_swap
from lan_memory.caller import Caller, caseless_path
from lan_memory.errors import InvalidInputError, NotFoundError, StorageError
from lan_memory.ids import new_id
from lan_memory.runtime.data_dir import is_backed_up, place_of
from lan_memory.runtime.migrations import is_outdated, migrated_copies
from lan_memory.settings.config import CONFIG_FILE
from lan_memory.store.change import RECORD_FILE, RESTORE_BACKUP, Change, parse_change
from lan_memory.store.change_log import ChangeLog
from lan_memory.store.draft import Draft
from lan_memory.store.entry import MEMORY_LAYERS, Entry, Layer
from lan_memory.store.files import checksum, chunks, encode, explained, rename
from lan_memory.store.formats import LAYER_FILES, read_blocks, render
from lan_memory.store.store import Store

_MARKS_FILE = LAYER_FILES["forgotten"]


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
    with store.change(caller, RESTORE_BACKUP) as draft:
        if LEGACY_NAME.fullmatch(path.name):
            _stage_legacy(store, draft, path)
        else:
            with open_archive(path) as archive:
                _stage_archive(store, draft, archive, backups.data_files())
        safety = backups.create("restore")
        _stage_marks(store, draft)
        for layer, name in LAYER_FILES.items():
            if name in draft.staged:
                _record_entries(store, draft, layer, draft.staged[name])
        for name, staged in draft.staged.items():
            if name == "persona.json" or (name.startswith("personas/") and name.endswith(".json")):
                _record_text(store, draft, name, staged)
        note_swap(draft, path.name, safety)
        earlier = _joined_record(changes, draft.staged.get(RECORD_FILE))
        lines = chain(earlier, map(Change.line, draft.changes()))
        draft.stage(RECORD_FILE, store.files.stage(RECORD_FILE, lines))
    changes.record.database.discard()
    backups.after_restore()
    return Restored(draft.op, safety)


def _stage_archive(store: Store, draft: Draft, archive: Archive, present: list[str]) -> None:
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


def _clear_the_way(root: Path, name: str) -> None:
    """Move aside a folder that stands where a file belongs, or a file where a folder does."""
    folders = [root / parent for parent in PurePosixPath(name).parents]
    for path in [*filter(Path.is_file, folders), *filter(Path.is_dir, [root / name])]:
        with explained("move", path):
            rename(path, path.with_name(f"{path.name}.damaged-{new_id()}"))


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
            _clear_the_way(store.root, name := LAYER_FILES[layer])
            with explained("read", sibling):
                draft.stage(name, store.files.stage(name, chunks(sibling)))


def _stage_marks(store: Store, draft: Draft) -> None:
    """What was forgotten since stays forgotten, unless the backup brings that very entry back."""

    def restored(layer: Layer) -> dict[str, Entry]:
        name = LAYER_FILES[layer]
        return {e.id: e for _, e in _entries(store, layer, draft.staged.get(name, name))}

    present = [mark for _, mark in _entries(store, "forgotten", _MARKS_FILE)]
    if not present:
        return
    live = {key: entry for layer in MEMORY_LAYERS for key, entry in restored(layer).items()}

    def is_back(mark: Entry) -> bool:
        of = mark.row.get("of")
        owner = live.get(str(of.get("id"))) if isinstance(of, dict) else None
        return mark.id in live or bool(owner and mark.content in owner.wordings)

    marks = restored("forgotten") | {mark.id: mark for mark in present}
    rows = [mark.row for mark in marks.values() if not is_back(mark)]
    lines = (encode(render("forgotten", row)) for row in rows)
    draft.stage(_MARKS_FILE, store.files.stage(_MARKS_FILE, lines))


def _entries(store: Store, layer: Layer, name: str | Path | None) -> Iterator[tuple[int, Entry]]:
    """As many as can be read. The rest of a damaged file is in the safety backup."""
    with suppress(StorageError):
        for position, block in enumerate(
            read_blocks(layer, store.files.lines(name) if name else ())
        ):
            if block.row is not None:
                yield position, Entry(layer, block.id, block.row)


def _record_entries(store: Store, draft: Draft, layer: Layer, staged: Path | None) -> None:
    present = {e.id: (at, e.row) for at, e in _entries(store, layer, LAYER_FILES[layer])}
    for _, entry in _entries(store, layer, staged):
        _, before = present.pop(entry.id, (None, None))
        draft.record(Change(layer, entry.id, before, entry.row))
    for entry_id, (position, row) in present.items():
        draft.record(Change(layer, entry_id, before=row, position=position))


def _record_text(store: Store, draft: Draft, name: str, staged: Path | None) -> None:
    with suppress(StorageError):  # An unreadable file is in the safety backup all the same.
        texts = store.files.read_text(name), store.files.read_text(staged) if staged else None
        before, after = (None if text is None else {"text": text} for text in texts)
        draft.record(Change("file", name, before, after))


def _joined_record(changes: ChangeLog, staged: Path | None) -> Iterator[bytes]:
    """This record, with the backup's operations that it lacks, each after the one that it followed.

    On a new machine, that is the backup's whole record.
    """
    known = {op for (op,) in changes.record.rows("SELECT DISTINCT op FROM changes")}
    missing: dict[str, list[bytes]] = {}
    previous = ""
    if staged:
        with staged.open("rb") as file:
            for line in file:
                if (op := _op_of(line)) in known:
                    previous = op
                elif op:
                    missing.setdefault(previous, []).append(line.rstrip(b"\r\n") + b"\n")
    yield from missing.pop("", [])
    lines = (line for line in changes.record.lines() if line.strip(b"\0\n"))
    for op, own in groupby(lines, _op_of if missing else lambda _: ""):
        yield from chain(own, missing.pop(op, []))


def _op_of(line: bytes) -> str:
    change = parse_change(line)
    return change.op if change else ""
