"""The journal's files: one a day, the chats' summaries, and imported chats."""

import os
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import replace
from datetime import date
from pathlib import Path

from lan_memory.chats.journal_format import (
    Block,
    JournalEntry,
    anchor,
    day_of,
    read_blocks,
    render,
)
from lan_memory.chats.turn import Turn
from lan_memory.errors import ConflictError, StorageError
from lan_memory.runtime.erasure import Reach
from lan_memory.settings import Config
from lan_memory.store import Store
from lan_memory.store.files import encode, explained

JOURNAL_FOLDER = "journal"
IMPORTED_FOLDER = "imported"
SUMMARIES_FOLDER = "summaries"
MAX_FILE_BYTES = 128 * 2**20
_TAIL_BYTES = 200_000

Edit = Callable[[JournalEntry], JournalEntry | None]
"""Gives an entry's new form, or `None` to delete it."""


class Journal:
    def __init__(self, store: Store, config: Config) -> None:
        self._store, self._files, self._config = store, store.files, config
        self.imported_folder = store.root / IMPORTED_FOLDER

    @property
    def folder(self) -> Path:
        return self._config.folder(self._config.current.journal_dir, JOURNAL_FOLDER)

    def path_for(self, day: date) -> Path:
        return self.folder / f"{day}.md"

    def daily_files(self) -> list[Path]:
        """Newest first. The default folder counts too, for what was written before a move."""
        folders = {self.folder, self._store.root / JOURNAL_FOLDER}
        paths = (path for folder in folders for path in folder.glob("*.md") if day_of(path.name))
        return sorted(paths, key=lambda path: path.name, reverse=True)

    def files(self) -> list[Path]:
        summaries = sorted((self._store.root / SUMMARIES_FOLDER).glob("*.md"), reverse=True)
        return [*self.daily_files(), *summaries, *sorted(self.imported_folder.rglob("*.md"))]

    def keep(self, turn: Turn) -> None:
        if self._config.current.journal:
            origin = turn.session, turn.id, turn.app, turn.project
            self.append(JournalEntry(turn.at, turn.user, turn.reply, turn.tools, *origin))

    def keep_summary(self, summary: JournalEntry, sources: list[str]) -> None:
        """In place of the one that it builds on. They are in monthly files, and never expire."""
        path = self._store.root / SUMMARIES_FOLDER / f"{summary.at:%Y-%m}.md"
        summary = replace(summary, sources=" ".join(sources))
        with self._store.turns_lock():
            is_same = summary.trace.origin.__eq__
            if not self.rewrite([path], lambda old: summary if is_same(old.trace.origin) else old):
                self._files.append_text(path, self.render(summary))

    def append(self, entry: JournalEntry) -> None:
        """Hold the lock of the turns. One that was written just before a crash is not repeated."""
        path = self.path_for(entry.at.date())
        if f"\n<!-- {anchor(entry)} ".encode() not in _tail(path):
            self._files.append_text(path, self.render(entry))

    def render(self, entry: JournalEntry) -> str:
        return render(entry, self._store.zone)

    def entries(self, path: Path) -> Iterator[JournalEntry]:
        return (block.entry for block in self._blocks(path) if block.entry)

    def rewrite(self, paths: Iterable[Path], edit: Edit, *, only_ours: bool = False) -> int:
        """Returns how many entries changed. Everything else in a file stays as it was."""
        changed = 0
        for path in paths:
            with self._store.turns_lock():
                changed += self._rewrite(path, edit, only_ours)
        return changed

    def expire(self, before: date) -> int:
        """Delete the days before this one. A folder that the user chose may be shared with other
        programs, so there only Lan's own entries go.
        """
        old = [path for path in self.daily_files() if (day_of(path.name) or before) < before]
        own = [path for path in old if path.parent == self._store.root / JOURNAL_FOLDER]
        with self._store.turns_lock():
            for path in own:
                self._files.remove(path)
        shared = [path for path in old if path not in own]
        return len(own) + self.rewrite(shared, lambda _: None, only_ours=True)

    def erase(self, paths: Iterable[Path], reach: Reach) -> None:
        self.rewrite(paths, lambda entry: entry.without(reach))

    def _blocks(self, path: Path) -> Iterator[Block]:
        with explained("read", path), suppress(FileNotFoundError):
            if path.stat().st_size > MAX_FILE_BYTES:
                raise StorageError(f"{path} is over {MAX_FILE_BYTES >> 20} MB. Split it.")
        return read_blocks("".join(self._files.lines(path)), day_of(path.name))

    def _rewrite(self, path: Path, edit: Edit, only_ours: bool) -> int:
        signature = self._files.signature(path)
        kept, changed = [], 0
        for raw, entry, by_lan in self._blocks(path):
            edited = edit(entry) if entry and (by_lan or not only_ours) else entry
            changed += edited != entry
            kept.append(raw if edited == entry else self.render(edited) if edited else "")
        if not changed:
            return 0
        text = "".join(kept)
        staged = self._files.stage(path, [encode(text)])
        if self._files.signature(path) != signature:
            staged.unlink()
            raise ConflictError(f"Another program changed {path} just now. Try again.")
        self._files.install(staged, path)
        if not text.strip():
            self._files.remove(path)
        return changed


def _tail(path: Path) -> bytes:
    with explained("read", path), suppress(FileNotFoundError), path.open("rb") as file:
        file.seek(max(file.seek(0, os.SEEK_END) - _TAIL_BYTES, 0))
        return file.read()
    return b""
