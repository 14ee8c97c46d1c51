"""Views of the change record: operations, revisions, what is gone, and undo."""

import json
from collections.abc import Callable, Collection, Iterable, Iterator
from dataclasses import dataclass
from itertools import chain
from typing import Any

from lan_memory.caller import LAN_ITSELF, Caller
from lan_memory.errors import ConflictError, NotFoundError
from lan_memory.ids import fingerprint, new_id, short_hash
from lan_memory.store.change import (
    FORGOTTEN,
    KEPT_NOTE,
    PASSED_OVER,
    RECORD_FILE,
    Change,
    parse_change,
)
from lan_memory.store.database import LISTED
from lan_memory.store.draft import Draft
from lan_memory.store.entry import MEMORY_LAYERS, Entry, Layer
from lan_memory.store.record import Record
from lan_memory.store.store import Store
from lan_memory.store.undo import PutBack, Swaps, Undone, revert_all
from lan_memory.text.encoding import dump_json
from lan_memory.text.phrases import Phrases

PURGE = "purge"

_ABSORBED = """SELECT layer, id FROM changes AS one WHERE absorbed = ?
    AND number = (SELECT max(number) FROM changes WHERE layer = one.layer AND id = one.id)"""


@dataclass(frozen=True)
class Operation:
    """`changes` may be only the first of `count`. If undone `partly`, some of it was left."""

    id: str
    at: str
    action: str
    by: dict[str, Any]
    count: int
    undone: bool
    changes: list[Change]
    partly: bool = False

    def as_dict(self) -> dict[str, object]:
        fields = {
            name: getattr(self, name)
            for name in ("at", "action", "by", "count", "undone", "partly")
        }
        changes = [change.as_dict() for change in self.changes if change.layer != "note"]
        return {"operation": self.id, **fields, "changes": changes}


def dropped_key(layer: str, entry_id: str) -> str:
    """The id of the note which says that an entry's changes were taken out of the record."""
    return short_hash(f"{layer}\n{entry_id}")


def tombstones(texts: Iterable[str], at: str) -> list[Change]:
    """Fingerprints, so that an erased fact is not proposed again."""
    op = new_id()
    return [Change("note", fingerprint(text), op=op, at=at, action=FORGOTTEN) for text in texts]


