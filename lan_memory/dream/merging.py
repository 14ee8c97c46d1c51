"""Carries changes out in a draft. Every wording that is replaced stays on the surviving row."""

from collections.abc import Iterable, Sequence
from contextlib import suppress
from datetime import UTC, datetime

from lan_memory.dream.records import Change
from lan_memory.models import Entry, Row, now
from lan_memory.store import Draft, Store


def by_age(entries: Iterable[Entry]) -> list[Entry]:
    """Oldest first. Those without a readable time come last, in the order given."""

    def created(entry: Entry) -> datetime:
        with suppress(ValueError):
            moment = datetime.fromisoformat(entry.created_at)
            return moment if moment.tzinfo else moment.replace(tzinfo=UTC)
        return datetime.max.replace(tzinfo=UTC)

    return sorted(entries, key=created)


class Merger:
    """Tracks what earlier changes did, so that a later one sees its sources as they will be."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self._changed: dict[tuple[str, str], Entry | None] = {}

    def sources(self, change: Change) -> list[Entry] | None:
        """The change's entries as they are now, or None if one has changed or gone."""
        entries = []
        for source in change.sources:
            key = change.layer, source.id
            entry = self._changed[key] if key in self._changed else self._store.get(*key)
            if entry is None or (entry.content, entry.scope) != (source.content, change.scope):
                return None
            entries.append(entry)
        return entries

    def apply(self, change: Change, entries: list[Entry], draft: Draft | None) -> None:
        """Without a draft the change is only pictured, for a preview."""
        if change.kind == "supersede":
            kept, row = entries[1], _superseding_row(*entries)
        else:
            kept = by_age(entries)[0]
            row = _merged_row(by_age(entries), change.content)
        survivor = Entry(kept.layer, kept.id, row)
        if draft and row != kept.row:
            survivor = draft.replace(kept, row)
        for entry in entries:
            self._changed[entry.layer, entry.id] = None
            if draft and entry is not kept and entry.id != survivor.id:
                # A pin has no row to hold its history, so a superseded one goes to the trash.
                is_retired_pin = entry.layer == "pinned" and change.kind == "supersede"
                draft.remove(entry, into=None if is_retired_pin else survivor)
        self._changed[survivor.layer, survivor.id] = survivor


def _merged_row(entries: Sequence[Entry], content: str) -> Row:
    oldest = entries[0]
    if oldest.layer == "pinned":
        return {"tag": " / ".join(_tags(entries)), "content": content}
    row = oldest.row | {"content": content, "updated_at": now()}
    if oldest.layer == "memory":
        row["tags"] = _tags(entries)
    wordings = [old for e in entries for old in (*e.earlier("merged_from"), _flat(e))]
    row["merged_from"] = _distinct(wordings)
    if history := [old for entry in entries for old in entry.earlier("history")]:
        row["history"] = _distinct(history)
        row["updated_at"] = max(entry.text("updated_at") or entry.created_at for entry in entries)
    return row


def _superseding_row(old: Entry, new: Entry) -> Row:
    if new.layer == "pinned":
        return new.row
    retired = [past | {"replaced_at": now()} for past in (*old.earlier("merged_from"), _flat(old))]
    history = _distinct([*new.earlier("history"), *old.earlier("history"), *retired])
    row = new.row | {"history": history}  # `updated_at` stays: recall dates the fact by it.
    return row | {"tags": _tags([new, old])} if new.layer == "memory" else row


def _tags(entries: Sequence[Entry]) -> list[str]:
    return list(dict.fromkeys(tag for entry in entries for tag in entry.tags))


def _flat(entry: Entry) -> Row:
    """The whole row, unknown fields too, but for the lists of wordings that it carries itself."""
    return {k: v for k, v in entry.as_row().items() if k not in ("merged_from", "history")}


def _distinct(rows: list[Row]) -> list[Row]:
    first: dict[tuple[str, str], Row] = {}
    for row in rows:
        first.setdefault((str(row.get("id")), row["content"]), row)
    return list(first.values())
