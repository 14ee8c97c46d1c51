"""Reverts recorded changes, unless that would take a later write with it."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Protocol

from lan_memory.store.change import Change
from lan_memory.store.draft import Draft
from lan_memory.store.entry import ENTRY_LAYERS, Entry, Layer, Row
from lan_memory.store.files import checksum, is_inside
from lan_memory.store.store import Store

PutBack = Callable[[Store, Draft, Entry, int | None], Entry]


@dataclass
class Undone:
    """`kept` holds what was changed again afterwards, and so was left as it is now."""

    op: str
    action: str
    operation: str
    reverted: list[Change] = field(default_factory=list)
    kept: list[Change] = field(default_factory=list)
    note: str = ""
    """What else could not be brought back."""

    def as_dict(self) -> dict[str, object]:
        return {
            "undid": self.op,
            "action": self.action,
            "reverted": len(self.reverted),
            "kept": [change.as_dict() for change in self.kept],
            "operation": self.operation,
            "note": self.note,
        }

    def refusal(self) -> str:
        """Why nothing was reverted."""
        if self.kept:
            return (
                f'Nothing was undone: what that "{self.action}" changed has been changed again '
                "since. Undo the later change first, or edit it. `lan-memory changes` lists them."
            )
        reason = self.note or f'Everything is already as it was before that "{self.action}".'
        return f"Nothing was undone. {reason}"


class Swaps(Protocol):
    """Undoes a restore's work on the files that the record does not hold."""

    def stage(self, draft: Draft, note: Change, undone: Undone) -> None: ...

    def finish(self) -> None: ...


def revert_all(
    store: Store, draft: Draft, changes: list[Change], undone: Undone, put_back: PutBack
) -> None:
    """A mark goes with its entry, so the marks come last."""
    for change in sorted(changes, key=lambda change: change.layer == "forgotten"):
        if change.layer == "forgotten" and _stays_with_its_entry(store, draft, change, undone):
            continue
        size = draft.size
        if layer := change.entry_layer:
            is_as_before = _revert_entry(store, draft, change, layer, put_back)
        else:
            is_as_before = is_inside(change.id) and _revert_file(store, draft, change)
        if not change.is_bookkeeping and (draft.size > size or not is_as_before):
            (undone.reverted if is_as_before else undone.kept).append(change)


def _stays_with_its_entry(store: Store, draft: Draft, change: Change, undone: Undone) -> bool:
    of = (change.after or change.before or {}).get("of")
    if not isinstance(of, dict):
        return any(kept.id == change.id for kept in undone.kept)
    owner = str(of.get("id"))
    is_there = any(
        store.get(layer, owner) or draft.touches(Entry(layer, owner, {})) for layer in ENTRY_LAYERS
    )
    return not is_there or any(kept.id == owner for kept in undone.kept)


def _revert_entry(
    store: Store, draft: Draft, change: Change, layer: Layer, put_back: PutBack
) -> bool:
    """Whether the entry is now, or will be, as it was before the change."""
    current = store.get(layer, change.id)
    if change.before is None:
        if current and _is_as(current, change.after):
            draft.remove(current)
        return not current or _is_as(current, change.after)
    if change.after is None:
        # What was merged into an entry that has since been forgotten stays forgotten.
        if change.into and not any(store.get(each, change.into) for each in ENTRY_LAYERS):
            return False
        entry = Entry(layer, change.id, change.before)
        if not current and _was_said_again(store, entry, change):
            put_back(store, draft, entry, change.position)
        elif not current:
            draft.restore(entry, change.position)
        return not current or current.row == change.before
    if current and _is_as(current, change.after):
        draft.replace(current, change.before, exact=True)
        return True
    earlier = store.get(layer, change.old_id)
    return earlier is not None and earlier.row == change.before


def _was_said_again(store: Store, entry: Entry, change: Change) -> bool:
    """Twins that stood side by side before, as before a dream, come back side by side."""
    if change.into or entry.layer not in ("memory", "experience"):
        return False
    return any(twin.created_at >= change.at for twin in store.alike(entry.layer, entry.content))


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
        if not path.exists() or checksum(path) != after["sha256"]:
            return not path.exists()
        draft.stage(name, None)
        draft.record(Change("file", name, before=after))
        return True
    current = store.files.read_text(name)
    if current == after.get("text") != before.get("text"):
        draft.put_file(name, before.get("text"))
    return current in (after.get("text"), before.get("text"))
