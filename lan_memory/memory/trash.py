"""The trash: removed entries, and the marks of forgotten wordings and words."""

from collections.abc import Collection
from datetime import datetime

from lan_memory.caller import LAN_ITSELF, Caller
from lan_memory.clock import timestamp
from lan_memory.errors import ConflictError, NotFoundError
from lan_memory.memory import rows
from lan_memory.memory.twins import joined, put_back, sameness
from lan_memory.store import Draft, Store
from lan_memory.store.change import EDITED_OUTSIDE, Change
from lan_memory.store.change_log import ChangeLog, tombstones
from lan_memory.store.entry import ENTRY_LAYERS, MEMORY_LAYERS, Entry, MemoryLayer


def wording_owner(store: Store, mark: Entry) -> Entry | None:
    """The live entry that a forgotten wording was taken from."""
    of = mark.row.get("of")
    if isinstance(of, dict) and of.get("layer") in MEMORY_LAYERS:
        return store.get(of["layer"], str(of.get("id")))
    return None


class Trash:
    def __init__(self, store: Store, changes: ChangeLog) -> None:
        self._store, self._changes = store, changes

    def items(self, layer: MemoryLayer | None = None) -> list[Change]:
        """Newest first. An entry that a merge took in is no trash: it lives on there."""
        layers = [layer] if layer else MEMORY_LAYERS
        gone = [change for each in layers for change in self._changes.gone(each) if not change.into]
        gone += [
            Change("forgotten", mark.id, mark.row, at=mark.created_at, action="forget")
            for mark in self._store.entries("forgotten")
            if mark.content and "memory" in layers
        ]
        return sorted(gone, key=lambda change: change.at, reverse=True)

    def restore(self, ids: Collection[str], caller: Caller) -> tuple[list[Entry], str]:
        """Bring them back, with their turns. Returns them, and the operation."""
        with self._store.change(caller, "restore") as draft:
            found = [change for change in self.items() if change.id in ids]
            if missing := set(ids) - {change.id for change in found}:
                raise NotFoundError(f"The trash has no entry {min(missing)}. List the trash again.")
            restored: dict[tuple[str, ...], Entry] = {}
            for entry, position in ((c.entry, c.position) for c in found if c.entry):
                key = (entry.id,) if entry.layer == "forgotten" else sameness(entry)
                if first := restored.get(key):  # Its copy in the trash is left there.
                    self._lift_mark(draft, entry)
                    restored[key] = draft.replace(first, joined(first, entry, draft.at))
                else:
                    restored[key] = self._restore(draft, entry, position)
        return list(restored.values()), draft.op

    def expire(self, before: datetime, sparing: Collection[str] = ()) -> int:
        """Drop what went before then from the record. Its turns stay forgotten.

        What the `sparing` operations removed stays.
        """
        cutoff = timestamp(before)
        with self._store.change(LAN_ITSELF, "expire") as draft:
            gone = [change for layer in ENTRY_LAYERS for change in self._changes.gone(layer)]
            # Time in the trash starts when a loss is noticed, not when the entry was written.
            by = {"automatic": True}
            noticed = [
                Change(c.layer, c.id, c.after, None, draft.op, draft.at, EDITED_OUTSIDE, by)
                for c in gone
                if c.after
            ]
            expired = [c for c in gone if c.at < cutoff and not c.after and not c.into]
            expired = [change for change in expired if change.op not in sparing]
            marks = [m for m in self._store.entries("forgotten") if m.created_at < cutoff]
            emptied = [mark for mark in marks if _empty(draft, mark)]
            if not expired and not noticed and not emptied:
                return 0
            past = self._changes.lineage([change.entry for change in expired if change.entry])
            keys = {(change.layer, change.id) for change in past}

            def keep(change: Change) -> bool:
                # A pin's earlier key may be another pin's by now.
                is_expired = change.layer == "forgotten" or (change.layer, change.id) in keys
                return not is_expired or change.at >= cutoff

            texts = {c.entry.content for c in expired if c.entry and c.is_rejection}
            added = [*noticed, *tombstones(texts, draft.at)]
            self._changes.rewrite(draft, (entry_id for _, entry_id in keys), keep, added)
        self._changes.record.scrub_index()
        return len(expired)

    def _lift_mark(self, draft: Draft, entry: Entry) -> None:
        if mark := self._store.get("forgotten", entry.id):
            draft.remove(mark)

    def _restore(self, draft: Draft, entry: Entry, position: int | None) -> Entry:
        self._lift_mark(draft, entry)
        if entry.layer != "forgotten":
            return put_back(self._store, draft, entry, position)
        if "of" not in entry.row:
            return entry
        owner = wording_owner(self._store, entry)
        if not owner or draft.touches(owner):
            raise ConflictError(
                f"{entry.id} is an earlier wording of an entry. Restore that entry first, and "
                "its wordings one at a time."
            )
        draft.replace(owner, rows.with_earlier(owner, Entry(owner.layer, "", entry.row["of"])))
        return entry


def _empty(draft: Draft, mark: Entry) -> bool:
    """Leave only the turns that it names. Returns whether that changed it."""
    if not any(origin.turn for origin in mark.origins):
        draft.remove(mark)
    elif mark.content:
        draft.replace(mark, {k: v for k, v in mark.row.items() if k != "of"} | {"content": ""})
    return draft.touches(mark)
