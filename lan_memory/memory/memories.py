"""Adds, edits and finds entries, for every tool, route and command alike."""

import json
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import takewhile

from lan_memory.caller import GLOBAL_SCOPE, Caller, Origin, is_same_world, is_story
from lan_memory.errors import ConflictError, InvalidInputError, NotFoundError
from lan_memory.ids import SHORT_ID_CHARACTERS, short_id
from lan_memory.memory import rows
from lan_memory.memory.fields import Fields
from lan_memory.memory.twins import joined, sameness, twin_of
from lan_memory.settings import Config
from lan_memory.store import Store
from lan_memory.store.database import LISTED
from lan_memory.store.entry import Entry, Layer, MemoryLayer, Row
from lan_memory.text.encoding import dump_json, well_formed
from lan_memory.text.phrases import Phrases, bare
from lan_memory.text.plurals import in_either_number

_ADDING = {"pinned": "pin", "memory": "remember", "experience": "record"}


@dataclass(frozen=True)
class Saved:
    """`operation` is `None` when nothing had to change."""

    entry: Entry
    operation: str | None
    secrets: tuple[str, ...] = ()
    duplicate: bool = False
    replaced: Entry | None = None
    same_tag: tuple[Entry, ...] = ()
    """The other pins with this pin's tag, one of which the caller may have meant to correct."""


def visible_scopes(caller: Caller) -> list[str]:
    return caller.projects if is_story(caller.project) else [GLOBAL_SCOPE, *caller.projects]


def is_in_reach(entry: Entry, caller: Caller) -> bool:
    """An id crosses projects. In a chat it does not lead into a story, or out of one."""
    return not caller.session or is_same_world(entry.scope, caller.project)


def matches_keyword(entry: Entry, keyword: str) -> bool:
    texts = entry.content, " ".join(entry.tags)
    return entry.id == keyword or Phrases([keyword]).stand_in(*texts)


def _details(entry: Entry) -> tuple[object, ...]:
    return entry.tags, entry.scope, entry.kind, entry.cues, entry.on, entry.until


