"""Reverts one recorded change, unless that would take a later write with it."""

from lan_memory.store.change import Change
from lan_memory.store.draft import Draft
from lan_memory.store.entry import Entry, Layer, Row
from lan_memory.store.files import checksum, is_inside
from lan_memory.store.formats import LAYER_FILES
from lan_memory.store.store import Store


def revert(store: Store, draft: Draft, change: Change) -> bool:
    """Whether the entry or file is now, or will be, as it was before the change."""
    if change.entry_layer:
        return _revert_entry(store, draft, change, change.entry_layer)
    return change.layer == "file" and is_inside(change.id) and _revert_file(store, draft, change)


def _revert_entry(store: Store, draft: Draft, change: Change, layer: Layer) -> bool:
    current = store.get(layer, change.id)
    if change.before is None:
        if current and _is_as(current, change.after):
            draft.remove(current)
        return not current or _is_as(current, change.after)
    if change.after is None:
        # What was merged into an entry that has since been forgotten stays forgotten.
        if change.into and not any(store.get(each, change.into) for each in LAYER_FILES):
            return False
        if not current:
            draft.restore(Entry(layer, change.id, change.before), change.position)
        return not current or current.row == change.before
    if current and _is_as(current, change.after):
        draft.replace(current, change.before, exact=True)
        return True
    earlier = store.get(layer, change.old_id)
    return earlier is not None and earlier.row == change.before


def _is_as(entry: Entry, row: Row | None) -> bool:
    """The kind and cues that it has been given since, in the background, are no later write."""
    return entry.row == {
        name: entry.row[name] for name in ("kind", "cues") if name in entry.row
    } | (row or {})


def _revert_file(store: Store, draft: Draft, change: Change) -> bool:
    name, before, after = change.id, change.before or {}, change.after or {}
    if "sha256" in before:  # Only the checksum was kept.
        return False
    if "sha256" in after:
        path = store.root / name
        if path.exists() and checksum(path) != after["sha256"]:
            return False
        draft.stage(name, None)
        draft.record(Change("file", name, before=after))
        return True
    current = store.files.read_text(name)
    if current == after.get("text") != before.get("text"):
        draft.put_file(name, before.get("text"))
    return current in (after.get("text"), before.get("text"))
