"""What the user has forgotten or erased, so that an older copy of their data cannot undo it."""

from collections.abc import Collection, Iterable
from functools import cached_property
from typing import get_args

from lan_memory.backup.erased import Erasures
from lan_memory.ids import fingerprint
from lan_memory.runtime.forgotten import reach_of
from lan_memory.store import Store
from lan_memory.store.change import FORGOTTEN, RESTORE_BACKUP, Change
from lan_memory.store.change_log import ChangeLog
from lan_memory.store.entry import ENTRY_LAYERS, Entry, Past


class Removals:
    """`operations` and `marks` are the copy's own. What it has in spite of those was said again."""

    def __init__(
        self,
        store: Store,
        changes: ChangeLog,
        operations: Collection[str] = (),
        marks: Iterable[Entry] = (),
    ) -> None:
        self._store, self._changes = store, changes
        known = {mark.id: mark.row for mark in marks}
        self.marks = {m.id: m for m in store.entries("forgotten") if m.row != known.get(m.id)}
        notes = changes.record.changes("WHERE action = ?", [FORGOTTEN])
        notes = [note for note in notes if note.op not in operations]
        self.erasures = Erasures.of(notes)
        # A purge, and the trash when it expires, leave notes that are named by a fingerprint.
        self._erased = {*self.erasures.fingerprints, *(note.id for note in notes)}
        self._forgotten = reach_of(list(self.marks.values())).fingerprints

    def rest_of(self, entry: Entry) -> Entry | None:
        """The copy's entry, less the earlier wordings that went. `None` if it went itself."""
        lost = {text for text in entry.wordings if self._is_removed(entry, text)}
        is_refused = entry.id in self.marks or self._is_of_erased_turn(entry)
        if last := self._gone.get((entry.layer, entry.id)):
            is_refused |= last.is_rejection
        if not lost and not is_refused:
            return entry
        now = self._store.get(entry.layer, entry.id) if is_refused else self._as_it_is(entry)
        lost -= set(now.wordings if now else ())
        # A merged text says what each of its sources said.
        has_lost_source = any(row["content"] in lost for row in entry.earlier("merged_from"))
        is_stale = has_lost_source and not (now and now.content == entry.content)
        if entry.content in lost or is_stale or (is_refused and not now):
            return None
        pasts = {
            past: [row for row in entry.earlier(past) if row["content"] not in lost]
            for past in get_args(Past)
            if lost and entry.earlier(past)
        }
        row = {name: value for name, value in (entry.row | pasts).items() if pasts.get(name) != []}
        return Entry(entry.layer, entry.id, row)

    def successors(self, entry: Entry) -> list[Entry]:
        """What stands for it now: itself, the sources that it fell back to, or a repeat."""
        ids = [entry.id, *(str(row.get("id")) for row in entry.earlier("merged_from"))]
        own = (Entry(entry.layer, each, {}) for each in ids if each not in self.marks)
        alike = self._store.alike(entry.layer, entry.content)
        return [
            *filter(None, map(self._as_it_is, own)),
            *(e for e in alike if e.scope == entry.scope),
        ]

    def is_erased(self, entry: Entry) -> bool:
        """Whether any of its words went for good."""
        has_text = not self._erased.isdisjoint(map(fingerprint, filter(None, entry.wordings)))
        return has_text or self._is_of_erased_turn(entry)

    def _is_removed(self, entry: Entry, wording: str) -> bool:
        """A text that the entry's record still has was purged from another entry, not this one."""
        if (key := fingerprint(wording)) not in self._erased:
            return key in self._forgotten
        revisions = self._changes.revisions(entry.layer, entry.id)
        return not any(wording in each.wordings for c in revisions for each in c.versions)

    def _is_of_erased_turn(self, entry: Entry) -> bool:
        """A proposal or a forgotten word goes with its turn. What was saved from it may stay."""
        return entry.layer in ("inbox", "forgotten") and any(
            self.erasures.reach.takes(chat, [turn]) for chat, turn in entry.origins
        )

    def _as_it_is(self, entry: Entry) -> Entry | None:
        """Or as it last was, if it went with no verdict on it."""
        last = self._gone.get((entry.layer, entry.id))
        if last and (last.is_loss or last.undoes or last.action == RESTORE_BACKUP):
            return last.entry
        return self._store.get(entry.layer, entry.id)

    @cached_property
    def _gone(self) -> dict[tuple[str, str], Change]:
        gone = (change for layer in ENTRY_LAYERS for change in self._changes.gone(layer))
        return {(change.layer, change.id): change for change in gone}