class Memories:
    def __init__(self, store: Store, config: Config) -> None:
        self._store = store
        self._config = config

    def add(
        self,
        layer: MemoryLayer,
        fields: Fields,
        caller: Caller,
        source: str = "user",
        *,
        replaces: str = "",
    ) -> Saved:
        """The same text is kept once.

        `replaces` is the id, text or tag of a pin that gives its place to this one.
        """
        if replaces and layer != "pinned":
            raise InvalidInputError("Only a pin has `replaces`. Edit the other entry instead.")
        fields, secrets = fields.screened(self._config.current.secrets)
        blank = rows.new_row(layer, self._store.now(), caller.app, caller.origin, source)
        row = fields.applied(blank, layer, caller)
        new = Entry(layer, "", row)
        with self._store.change(caller, _ADDING[layer]) as draft:
            same = self._twin_in_project(new, caller)
            replaced = self._pin_named(replaces.strip(), new, same) if replaces.strip() else None
            if replaced:
                entry = draft.displace(replaced, row)
            elif same:
                entry = same
                if (again := rows.repeated(same, new, draft.at)) != same.row:
                    entry = draft.replace(same, again)
            else:
                entry = draft.add(layer, row)
        others = self._pins_tagged(row["tag"]) if layer == "pinned" and fields.tags else []
        same_tag = tuple(pin for pin in others if pin.id != entry.id)
        operation = None if entry is same else draft.op
        return Saved(entry, operation, secrets, bool(same) and not replaced, replaced, same_tag)

    def edit(
        self,
        layer: MemoryLayer,
        entry_id: str,
        fields: Fields,
        caller: Caller,
        *,
        expected: str | None = None,
        seen: Row | None = None,
        correction: bool = False,
    ) -> Saved:
        """A `correction` keeps the old wording on the row as dated history, where recall finds it.

        `expected` is the content that the caller saw, and `seen` other fields as it saw them, so
        that a stale edit is refused.
        """
        fields, secrets = fields.screened(self._config.current.secrets)
        with self._store.change(caller, "update" if correction else "edit") as draft:
            old = self.get(layer, entry_id)
            as_seen = Entry(layer, old.id, old.row | (seen or {}))
            if expected not in (None, old.content) or _details(as_seen) != _details(old):
                raise ConflictError("This entry has changed since you opened it. Reload it first.")
            row = fields.applied(old.row, layer, caller)
            if row == old.row:
                return Saved(old, None, secrets)
            is_corrected = correction and row["content"] != old.content
            if is_corrected:
                row = rows.corrected(old, row, caller.origin, draft.at)
            new = Entry(layer, old.id, row | {"updated_at": draft.at})
            twin = twin_of(self._store, new) if sameness(new) != sameness(old) else None
            if layer == "pinned":  # A pin has no history, so what a correction ends is trash.
                entry = (draft.displace if is_corrected else draft.replace)(old, new.row)
            elif twin:
                entry = draft.replace(old, joined(new, twin, draft.at))
                draft.remove(twin, into=entry)
            else:
                entry = draft.replace(old, new.row)
        return Saved(entry, draft.op, secrets, bool(twin), old)

    def get(self, layer: MemoryLayer, entry_id: str) -> Entry:
        if entry := self._store.get(layer, entry_id):
            return entry
        raise NotFoundError(f"The {layer} layer has no entry {entry_id}. List or recall it again.")

    def find(self, entry_id: str) -> Entry | None:
        """In any layer, by its id or by the short form of it that a prompt shows."""
        layers = "WHERE layer IN ('pinned', 'memory', 'experience', 'inbox')"
        found = self._store.select(f"{layers} AND id = ?", [entry_id])
        if not found and len(entry_id) == SHORT_ID_CHARACTERS:
            ending = f"{layers} AND substr(id, -{SHORT_ID_CHARACTERS}) = ? LIMIT 2"
            if len(found := self._store.select(ending, [entry_id])) > 1:
                raise ConflictError(f"Two ids end in {entry_id}. Find the whole one by a search.")
        return next(iter(found), None)

    def matching(self, layer: Layer, keyword: str, caller: Caller) -> list[Entry]:
        """The entry with this id, or those with these whole words in any case.

        Only where there are none does "walnut" match "walnuts": William is not Williams.
        """
        if (entry := self._store.get(layer, keyword)) and is_in_reach(entry, caller):
            return [entry]
        found = self.in_either_number(layer, keyword, caller)
        return [entry for entry in found if matches_keyword(entry, keyword)] or found

    def in_either_number(self, layer: Layer, keyword: str, caller: Caller) -> list[Entry]:
        forms = in_either_number(keyword)
        # One pass over the table: what the forms begin with is in every entry that has one.
        columns = map(set, zip(*map(bare, forms), strict=False))
        shared = "".join(map(min, takewhile(lambda letters: len(letters) == 1, columns)))
        holds = (
            "instr(folded, ?) AND EXISTS (SELECT 1 FROM json_each(?) WHERE instr(folded, value))"
        )
        found = self._visible(layer, caller, holds, shared, dump_json(list(map(bare, forms))))
        return [entry for entry in found if any(matches_keyword(entry, form) for form in forms)]

    def saved_from(self, chats: Iterable[str]) -> list[Entry]:
        """Those whose present wording was said in one of these chats."""
        named = set(chats) - {""}
        clauses = """WHERE layer IN ('memory', 'experience')
            AND EXISTS (SELECT 1 FROM json_each(?) WHERE instr(row, value)) ORDER BY position"""
        found = (
            self._store.select(clauses, [dump_json(list(map(dump_json, named)))]) if named else []
        )
        return [entry for entry in found if any(origin.chat in named for origin in entry.origins)]

    def saved_in(self, turn: Origin) -> list[Entry]:
        clauses = "WHERE rowid IN (SELECT entry FROM origins WHERE turn = ?)"
        named = self._store.select(clauses, [well_formed(turn.turn)])
        return [e for e in named if e.layer in ("memory", "experience") and turn in e.origins]

    def with_a_past(self, layer: Layer, caller: Caller) -> list[Entry]:
        """Those that have earlier wordings."""
        listed = (
            "rowid IN (SELECT rowid FROM entries INDEXED BY entries_with_a_past WHERE has_past)"
        )
        return self._visible(layer, caller, listed)

    def _visible(self, layer: Layer, caller: Caller, condition: str, *values: str) -> list[Entry]:
        return self._store.select(
            f"WHERE layer = ? AND {condition} AND scope {LISTED} ORDER BY position",
            [layer, *values, json.dumps(visible_scopes(caller))],
        )

    def _twin_in_project(self, new: Entry, caller: Caller) -> Entry | None:
        scopes = caller.projects if new.scope in caller.projects else [new.scope]
        filed = (Entry(new.layer, "", new.row | {"scope": scope}) for scope in scopes)
        return next(filter(None, (twin_of(self._store, each) for each in filed)), None)

    def _pin_named(self, name: str, new: Entry, same: Entry | None) -> Entry | None:
        """The new pin's own tag may name nothing yet, so that a program can always send it."""
        pins = list(self._store.entries("pinned"))
        label = Fields(tags=[name]).applied({}, "pinned", Caller())["tag"]
        named = (
            [pin for pin in pins if name in (pin.id, short_id(pin.id))]
            or [
                pin
                for pin in pins
                if bare(name) in (bare(pin.content), bare(f"[{pin.row['tag']}] {pin.content}"))
            ]
            or self._pins_tagged(label)
        )
        if not named and label not in new.tags:
            raise NotFoundError(
                f"No pin has the id, text or tag {name[:100]!r}, so nothing was saved. Name "
                "another, or leave `replaces` out."
            )
        others = [pin for pin in named if pin != same]
        if len(others) > 1:
            listed = "; ".join(f"{pin.id}: {pin.content[:60]}" for pin in others[:10])
            raise ConflictError(
                f"{len(others)} pins fit {name[:100]!r}, so nothing was saved. Name one by its "
                f"id. {listed}"
            )
        return next(iter(others), None)

    def _pins_tagged(self, tag: str) -> list[Entry]:
        return self._store.page("pinned", tag=tag).entries if tag else []
