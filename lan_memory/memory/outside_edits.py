"""Works out what another program did to a layer's file, against all that Lan knows of it.

Lan knows an entry from the change record, from the index as it was before the edit, or from the
last backup. The last two cover entries that have no record, such as the JavaScript plugin's.
"""

from collections.abc import Iterator
from dataclasses import dataclass, field
from difflib import SequenceMatcher
from itertools import groupby, islice

from lan_memory.ids import fingerprint
from lan_memory.memory.twins import twin_of
from lan_memory.runtime.erasure import Reach
from lan_memory.store import Store, departures
from lan_memory.store.change import EDITED_OUTSIDE, FORGOTTEN, LOSS_NOTE, Change
from lan_memory.store.change_log import ChangeLog, dropped_key
from lan_memory.store.entry import Entry, MemoryLayer, Row

_REWORDED_RATIO = 0.6
_MOST_COMPARED = 50
_COMPARED_CHARACTERS = 300


@dataclass
class Findings:
    """`lost` holds entries that are gone, or back at an older wording. `harmless` is the rest."""

    lost: list[Change] = field(default_factory=list)
    harmless: list[Change] = field(default_factory=list)

    def add(self, change: Change, *, is_harmless: bool) -> None:
        (self.harmless if is_harmless else self.lost).append(change)


