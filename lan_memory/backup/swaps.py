"""Undoes a restore's work on chats, moods and other files, from the backup made just before it.

The record holds only a checksum of each such file. An undo is a swap too, and is undone likewise.
"""

import hashlib
from collections.abc import Callable, Iterable
from pathlib import Path

from lan_memory.backup.archive import Archive, open_archive
from lan_memory.backup.backups import Backup, Backups
from lan_memory.backup.erased import Erased
from lan_memory.backup.rejoining import rejoined
from lan_memory.errors import InvalidInputError, NotFoundError
from lan_memory.ids import short_hash
from lan_memory.runtime.data_dir import is_backed_up, place_of
from lan_memory.store import Draft, Store
from lan_memory.store.change import Change
from lan_memory.store.files import chunks, explained
from lan_memory.store.formats import LAYER_FILES
from lan_memory.store.undo import Undone

_STATE_DIGITS = 16


def note_swap(draft: Draft, title: str, safety: Backup) -> None:
    """Record how the draft leaves each file that its changes do not describe."""
    files = {short_hash(name): _state_of(staged) for name, staged in swapped_files(draft).items()}
    draft.record(Change("note", title, after={"safety": safety.name, "files": files}))


def swapped_files(draft: Draft) -> dict[str, Path | None]:
    described = {*LAYER_FILES.values(), *(c.id for c in draft.changes() if c.layer == "file")}
    return {n: path for n, path in draft.staged.items() if n not in described and _is_swapped(n)}


class Swaps:
    def __init__(
        self, store: Store, backups: Backups, erased: Erased, finish: Callable[[], None]
    ) -> None:
        self._store, self._backups, self._erased, self._finish = store, backups, erased, finish

    def stage(self, draft: Draft, note: Change, undone: Undone) -> None:
        safety, left = map((note.after or {}).get, ("safety", "files"))
        if not isinstance(left, dict):  # Format 1 did not say which files it had changed.
            undone.note = f"Chats, moods and other files are in {safety}. Restore that for them."
            return
        if not left:
            return
        try:
            with open_archive(self._backups.find(str(safety)).path) as archive:
                archive.verify()
                names = {*archive.manifest.files, *self._backups.data_files()}
                states = {n: left[short_hash(n)] for n in sorted(names) if short_hash(n) in left}
                self._stage_files(draft, archive, states, undone)
        except (NotFoundError, InvalidInputError):
            undone.note = (
                f"Chats, moods and other files stay as they are, since {safety} is gone or damaged."
            )
            return
        if returning := [draft.staged[name] for name in states if name in draft.staged]:
            note_swap(draft, str(safety), self._backups.create("restore"))
            self._erased.stage_again(draft, self._erased.since(note.op), filter(None, returning))

    def finish(self) -> None:
        self._finish()

    def _stage_files(
        self, draft: Draft, archive: Archive, states: dict[str, str], undone: Undone
    ) -> None:
        files = self._store.files
        for name in filter(_is_swapped, states):
            path, is_saved = files.root / name, name in archive.manifest.files
            data: Iterable[bytes] | None = archive.chunks(name) if is_saved else None
            if _state_of(path) != states[name]:
                with explained("read", path):
                    now = path.read_bytes() if path.is_file() else b""
                size = int(str(states[name]).partition(":")[0] or 0)
                added = now[size:] if size and _state([now[:size]]) == states[name] else None
                if (joined := rejoined(name, b"".join(data or ()), now, added)) is None:
                    undone.kept.append(Change("file", name))
                    continue
                data = [joined] if joined else None
            draft.stage(name, None if data is None else files.stage(name, data))
            undone.reverted.append(Change("file", name, {} if is_saved else None, {}))


def _is_swapped(name: str) -> bool:
    return is_backed_up(name) and not place_of(name).outlasts_restore


def _state_of(path: Path | None) -> str:
    """Empty for no file."""
    if not path or not path.is_file():
        return ""
    with explained("read", path):
        return _state(chunks(path))


def _state(pieces: Iterable[bytes]) -> str:
    digest, size = hashlib.sha256(), 0
    for piece in pieces:
        digest.update(piece)
        size += len(piece)
    return f"{size}:{digest.hexdigest()[:_STATE_DIGITS]}"
