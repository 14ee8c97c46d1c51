"""Views of the change record: operations, revisions, what is gone, and undo."""

from collections.abc import Callable, Collection, Iterable
from dataclasses import dataclass, field
from itertools import chain
from typing import Any

from lan_memory.caller import Caller
from lan_memory.errors import ConflictError, NotFoundError
from lan_memory.ids import fingerprint, new_id
from lan_memory.store.change import RECORD_FILE, Change, parse_change
from lan_memory.store.draft import Draft
from lan_memory.store.entry import Entry, Layer
from lan_memory.store.record import FORGOTTEN, Record
from lan_memory.store.store import Store
from lan_memory.store.undo import revert
from lan_memory.text.phrases import Phrases

PURGE = "purge"

_ABSORBED = """SELECT layer, id FROM changes AS one WHERE absorbed = ?
    AND start = (SELECT max(start) FROM changes WHERE layer = one.layer AND id = one.id)"""
_IS_UNDONE = """EXISTS (
    SELECT 1 FROM changes AS undo WHERE undo.undoes = changes.op
    AND NOT EXISTS (SELECT 1 FROM changes AS redo WHERE redo.undoes = undo.op)
)"""


@dataclass(frozen=True)
class Operation:
    """`changes` may be only the first of `count`."""

    id: str
    at: str
    action: str
    by: dict[str, Any]
    count: int
    undone: bool
    changes: list[Change]

    def as_dict(self) -> dict[str, object]:
        fields = {name: getattr(self, name) for name in ("at", "action", "by", "count", "undone")}
        changes = [change.as_dict() for change in self.changes if change.layer != "note"]
        return {"operation": self.id, **fields, "changes": changes}


@dataclass
class Undone:
    """`kept` holds what was changed again afterwards, and so was left as it is now."""

    op: str
    action: str
    operation: str
    reverted: list[Change] = field(default_factory=list)
    kept: list[Change] = field(default_factory=list)
    note: str = ""

    def as_dict(self) -> dict[str, object]:
        return {
            "undid": self.op,
            "action": self.action,
            "reverted": len(self.reverted),
            "kept": [change.as_dict() for change in self.kept],
            "operation": self.operation,
            "note": self.note,
        }


def tombstones(texts: Iterable[str], at: str) -> list[Change]:
    """Fingerprints, so that an erased fact is not proposed again."""
    op = new_id()
    return [Change("note", fingerprint(text), op=op, at=at, action=FORGOTTEN) for text in texts]