class OutsideEdits:
    """Hold the store's lock. `saved` is the layer in the last backup."""

    def __init__(
        self, store: Store, changes: ChangeLog, layer: MemoryLayer, saved: dict[str, Row]
    ) -> None:
        self._store, self._changes, self._layer, self._saved = store, changes, layer, saved
        self._live = store.ids(layer)
        self._departed = store.read(lambda db: departures.departed(db, layer))
        keys = changes.record.rows("SELECT DISTINCT id, was FROM changes WHERE layer = ?", [layer])
        self._recorded = {key for pair in keys for key in pair}
        notes = "SELECT id, max(number) FROM changes WHERE action = ? GROUP BY id"
        self._dropped = dict(changes.record.rows(notes, [FORGOTTEN]))

    def add_to(self, findings: Findings, forgotten: Reach) -> None:
        last = {c.id: c for c in reversed(self._changes.gone(self._layer)) if c.after}
        missing = {key: self._departed.get(key) or c.after or {} for key, c in last.items()}
        missing = dict(self._unrecorded(forgotten)) | missing
        is_few = len(missing) <= _MOST_COMPARED
        newcomers = list(islice(self._newcomers(), _MOST_COMPARED)) if missing and is_few else []
        sql = "SELECT fingerprint FROM entries WHERE layer = ?"
        texts = self._store.read(lambda db: {text for (text,) in db.execute(sql, [self._layer])})
        for entry_id, row in missing.items():
            entry, change = Entry(self._layer, entry_id, row), Change(self._layer, entry_id, row)
            has_twin = fingerprint(entry.content) in texts and twin_of(self._store, entry)
            if entry_id in last and (older := self._older_pin(last[entry_id])):
                change = Change(self._layer, older.id, row, older.row, was=entry_id)
                findings.add(change, is_harmless=self._mends(change, last[entry_id]))
            else:
                findings.add(
                    change, is_harmless=bool(has_twin) or _take_rewording(entry, newcomers)
                )
        for change, cause in self._set_back():
            findings.add(change, is_harmless=self._mends(change, cause))
        findings.harmless += self._returned()

    def _unrecorded(self, forgotten: Reach) -> Iterator[tuple[str, Row]]:
        """What Lan itself took out of the record must not come back from a backup."""
        for entry_id, row in (self._saved | self._departed).items():
            if entry_id in self._live or entry_id in self._recorded:
                continue
            hashes = set(map(fingerprint, Entry(self._layer, entry_id, row).wordings))
            if entry_id not in self._departed:
                hashes.add(dropped_key(self._layer, entry_id))
            if not any(each in forgotten.fingerprints or each in self._dropped for each in hashes):
                yield entry_id, row

    def _newcomers(self) -> Iterator[Entry]:
        ids = self._store.read(lambda db: departures.arrived(db, self._layer))
        if not self._departed:  # The index is new, and saw nothing come.
            ids = self._live - self._saved.keys()
        new = sorted(ids - self._recorded - self._departed.keys())
        return filter(None, (self._store.get(self._layer, entry_id) for entry_id in new))

    def _older_pin(self, last: Change) -> Entry | None:
        """The pin that this one was edited from or replaced, if that is there again."""
        if self._layer != "pinned":
            return None
        keys = [change.was for change in self._changes.revisions("pinned", last.id)]
        if last.action in ("pin", "update", "accept"):
            keys += [change.id for change in self._changes.changes_of(last.op) if not change.after]
        older = (self._store.get("pinned", key) for key in keys if key)
        return next(filter(None, older), None)

    def _set_back(self) -> Iterator[tuple[Change, Change]]:
        """A new wording is an edit by hand. One that Lan had replaced is an old copy's.

        Each comes with the change that it goes against.
        """
        edited = "SELECT id FROM changes WHERE layer = ?1 AND instr(line, ?2)"
        clauses = f"WHERE layer = ?1 AND id IN ({edited}) ORDER BY id, number"
        changes = self._changes.record.changes(clauses, [self._layer, b'"before":'])
        for entry_id, group in groupby(changes, lambda change: change.id):
            revisions = list(group)
            cause = next(
                (c for c in reversed(revisions) if _text(c.before) != _text(c.after)), None
            )
            live = self._store.get(self._layer, entry_id)
            if not (cause and cause.after and live) or _text(live.row) == _text(cause.after):
                continue
            earlier = {_text(row) for c in revisions for row in (c.before, c.after)}
            if _text(live.row) in earlier and not self._is_cut_short(entry_id):
                rows = (
                    c.after for c in reversed(revisions) if _text(c.after) == _text(cause.after)
                )
                yield Change(self._layer, entry_id, next(rows), live.row), cause

    def _mends(self, change: Change, earlier: Change) -> bool:
        """Whether the user has put right by hand what an old copy had set back."""
        note = "SELECT 1 FROM changes WHERE layer = 'note' AND id = ? AND op = ?"
        is_reversed = _text(change.after) == _text(earlier.before)
        return is_reversed and bool(self._changes.record.rows(note, [LOSS_NOTE, earlier.op]))

    def _is_cut_short(self, entry_id: str) -> bool:
        """Whether a purge may have taken the entry's latest changes out of the record."""
        latest = "SELECT max(number) FROM changes WHERE layer = ? AND id = ?"
        ((number,),) = self._changes.record.rows(latest, [self._layer, entry_id])
        return bool(self._dropped.get(dropped_key(self._layer, entry_id), -1) > number)

    def _returned(self) -> Iterator[Change]:
        """Recorded, so that their loss is over and a second one is noticed."""
        clauses = """AS one WHERE action = ? AND layer = ? AND number =
            (SELECT max(number) FROM changes WHERE layer = one.layer AND id = one.id)"""
        for change in self._changes.record.changes(clauses, [EDITED_OUTSIDE, self._layer]):
            if not change.after and change.id in self._live:
                entry = self._store.get(self._layer, change.id)
                yield Change(self._layer, change.id, None, entry.row if entry else None)


def _take_rewording(entry: Entry, newcomers: list[Entry]) -> bool:
    """A pin, or a row with no id, is known by its text, so an edit makes it another entry."""
    if "id" in entry.row:
        return False
    for new in newcomers:
        texts = entry.content[:_COMPARED_CHARACTERS], new.content[:_COMPARED_CHARACTERS]
        has_its_tag = entry.layer == "pinned" and entry.tags and entry.tags == new.tags
        if has_its_tag or SequenceMatcher(None, *texts, autojunk=False).ratio() >= _REWORDED_RATIO:
            newcomers.remove(new)
            return True
    return False


def _text(row: Row | None) -> str | None:
    return row["content"] if row else None
