"""Erases entries for good, from the layer files, the change record and the indexes."""

from collections.abc import Callable, Iterable
from datetime import UTC, datetime, timedelta

from lan_memory.models import Caller, Entry, Row, fingerprint, new_id, now, timestamp
from lan_memory.store.change import EDITED_OUTSIDE, RECORD_FILE, Change, parse_change
from lan_memory.store.draft import Draft
from lan_memory.store.formats import LAYER_FILES
from lan_memory.store.history import PURGE, History
from lan_memory.store.record import FORGOTTEN
from lan_memory.store.store import Store
from lan_memory.text.keywords import contains_folded, folded

Key = tuple[str, str]
_HOUSEKEEPER = Caller("lan", automatic=True)


def purge(store: Store, history: History, entries: Iterable[Entry], caller: Caller) -> list[str]:
    """Erase live or trashed entries with all their revisions. Returns every text they held."""
    with store.change(caller, PURGE) as draft:
        entries = list(entries)
        past = _lineage(history, entries)
        versions = [*entries, *(version for change in past for version in _versions(change))]
        texts = {text for entry in versions for text in [*entry.wordings, entry.text("quote")]}
        texts.discard("")
        named: set[Key] = {(entry.layer, entry.id) for entry in entries}
        is_proposal = _proposals_with(texts)
        named |= {("inbox", entry.id) for entry in store.entries("inbox") if is_proposal(entry)}
        _erase_live(store, draft, named, texts)
        keys = {*named, *((change.layer, change.id) for change in past)}

        def keep(line: bytes) -> bool:
            change = parse_change(line)
            if change is None:
                return not any(text.encode() in line for text in texts)
            holds_text = any(texts & {*v.wordings} or is_proposal(v) for v in _versions(change))
            return (change.layer, change.id) not in keys and not holds_text

        note = Change("note", draft.op, op=draft.op, at=now(), action=PURGE, by={"app": caller.app})
        lines = history.record.filtered(keep, [*_tombstones(texts), note])
        draft.stage(RECORD_FILE, store.files.stage(RECORD_FILE, lines))
    with store.lock():
        store.database.discard()
        history.record.database.discard()
        store.files.sweep(older_than_seconds=0, deep=False)
    return sorted(texts, key=len, reverse=True)


def expire_trash(store: Store, history: History, days: int) -> int:
    """Drop what has been gone for over `days` from the record. Returns how many entries."""
    cutoff = timestamp(datetime.now(UTC) - timedelta(days=days))
    with store.change(_HOUSEKEEPER, "expire") as draft:
        gone = [change for layer in LAYER_FILES for change in history.gone(layer)]
        # Time in the trash starts when a loss is noticed, not when the entry was written.
        noticed = [
            Change(
                c.layer, c.id, c.after, None, draft.op, now(), EDITED_OUTSIDE, {"automatic": True}
            )
            for c in gone
            if c.after
        ]
        expired = [c for c in gone if c.at < cutoff and not c.after and not c.into]
        if not expired and not noticed:
            return 0
        past = _lineage(history, [change.entry for change in expired if change.entry])
        keys = {(change.layer, change.id) for change in past}

        def keep(line: bytes) -> bool:
            change = parse_change(line)
            # A pin's earlier key may be another pin's by now.
            return change is None or (change.layer, change.id) not in keys or change.at >= cutoff

        texts = {c.entry.content for c in expired if c.entry and not c.undoes}
        lines = history.record.filtered(keep, [*noticed, *_tombstones(texts)])
        draft.stage(RECORD_FILE, store.files.stage(RECORD_FILE, lines))
    history.record.database.discard()
    return len(expired)


def _lineage(history: History, entries: list[Entry]) -> list[Change]:
    """The changes of these entries, and of those that still live on in them after a merge."""
    merged: dict[str, list[Key]] = {}
    latest = "SELECT max(start) FROM changes GROUP BY layer, id"
    for change in history.record.changes(f"WHERE absorbed AND start IN ({latest})"):
        merged.setdefault(change.into or "", []).append((change.layer, change.id))
    waiting: list[Key] = [(entry.layer, entry.id) for entry in entries]
    changes: list[Change] = []
    while waiting:
        layer, entry_id = waiting.pop()
        revisions = history.revisions(layer, entry_id)
        changes += revisions
        for key in {entry_id, *(change.old_id for change in revisions)}:
            waiting += merged.pop(key, [])
    return changes


def _versions(change: Change) -> list[Entry]:
    layer = change.entry_layer
    return [Entry(layer, change.id, row) for row in (change.before, change.after) if row and layer]


def _proposals_with(texts: set[str]) -> Callable[[Entry], bool]:
    """The inbox quotes chats, as the journal does, so it loses what repeats an erased text."""
    forms = {folded(text).rstrip(".。!") for text in texts}

    def repeats(entry: Entry) -> bool:
        if entry.layer != "inbox":
            return False
        said = folded(f"{entry.content} {entry.text('quote')}")
        return any(contains_folded(said, form) for form in forms)

    return repeats


def _erase_live(store: Store, draft: Draft, keys: set[Key], texts: set[str]) -> None:
    for layer in LAYER_FILES:
        for entry in store.entries(layer):
            if (layer, entry.id) in keys:
                draft.remove(entry)
            elif texts.intersection(entry.wordings[1:]):
                draft.replace(entry, _without_wordings(entry, texts))


def _without_wordings(entry: Entry, texts: set[str]) -> Row:
    return entry.row | {
        field: [row for row in earlier if row["content"] not in texts]
        for field in ("merged_from", "history")
        if (earlier := entry.earlier(field))
    }


def _tombstones(texts: Iterable[str]) -> list[Change]:
    """Fingerprints, so that the inbox does not propose an erased fact again."""
    op, at = new_id(), now()
    return [Change("note", fingerprint(text), op=op, at=at, action=FORGOTTEN) for text in texts]