class ChangeLog:
    def __init__(
        self,
        store: Store,
        put_back: PutBack,
        swaps: Callable[[], Swaps],
        on_marks: Callable[[], None],
    ) -> None:
        """`on_marks` hears of an undo that has changed what is forgotten."""
        self._on_marks = on_marks
        self._store, self._put_back, self._swaps = store, put_back, swaps
        self.record = Record(store)

    def operations(
        self, limit: int = 50, offset: int = 0, layer: str | None = None, shown: int = 20
    ) -> tuple[list[Operation], int]:
        """A page of operations, newest first, and their total."""
        source = "FROM changes WHERE NOT bookkeeping AND layer IN (coalesce(?, layer), ?)"
        # As in the trash, forgotten words stand with the memories.
        values = [layer, "forgotten" if layer == "memory" else layer]
        notes = self.record.rows(
            "SELECT op FROM changes WHERE layer = 'note' AND id = ?", [KEPT_NOTE]
        )
        undone, partial = self.undone(), {op for (op,) in notes}
        page = self.record.rows(
            f"SELECT op, count(*) {source} GROUP BY op ORDER BY max(number) DESC LIMIT ? OFFSET ?",
            [*values, limit, offset],
        )
        operations = [
            Operation(
                op,
                first.at,
                first.action,
                first.by,
                count,
                op in undone,
                changes,
                undone.get(op) in partial,
            )
            for op, count in page
            if (changes := self.changes_of(op, min(shown, count)))
            for first in changes[:1]
        ]
        return operations, self.record.rows(f"SELECT count(DISTINCT op) {source}", values)[0][0]

    def undone(self) -> dict[str, str]:
        """Each operation that stands undone, with the undo that did it."""
        undos = """SELECT op, undoes FROM changes WHERE undoes IS NOT NULL
            GROUP BY op ORDER BY max(number) DESC"""
        undone: dict[str, str] = {}
        for undo, op in self.record.rows(undos):
            if undo not in undone:
                undone.setdefault(op, undo)
        return undone

    def changes_of(self, op: str, limit: int = -1) -> list[Change]:
        return self.record.changes("WHERE op = ? ORDER BY bookkeeping, number LIMIT ?", [op, limit])

    def revisions(self, layer: str, entry_id: str) -> list[Change]:
        """Every change to an entry or a file, newest first. A pin is followed across its keys."""
        keys = """WITH RECURSIVE keys (id) AS (
            VALUES (?2) UNION
            SELECT was FROM changes JOIN keys USING (id) WHERE layer = ?1 AND was IS NOT NULL
        ) SELECT id FROM keys"""
        clauses = f"WHERE layer = ?1 AND id IN ({keys}) ORDER BY number DESC"
        return self.record.changes(clauses, [layer, entry_id])

    def last_changes(self, layer: Layer, give_up: Callable[[], bool]) -> dict[str, Change]:
        """Each recorded entry's latest change, the oldest of them first."""
        latest = "SELECT max(number) FROM changes WHERE layer = ? GROUP BY id"
        clauses = f"WHERE number IN ({latest}) ORDER BY number"
        return {change.id: change for change in self.record.changes(clauses, [layer], give_up)}

    def gone(self, layer: Layer) -> list[Change]:
        """The last change of each entry that was recorded and is no longer live, newest first.

        One that has an `after` was not removed by Lan: an editor saved the file without it.
        """
        # One JSON array crosses into Python much faster than a row for each id.
        [[recorded]] = self.record.rows(
            "SELECT json_group_array(id) FROM changes WHERE layer = ?", [layer]
        )
        missing = set(json.loads(recorded)) - self._store.ids(layer)
        latest = f"""SELECT max(number) FROM changes AS own WHERE layer = ? AND id {LISTED}
            GROUP BY id HAVING max(number) > coalesce(
                (SELECT max(number) FROM changes AS edit WHERE edit.was = own.id), -1)"""
        clauses = f"WHERE number IN ({latest}) ORDER BY number DESC"
        return self.record.changes(clauses, [layer, dump_json(list(missing))])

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
        ids: Iterable[str],
        keep: Callable[[Change], bool],
        added: Iterable[Change],
        torn: Phrases | None = None,
    ) -> None:
        """Replace the record with the draft. `keep` judges the marks and the changes of `ids`.

        A torn line goes if it has a `torn` phrase.
        """
        others = self.record.hashes_of_lines(
            f"WHERE layer != 'forgotten' AND id NOT {LISTED}", [dump_json(list(ids))]
        )
        dropped = {(change.layer, change.id) for change in draft.changes() if change.before}

        def stays(line: bytes) -> bool:
            if not (change := parse_change(line)):
                return not (torn and torn.stand_in_file([line.decode(errors="replace")]))
            if not (is_kept := keep(change)):
                dropped.update((change.layer, key) for key in (change.id, change.old_id))
            return is_kept

        def notes() -> Iterator[Change]:
            """Without them, an entry that a backup still has would look lost."""
            op = new_id()
            for key in sorted(key for key in dropped if key[0] in MEMORY_LAYERS):
                yield Change("note", dropped_key(*key), op=op, at=draft.at, action=FORGOTTEN)

        kept = (line for line in self.record.lines() if hash(line) in others or stays(line))
        lines = chain(kept, map(Change.line, chain(notes(), added)))
        draft.stage(RECORD_FILE, self._store.files.stage(RECORD_FILE, lines))

    def undo(
        self, op: str | None = None, caller: Caller | None = None, only: Collection[str] = ()
    ) -> Undone:
        """Revert an operation, by default the user's last, or its part about the `only` entries.

        It raises if that would change nothing.
        """
        caller, is_bare = caller or Caller(), not op
        with self._store.lock():
            op = op or self._last_operation()
            changes = self._undoable(op, set(only))
            swap = next(
                (c for c in changes if c.layer == "note" and "safety" in (c.after or {})), None
            )
            of_turns = any(change.entry_layer is None for change in changes)
            with self._store.change(caller, "undo", of_turns=of_turns) as draft:
                undone = Undone(op, changes[0].action, draft.op)
                own = [change for change in changes if change.layer != "note"]
                revert_all(self._store, draft, own, undone, self._put_back)
                if swap:
                    self._swaps().stage(draft, swap, undone)
                if is_done := bool(draft.changes()):
                    draft.undoes = None if only else op
                    if undone.kept or undone.note:
                        draft.record(Change("note", KEPT_NOTE))
            if not is_done:
                raise ConflictError(undone.refusal() + (self._pass_over(op) if is_bare else ""))
        if swap:
            self._swaps().finish()
        if any(change.layer == "forgotten" for change in changes):
            self._on_marks()
        return undone

    def was_removed(self, content: str, since: str = "") -> bool:
        """Whether the user forgot or rejected this text, with no undo. It outlasts the trash."""
        sql = "SELECT op FROM changes WHERE removed = ? AND at >= ?"
        removals = {op for (op,) in self.record.rows(sql, [fingerprint(content), since])}
        return bool(removals and removals - self.undone().keys())

    def was_replaced(self, pin_id: str) -> bool:
        """Whether this pin was edited, or gave its place to another."""
        sql = """SELECT 1 FROM changes WHERE was = ?1 UNION SELECT 1 FROM changes
            WHERE layer = 'pinned' AND id = ?1 AND action IN ('pin', 'update', 'accept')
            AND NOT instr(line, ?2)"""
        return bool(self.record.rows(sql, [pin_id, b'"after":']))

    def close(self) -> None:
        self.record.database.close()

    def _undoable(self, op: str, only: set[str]) -> list[Change]:
        if not (changes := self.changes_of(op)):
            raise NotFoundError(f"There is no operation {op}. `lan-memory changes` lists them.")
        if changes[0].action in (PURGE, FORGOTTEN):
            raise ConflictError(
                "A purge cannot be undone. To undo something before it, name that operation: "
                "`lan-memory changes` lists them."
            )
        if undo := self.undone().get(op):
            raise ConflictError(f"That is undone already. To do it again, undo {undo}.")
        if only and not (changes := [c for c in changes if {c.id, c.into} & only]):
            raise NotFoundError(f"The operation {op} changed none of these entries.")
        return changes

    def _pass_over(self, op: str) -> str:
        with self._store.change(LAN_ITSELF, PASSED_OVER) as draft:
            draft.record(Change("note", op))
        return " The next undo goes further back."

    def _last_operation(self) -> str:
        last = self.record.rows(
            f"""SELECT op FROM changes WHERE NOT automatic AND action NOT IN ('undo', ?)
            AND op NOT {LISTED}
            AND op NOT IN (SELECT id FROM changes WHERE action = ?) ORDER BY number DESC LIMIT 1""",
            [FORGOTTEN, dump_json(list(self.undone())), PASSED_OVER],
        )
        if not last:
            raise NotFoundError("There is nothing to undo.")
        return str(last[0][0])
