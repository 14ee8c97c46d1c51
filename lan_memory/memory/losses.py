"""Entries that a file lost behind Lan's back: notices them, reports them, and takes them back.

A loss is an operation in the change record, and nowhere else. So its entries stand in the trash,
and a purge reaches them as it does any other.
"""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import takewhile

from lan_memory.backup.archive import open_archive
from lan_memory.backup.backups import Backups
from lan_memory.caller import LAN_ITSELF, Caller
from lan_memory.clock import timestamp
from lan_memory.errors import LanError, NotFoundError
from lan_memory.memory.outside_edits import Findings, OutsideEdits
from lan_memory.memory.twins import put_back
from lan_memory.runtime.forgotten import Forgotten
from lan_memory.runtime.retention import Retention
from lan_memory.store import Store, departures
from lan_memory.store.change import EDITED_OUTSIDE, LOSS_NOTE, Change
from lan_memory.store.change_log import ChangeLog
from lan_memory.store.entry import MEMORY_LAYERS, Entry, MemoryLayer, Row
from lan_memory.store.formats import LAYER_FILES

MOST_IN_A_SMALL_LOSS = 5
SMALL_LOSS_DAYS = 30
"""A few lines were most likely deleted on purpose, so Lan stops asking. More wait for an answer."""

_DISMISS = "dismiss loss"
_UNANSWERED = """WHERE layer = 'note' AND id = ?
    AND op NOT IN (SELECT id FROM changes WHERE action = ?) ORDER BY number"""
# A missing entry stays so until its next change. If the change before was a removal, then the
# record had been damaged too, and a restore has mended it.
_STILL_TOLD = """AS one WHERE op = ?1 AND layer != 'note' AND (instr(line, ?2) OR (
    number = (SELECT max(number) FROM changes WHERE layer = one.layer AND id = one.id)
    AND coalesce((
        SELECT instr(line, ?2) FROM changes
        WHERE layer = one.layer AND id = one.id AND number < one.number ORDER BY number DESC
    ), 1)
)) ORDER BY number"""


@dataclass(frozen=True)
class Loss:
    """A change's `before` is what was lost, and its `after` an older wording that is back.

    `backup` is the last that has any of them, if one does.
    """

    op: str
    at: str
    backup: str
    changes: list[Change]

    def as_dict(self, shown: int) -> Row:
        items = [change.as_dict() for change in self.changes[:shown]]
        about = {"operation": self.op, "at": self.at, "backup": self.backup or None}
        return about | {"count": len(self.changes), "changes": items}


@dataclass
class Losses:
    store: Store
    changes: ChangeLog
    backups: Backups
    forgotten: Forgotten
    retention: Retention

    def notice(self, *, after_restore: bool = False) -> None:
        """Quick, unless another program has changed a file. What a restore leaves is no loss."""
        if not after_restore and not self.store.read(departures.unchecked):
            return
        with self.store.settled():
            layers = MEMORY_LAYERS if after_restore else self.store.read(departures.unchecked)
            backup, saved = ("", {}) if after_restore else self._last_backup(layers)
            found = Findings()
            for layer in layers:
                edits = OutsideEdits(self.store, self.changes, layer, saved.get(layer, {}))
                edits.add_to(found, self.forgotten.reach)
            self._record(found.harmless)
            is_saved = any(change.old_id in saved.get(change.layer, ()) for change in found.lost)
            note = Change("note", LOSS_NOTE, after={"backup": backup if is_saved else ""})
            self._record([*found.lost, *[note] * bool(found.lost and not after_restore)])
            self.store.database.write(departures.clear)

    def open(self) -> list[Loss]:
        """Those that are neither mended nor dismissed, oldest first."""
        self.notice()
        losses = []
        for note in self.changes.record.changes(_UNANSWERED, [LOSS_NOTE, _DISMISS]):
            told = self.changes.record.changes(_STILL_TOLD, [note.op, b'"after":'])
            changes = [change for change in told if not change.after or self._is_set_back(change)]
            if len(changes) > MOST_IN_A_SMALL_LOSS or (
                changes and note.at >= timestamp(self.retention.days_ago(SMALL_LOSS_DAYS))
            ):
                backup = str((note.after or {}).get("backup", ""))
                losses.append(Loss(note.op, note.at, backup, changes))
        return losses

    def take_back(self, caller: Caller) -> tuple[int, str]:
        """Returns how many entries are back, and the operation. Later writes stay."""
        with self.store.lock():
            changes = [change for loss in self._to_answer() for change in loss.changes]
            with self.store.change(caller, "restore") as draft:
                for change in changes:
                    layer, row = change.entry_layer or "memory", change.before or {}
                    if not change.after:
                        put_back(self.store, draft, Entry(layer, change.id, row), None)
                    elif older := self.store.get(layer, change.id):
                        draft.replace(older, row, exact=True)
        return len(changes), draft.op

    def dismiss(self, caller: Caller) -> int:
        """The entries stay in the trash for its time. Returns how many."""
        with self.store.lock():
            losses = self._to_answer()
            with self.store.change(replace(caller, automatic=True), _DISMISS) as draft:
                for loss in losses:
                    draft.record(Change("note", loss.op))
        return sum(len(loss.changes) for loss in losses)

    def backups_needed(self) -> set[str] | None:
        """While a file cannot be read at all, any backup may be the last good one."""
        needed = {loss.backup for loss in self.open()}
        return None if self.store.unreadable() else needed

    def faults(self) -> list[str]:
        losses = self.open()
        changes = [change for loss in losses for change in loss.changes]
        kept = ", ".join(dict.fromkeys(loss.backup for loss in losses if loss.backup))
        advice = (
            "Look under Data on the page, or run `lan-memory losses` and add --take-back, or "
            "--dismiss if you meant it."
        ) + (f" Meanwhile {kept} is kept." if kept else "")
        return [
            f"Outside Lan, {self.store.root / LAYER_FILES[layer]} {_summary(own)}. {advice}"
            for layer in MEMORY_LAYERS
            if (own := [change for change in changes if change.layer == layer])
        ]

    def _to_answer(self) -> list[Loss]:
        if losses := self.open():
            return losses
        raise NotFoundError("Nothing is missing. `lan-memory trash` lists what was deleted.")

    def _is_set_back(self, change: Change) -> bool:
        layer, older = change.entry_layer or "memory", (change.after or {})["content"]
        live = self.store.get(layer, change.id)
        later = takewhile(lambda c: c.op != change.op, self.changes.revisions(layer, change.id))
        is_untouched = all(each.content == older for c in later for each in c.versions)
        return bool(live and live.content == older and is_untouched)

    def _last_backup(self, layers: Sequence[MemoryLayer]) -> tuple[str, dict[str, dict[str, Row]]]:
        for backup in self.backups.own():
            with suppress(LanError), open_archive(backup.path) as archive:
                return backup.name, {
                    layer: {entry.id: entry.row for entry in archive.entries(layer)}
                    for layer in layers
                }
        return "", {}

    def _record(self, changes: list[Change]) -> None:
        if changes:
            with self.store.change(LAN_ITSELF, EDITED_OUTSIDE) as draft:
                for change in changes:
                    draft.witness(change)


def _summary(changes: list[Change]) -> str:
    older = sum(bool(change.after) for change in changes)
    counts = {"lost {}": len(changes) - older, "got an older wording of {} back": older}
    return " and ".join(
        phrase.format(f"{count:,} {'entry' if count == 1 else 'entries'}")
        for phrase, count in counts.items()
        if count
    )