class ChangeLog:
    def __init__(self, store: Store) -> None:
        self._store = store
        self.record = Record(store)

    def operations(
        self, limit: int = 50, offset: int = 0, layer: str | None = None, shown: int = 20
    ) -> tuple[list[Operation], int]:
        """A page of operations, newest first, and their total."""
        source = "FROM changes WHERE action != ? AND NOT bookkeeping"
        source += " AND layer IN (coalesce(?, layer), ?)"
        # As in the trash, forgotten words stand with the memories.
        values = [FORGOTTEN, layer, "forgotten" if layer == "memory" else layer]
        page = self.record.rows(
            f"SELECT op, count(*), {_IS_UNDONE} {source} "
            "GROUP BY op ORDER BY max(start) DESC LIMIT ? OFFSET ?",
            [*values, limit, offset],
        )
        operations = [
            Operation(op, first.at, first.action, first.by, count, bool(undone), changes)
            for op, count, undone in page
            if (changes := self.changes_of(op, min(shown, count)))
            for first in changes[:1]
        ]
        return operations, self.record.rows(f"SELECT count(DISTINCT op) {source}", values)[0][0]

    def changes_of(self, op: str, limit: int = -1) -> list[Change]:
        return self.record.changes("WHERE op = ? ORDER BY bookkeeping, start LIMIT ?", [op, limit])

    def revisions(self, layer: str, entry_id: str) -> list[Change]:
        """Every change to an entry or a file, newest first. A pin is followed across its keys."""
        keys = """WITH RECURSIVE keys (id) AS (
            VALUES (?2) UNION
            SELECT was FROM changes JOIN keys USING (id) WHERE layer = ?1 AND was IS NOT NULL
        ) SELECT id FROM keys"""
        clauses = f"WHERE layer = ?1 AND id IN ({keys}) ORDER BY start DESC"
        return self.record.changes(clauses, [layer, entry_id])

    def last_changes(self, layer: Layer) -> dict[str, Change]:
        """Each recorded entry's latest change, the oldest of them first."""
        latest = "SELECT max(start) FROM changes WHERE layer = ? GROUP BY id"
        changes = self.record.changes(f"WHERE start IN ({latest}) ORDER BY start", [layer])
        return {change.id: change for change in changes}

    def gone(self, layer: Layer) -> list[Change]:
        """The last change of each entry that was recorded and is no longer live, newest first.

        One that has an `after` was not removed by Lan: an editor saved the file without it.
        """
        latest = self.record.rows(
            """SELECT id, max(start) FROM changes WHERE layer = ?1 GROUP BY id
            HAVING max(start) > coalesce(
                (SELECT max(start) FROM changes AS edit WHERE edit.was = changes.id), -1)""",
            [layer],
        )
        live = self._store.ids(layer)
        starts = [start for entry_id, start in latest if entry_id not in live]
        clauses = "WHERE start IN (SELECT value FROM json_each(?)) ORDER BY start DESC"
        return self.record.changes(clauses, [str(starts)])

    def lineage(self, entries: Iterable[Entry]) -> list[Change]:
        """The changes of these entries, and of those that still live on in them after a merge."""
        waiting: list[tuple[str, str]] = [(entry.layer, entry.id) for entry in entries]
        seen, changes = set(waiting), list[Change]()
        while waiting:
            layer, entry_id = waiting.pop()
            revisions = self.revisions(layer, entry_id)
            changes += revisions
            for key in {entry_id, *(change.old_id for change in revisions)}:
                absorbed = set(self.record.rows(_ABSORBED, [key])) - seen
                seen |= absorbed
                waiting += absorbed
        return changes

    def rewrite(
        self,
        draft: Draft,
        keep: Callable[[Change], bool],
        added: Iterable[Change],
        torn: Phrases | None = None,
    ) -> None:
        """Replace the record with the draft. A torn line goes if it has a `torn` phrase."""

        def stays(line: bytes) -> bool:
            if change := parse_change(line):
                return keep(change)
            return not (torn and torn.stand_in_file([line.decode(errors="replace")]))

        lines = chain(filter(stays, self.record.lines()), map(Change.line, added))
        draft.stage(RECORD_FILE, self._store.files.stage(RECORD_FILE, lines))

    def undo(
        self, op: str | None = None, caller: Caller | None = None, only: Collection[str] = ()
    ) -> Undone:
        """Revert an operation, by default the user's last, or its part about the `only` entries."""
        with self._store.change(caller or Caller(), "undo") as draft:
            op, only = op or self._last_operation(), set(only)
            changes = [c for c in self.changes_of(op) if not only or {c.id, c.into} & only]
            if not changes and only and self.changes_of(op, 1):
                raise NotFoundError(f"The operation {op} changed none of these entries.")
            if not changes:
                raise NotFoundError(f"There is no operation {op}. `lan-memory changes` lists them.")
            if changes[0].action in (PURGE, FORGOTTEN):
                raise ConflictError(
                    "A purge cannot be undone. To undo something before it, name that operation: "
                    "`lan-memory changes` lists them."
                )
            undone = Undone(op, changes[0].action, draft.op)
            for change in changes:
                if change.layer != "note":
                    is_reverted = revert(self._store, draft, change)
                    if not change.is_bookkeeping:
                        (undone.reverted if is_reverted else undone.kept).append(change)
                elif safety := (change.after or {}).get("safety"):
                    undone.note = (
                        "Chats, moods and other files are still as the backup had them. "
                        f"To get those back too, restore {safety}."
                    )
            draft.undoes = None if only else op
            if not only and not draft.changes():  # So that the next bare undo goes further back.
                draft.record(Change("note", op))
        return undone

    def was_removed(self, content: str, since: str = "") -> bool:
        """Whether the user ever forgot or rejected this text. It outlasts the trash."""
        sql = "SELECT 1 FROM changes WHERE removed = ? AND at >= ? LIMIT 1"
        return bool(self.record.rows(sql, [fingerprint(content), since]))

    def close(self) -> None:
        self.record.database.close()

    def _last_operation(self) -> str:
        last = self.record.rows(
            "SELECT op FROM changes WHERE NOT automatic AND action NOT IN ('undo', ?) "
            f"AND NOT {_IS_UNDONE} ORDER BY start DESC LIMIT 1",
            [FORGOTTEN],
        )
        if not last:
            raise NotFoundError("There is nothing to undo.")
        return str(last[0][0])
