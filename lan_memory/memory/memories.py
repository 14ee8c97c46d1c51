"""Adds, edits and removes entries, for every tool, route and command alike."""

import json
from dataclasses import dataclass

from lan_memory.errors import ConflictError, NotFoundError
from lan_memory.memory.fields import Fields
from lan_memory.models import GLOBAL_SCOPE, Caller, Entry, MemoryLayer, Row, now
from lan_memory.settings import Config
from lan_memory.store import Store
from lan_memory.text.keywords import contains_keyword, folded

DEFAULT_PIN_TAG = "用户"
MOST_UNCONFIRMED = 5
"""A keyword that matches more entries than this removes none until it is confirmed."""

_ADDING = {"pinned": "pin", "memory": "remember", "experience": "record"}


@dataclass(frozen=True)
class Saved:
    """`operation` is `None` when nothing had to change."""

    entry: Entry
    operation: str | None
    secrets: tuple[str, ...] = ()
    duplicate: bool = False
    replaced: Entry | None = None


@dataclass(frozen=True)
class Forgotten:
    """With no `operation`, the matches are still there."""

    matches: list[Entry]
    operation: str | None = None


def visible_scopes(caller: Caller) -> list[str]:
    return [GLOBAL_SCOPE, *filter(None, [caller.project])]


def matches_keyword(entry: Entry, keyword: str) -> bool:
    texts = entry.content, " ".join(entry.tags)
    return entry.id == keyword or any(contains_keyword(text, keyword) for text in texts)


class Memories:
    def __init__(self, store: Store, config: Config) -> None:
        self._store = store
        self._config = config

    def add(
        self, layer: MemoryLayer, fields: Fields, caller: Caller, source: str = "user"
    ) -> Saved:
        """The same text is kept once. A pin with a tag replaces the first pin with that tag."""
        fields, secrets = fields.screened(self._config.current.secrets)
        row = fields.applied(_blank_row(layer, source, caller), layer, caller)
        new, replaced = Entry(layer, "", row), None
        with self._store.change(caller, _ADDING[layer]) as draft:
            if same := self._same_as(new):
                entry = same
                if not set(new.tags) <= set(same.tags):
                    tags = list(dict.fromkeys([*same.tags, *new.tags]))
                    entry = draft.replace(same, same.row | {"tags": tags, "updated_at": now()})
            elif layer == "pinned" and fields.tags and (replaced := self._pin_tagged(row["tag"])):
                entry = draft.replace(replaced, row)
            else:
                entry = draft.add(layer, row)
        return Saved(entry, None if entry is same else draft.op, secrets, bool(same), replaced)

    def edit(
        self,
        layer: MemoryLayer,
        entry_id: str,
        fields: Fields,
        caller: Caller,
        *,
        expected: str | None = None,
        correction: bool = False,
    ) -> Saved:
        """A `correction` keeps the old wording on the row as dated history, where recall finds it.

        `expected` is the content that the caller saw, so that a stale edit is refused.
        """
        fields, secrets = fields.screened(self._config.current.secrets)
        with self._store.change(caller, "update" if correction else "edit") as draft:
            old = self.get(layer, entry_id)
            if expected not in (None, old.content):
                raise ConflictError("This entry has changed since you opened it. Reload it first.")
            row = fields.applied(old.row, layer, caller)
            if row == old.row:
                return Saved(old, None, secrets)
            if correction and row["content"] != old.content:
                row["history"] = [*old.earlier("history"), _retired(old)]
            entry = draft.replace(old, row | {"updated_at": now()})
        return Saved(entry, draft.op, secrets, replaced=old)

    def get(self, layer: MemoryLayer, entry_id: str) -> Entry:
        if entry := self._store.get(layer, entry_id):
            return entry
        raise NotFoundError(f"The {layer} layer has no entry {entry_id}. List or recall it again.")

    def find(self, entry_id: str) -> Entry | None:
        """In any layer."""
        clauses = "WHERE layer IN ('pinned', 'memory', 'experience', 'inbox') AND id = ?"
        return next(iter(self._store.select(clauses, [entry_id])), None)

    def remove(self, layer: MemoryLayer, entry_id: str, caller: Caller) -> Forgotten:
        with self._store.change(caller, "forget") as draft:
            entry = self._store.get(layer, entry_id)
            if not entry:
                return Forgotten([])
            draft.remove(entry)
        return Forgotten([entry], draft.op)

    def forget(
        self, layer: MemoryLayer, keyword: str, caller: Caller, *, confirmed: bool = False
    ) -> Forgotten:
        """Move to the trash the entries with this id, or with these whole words in any case."""
        with self._store.change(caller, "forget") as draft:
            matches = self.matching(layer, keyword, caller)
            if not matches or (len(matches) > MOST_UNCONFIRMED and not confirmed):
                return Forgotten(matches)
            for entry in matches:
                draft.remove(entry)
        return Forgotten(matches, draft.op)

    def matching(self, layer: MemoryLayer, keyword: str, caller: Caller) -> list[Entry]:
        if entry := self._store.get(layer, keyword):
            return [entry]
        candidates = self._store.select(
            "WHERE layer = ? AND instr(folded, ?) AND scope IN (SELECT value FROM json_each(?)) "
            "ORDER BY position",
            [layer, folded(keyword), json.dumps(visible_scopes(caller))],
        )
        return [entry for entry in candidates if matches_keyword(entry, keyword)]

    def _same_as(self, new: Entry) -> Entry | None:
        for entry in self._store.alike(new.layer, new.content):
            same_place = entry.scope == new.scope and (
                new.layer == "memory" or entry.tags == new.tags
            )
            if same_place and entry.content == new.content:
                return entry
        return None

    def _pin_tagged(self, tag: str) -> Entry | None:
        return next(iter(self._store.page("pinned", tag=tag, limit=1).entries), None)


def _blank_row(layer: MemoryLayer, source: str, caller: Caller) -> Row:
    """The fields in the order in which the JavaScript plugin wrote them."""
    if layer == "pinned":
        return {"tag": DEFAULT_PIN_TAG, "content": ""}
    at = now()
    origin = {"app": caller.app} | ({"session": caller.session} if caller.session else {})
    if layer == "experience":
        return {"category": "", "content": "", "created_at": at, **origin}
    return {
        "tags": [],
        "content": "",
        "created_at": at,
        "updated_at": at,
        "source": source,
    } | origin


def _retired(entry: Entry) -> Row:
    corrected_at = entry.text("updated_at") if entry.earlier("history") else ""
    return {
        "id": entry.id,
        "content": entry.content,
        "created_at": corrected_at or entry.created_at,
        "replaced_at": now(),
    }
