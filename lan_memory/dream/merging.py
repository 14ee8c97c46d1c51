"""Carries changes out in a draft. Every wording that is replaced stays on the surviving row."""

import math
from collections.abc import Iterable

from lan_memory.clock import epoch_seconds
from lan_memory.dream.records import Change, Source
from lan_memory.memory import rows
from lan_memory.store import Draft, Store
from lan_memory.store.entry import Entry


def by_age(entries: Iterable[Entry]) -> list[Entry]:
    """Oldest first. Those without a readable time come last, in the order given."""
    return sorted(entries, key=lambda entry: epoch_seconds(entry.created_at) or math.inf)


class Merger:
    """Tracks what earlier changes did, so that a later one sees its sources as they will be."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self._changed: dict[tuple[str, str], Entry | None] = {}
        self._absorbed: dict[tuple[str, str], list[Entry]] = {}

    def sources(self, change: Change) -> list[Entry] | None:
        """The change's entries as they are now, or None if one has changed or gone."""
        entries = []
        for source in change.sources:
            key = change.layer, source.id
            entry = self._changed[key] if key in self._changed else self._store.get(*key)
            if entry is None or (entry.content, entry.scope) != (source.content, change.scope):
                return None
            if change.kind == "retire" and Source.of(entry) != source:
                return None  # It may have been given a new date.
            entries.append(entry)
        return entries

    def apply(self, change: Change, entries: list[Entry], draft: Draft | None) -> Entry | None:
        """Returns the entry that is left. Without a draft it is only pictured, for a preview."""
        if change.kind == "retire":  # To the trash, with no mark: its turns are not forgotten.
            self._changed[change.layer, entries[0].id] = None
            if draft:
                self._remove(draft, entries[0], None)
            return None
        if change.kind == "supersede":
            kept, row = entries[1], rows.superseding(entries[0], entries[1], self._store.now())
        else:
            kept = by_age(entries)[0]
            row = rows.merged(by_age(entries), change.content, self._store.now())
        survivor = Entry(kept.layer, kept.id, row)
        if draft and row != kept.row:
            survivor = draft.replace(kept, row)
        for entry in entries:
            self._changed[entry.layer, entry.id] = None
            if draft and entry is not kept and entry.id != survivor.id:
                # A pin has no row to hold its history, so a superseded one goes to the trash.
                is_retired_pin = entry.layer == "pinned" and change.kind == "supersede"
                self._remove(draft, entry, None if is_retired_pin else survivor)
        self._changed[survivor.layer, survivor.id] = survivor
        return survivor

    def _remove(self, draft: Draft, entry: Entry, into: Entry | None) -> None:
        """What it had just taken in follows it: undo brings back nothing from a missing entry."""
        going = [*self._absorbed.pop((entry.layer, entry.id), []), entry]
        for each in going:
            draft.remove(each, into=into)
        if into:
            self._absorbed.setdefault((into.layer, into.id), []).extend(going)
