"""Keeps one entry where adding, editing or restoring would make two that say the same."""

from lan_memory.memory import rows
from lan_memory.store import Draft, Store
from lan_memory.store.entry import Entry, Row


def sameness(entry: Entry) -> tuple[str, ...]:
    """Equal for twins. A pin's tag and an experience's category are part of what it says."""
    return entry.layer, entry.scope, entry.content, *([] if entry.layer == "memory" else entry.tags)


def twin_of(store: Store, entry: Entry) -> Entry | None:
    alike = store.alike(entry.layer, entry.content)
    return next((e for e in alike if e.id != entry.id and sameness(e) == sameness(entry)), None)


def joined(entry: Entry, twin: Entry, at: str) -> Row:
    """The entry's row, with the tags, cues, origins, past and other fields of its twin."""
    row = rows.repeated(entry, twin, at, overriding=False)
    row = rows.with_earlier(Entry(entry.layer, entry.id, row), twin)
    return row | {k: v for k, v in twin.row.items() if k not in (*row, "id", "merged", "session")}


def put_back(store: Store, draft: Draft, entry: Entry, position: int | None) -> Entry:
    """Restore a removed entry. It takes in a twin that was saved meanwhile."""
    twin = twin_of(store, entry)
    if twin and entry.layer != "pinned" and not draft.touches(twin):
        entry = Entry(entry.layer, entry.id, joined(entry, twin, draft.at))
        draft.remove(twin, into=entry)
    return draft.restore(entry, position)
