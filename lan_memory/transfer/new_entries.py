"""Decides which entries are new, so that a repeated import adds nothing."""

import re
from functools import cached_property

from lan_memory.ids import fingerprint, short_hash
from lan_memory.memory.fields import MAX_CONTENT_CHARACTERS, MAX_TAG_CHARACTERS, MAX_TAGS
from lan_memory.store import Store
from lan_memory.store.change_log import ChangeLog
from lan_memory.store.entry import ENTRY_LAYERS, Entry, Layer, Row
from lan_memory.store.formats import row_id
from lan_memory.transfer.items import Skip


class NewEntries:
    """An `exact` row is from Lan's own export: it is stored as it is, or not at all."""

    def __init__(self, store: Store, changes: ChangeLog) -> None:
        self._store, self._changes = store, changes
        self._admitted: dict[str, Entry] = {}
        self._admitted_ids: set[tuple[Layer, str]] = set()

    def admit(self, layer: Layer, row: Row, exact: bool) -> Entry | Skip:
        entry = _identified(layer, row, exact)
        if skip := self._already_known(entry, exact) or (None if exact else self._unwanted(entry)):
            return skip
        if (layer, entry.id) in self._admitted_ids or (layer, entry.id) in self._stored[1]:
            entry = _identified(layer, entry.row | {"id": None}, exact=False)
        if (layer, entry.id) in self._admitted_ids:
            return Skip("repeated", entry.content)
        if (layer, entry.id) in self._stored[1]:
            return Skip("conflict", entry.content)
        self._admitted[_key(entry, entry.content)] = entry
        self._admitted_ids.add((layer, entry.id))
        return entry

    def _already_known(self, entry: Entry, exact: bool) -> Skip | None:
        (keys, created), key = self._stored, _key(entry, entry.content)
        if key in keys:
            return Skip("present", entry.content)
        if entry.created_at and created.get((entry.layer, entry.id)) == entry.created_at:
            return Skip("conflict", entry.content)  # The same entry, edited on one side.
        if not exact and (first := self._admitted.get(key)):
            if first.layer == entry.layer == "memory" and not set(entry.tags) <= set(first.tags):
                first.row["tags"] = list(dict.fromkeys([*first.tags, *entry.tags]))[:MAX_TAGS]
            return Skip("repeated", entry.content)
        return None

    def _unwanted(self, entry: Entry) -> Skip | None:
        content, tags = entry.content, entry.tags
        if len(content) > MAX_CONTENT_CHARACTERS or len(tags) > MAX_TAGS:
            return Skip("too_long", content)
        if any(len(tag) > MAX_TAG_CHARACTERS for tag in tags):
            return Skip("too_long", content, cause="long_tag")
        if not content.strip():
            return Skip("empty", entry.id)
        if self._changes.was_removed(content) and not self._was_lost(entry):
            return Skip("forgotten", content)
        if entry.layer == "pinned" and self._changes.was_replaced(entry.id):
            return Skip("conflict", content)
        return None

    def _was_lost(self, entry: Entry) -> bool:
        """Then it is not the one that was forgotten, but the same thing said again."""
        return any(last.is_loss for last in self._changes.revisions(entry.layer, entry.id)[:1])

    @cached_property
    def _stored(self) -> tuple[set[str], dict[tuple[Layer, str], str]]:
        """Every wording that the store has, and when each entry was created."""
        keys, created = set[str](), {}
        for layer in ENTRY_LAYERS:
            for entry in self._store.entries(layer):
                keys.update(_key(entry, wording) for wording in entry.wordings)
                created[layer, entry.id] = entry.created_at
        return keys, created


def _key(entry: Entry, wording: str) -> str:
    """Equal for one fact in one place. A proposal counts as the memory that it may become."""
    layer = "memory" if entry.layer == "inbox" else entry.layer
    label = "" if layer == "memory" else "".join(entry.tags)
    return short_hash(f"{layer}\n{entry.scope}\n{label}\n{fingerprint(wording)}")


def _identified(layer: Layer, row: Row, exact: bool) -> Entry:
    """A row with no id gets one from its text, and so is known again after an edit in Lan."""
    if layer == "pinned":
        tag = " ".join(re.sub(r"[\[\]]", " ", str(row["tag"])).split())
        tag = row["tag"] if exact and not re.search(r"[\]\r\n]", str(row["tag"])) else tag
        content = re.sub(r"\r\n?", "\n", row["content"].strip())
        row = {"tag": str(tag).strip(), "content": content}
    elif not exact and not (isinstance(row.get("id"), str) and 4 < len(row["id"]) <= 100):
        key = _key(Entry(layer, "", row), row["content"])
        row = {"id": None} | row | {"id": f"{key[:8]}-{key[8:14]}"}
    return Entry(layer, row_id(layer, row), row)
