"""Work that reaches across every feature: purging, and the background jobs."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial
from typing import Any

from lan_memory.errors import InvalidInputError, NotFoundError, StorageError
from lan_memory.faults import Faults
from lan_memory.models import Caller, Entry, stored_forms
from lan_memory.settings import Config
from lan_memory.store import Store
from lan_memory.store.backups import MOST_SOUGHT, Backups
from lan_memory.store.formats import LAYER_FILES
from lan_memory.store.history import History
from lan_memory.store.purge import expire_trash, purge
from lan_memory.text.keywords import contains_keyword, folded
from lan_memory.worker import Job

_HOUR = 3600.0


@dataclass(frozen=True)
class Purged:
    erased: int
    backups: list[str] = field(default_factory=list)
    still_in: list[Entry] = field(default_factory=list)
    """Other live entries that contain an erased text."""
    files: list[str] = field(default_factory=list)
    """Where one can still be read: in another entry's past, a persona, a stray copy."""

    def as_dict(self) -> dict[str, object]:
        note = "The host's chat log, its model provider and any EverOS server may still hold it."
        if self.backups:
            note = f"{len(self.backups)} backup(s) still hold it until you delete them. {note}"
        if self.files:
            note = f"The same text is still in {', '.join(self.files[:10])}. {note}"
        return {
            "erased": self.erased,
            "backups": self.backups,
            "stillIn": [{"layer": entry.layer, "id": entry.id} for entry in self.still_in],
            "files": self.files,
            "note": note,
        }


class Upkeep:
    def __init__(
        self,
        store: Store,
        config: Config,
        history: History,
        backups: Backups,
        features: Callable[[], dict[str, Any]],
    ) -> None:
        self._store, self._config, self._history = store, config, history
        self._backups, self._features = backups, features

    def purgeable(self, ids: Iterable[str] = (), *, trash: bool = False) -> list[Entry]:
        """The live or removed entries with these ids, and the whole trash if asked."""
        gone = self._gone()
        entries = [c.entry for c in self._history.trash() if c.entry] if trash else []
        for entry_id in dict.fromkeys(ids):
            found = [entry for layer in LAYER_FILES if (entry := self._store.get(layer, entry_id))]
            found += [entry for entry in gone if entry.id == entry_id]
            if not found:
                raise NotFoundError(f"No entry, live or in the trash, has the id {entry_id}.")
            entries += found
        return entries

    def purge(self, entries: list[Entry], caller: Caller) -> Purged:
        """Erase for good, from the store and from whatever each feature keeps."""
        if not entries:
            return Purged(0)
        texts, faults = purge(self._store, self._history, entries, caller), Faults()
        for name, erase in self._hooks("erase"):
            with faults.catching(f"Erasing from {name}"):
                erase(texts)
        self._store.files.sweep(_HOUR)
        if faults.all():
            raise StorageError(f"The entries are erased, but copies remain. {faults.all()[0]}")
        still_in = {
            entry.id: entry
            for text in texts[:100]
            for entry in self._store.select("WHERE instr(folded, ?) LIMIT 100", [folded(text)])
            if contains_keyword(entry.content, text)
        }
        backups = [backup.name for backup in self._backups.holding(texts)]
        files = self._files_holding(texts[:MOST_SOUGHT])
        return Purged(len({e.id for e in entries}), backups, list(still_in.values()), files)

    def erase_chat(self, session: str, caller: Caller, *, memories: bool) -> dict[str, Any]:
        """Erase what one chat left behind. What was saved from it stays, unless `memories`."""
        if not session:
            raise InvalidInputError("Name the chat to erase. `lan-memory chats` lists them.")
        done, faults = dict[str, object](), Faults()
        for name, erase in self._hooks("erase_chat"):
            with faults.catching(f"Erasing from {name}"):
                done[name] = erase(session)
        live = [entry for layer in LAYER_FILES for entry in self._store.entries(layer)]
        left = [entry for entry in [*live, *self._gone()] if entry.text("session") == session]
        if proposals := [entry for entry in left if entry.layer == "inbox"]:
            purge(self._store, self._history, proposals, caller)
        saved = [entry for entry in left if entry.layer != "inbox"]
        erased = self.purge(saved, caller).erased if memories else 0
        if faults.all():
            raise StorageError(f"Some of the chat remains. {faults.all()[0]}")
        return {
            "turns": done["continuity"],
            "proposals": len(proposals),
            "memories": erased,
            "memoriesKept": 0 if memories else sum(entry in live for entry in saved),
            "note": "Earlier backups, the host's own chat log, its model provider and any EverOS "
            "server may still hold the text.",
        }

    def jobs(self) -> Iterator[Job]:
        yield Job("The daily backup", self._backups.create_daily, _HOUR)
        for name, work in self._hooks("work"):
            yield Job(f"Background work on {name}", work)
        yield Job("Emptying old trash", self._expire_trash, 24 * _HOUR)
        yield Job("Deleting old chat prompts", self._features()["prompts"].expire, 24 * _HOUR)
        yield Job("Deleting leftover files", partial(self._store.files.sweep, _HOUR), 24 * _HOUR)

    def _gone(self) -> list[Entry]:
        return [c.entry for layer in LAYER_FILES for c in self._history.gone(layer) if c.entry]

    def _expire_trash(self) -> None:
        days = self._config.current.trash_days
        if days and not self._config.is_in_doubt("trash_days"):
            expire_trash(self._store, self._history, days)

    def _files_holding(self, texts: list[str]) -> list[str]:
        forms = stored_forms(texts)

        def holds(name: str) -> bool:
            with suppress(StorageError):
                lines = self._store.files.lines(name)
                return any(contains_keyword(line, f) for line in lines for f in forms if f in line)
            return True

        return list(filter(holds, self._backups.data_files()))

    def _hooks(self, hook: str) -> list[tuple[str, Callable[..., object]]]:
        features = self._features().items()
        return [(name, getattr(part, hook)) for name, part in features if hasattr(part, hook)]
