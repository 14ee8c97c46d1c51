"""Changes a persona's lore. Each change is one recorded operation, whose id is returned.

Edits are kept apart from the books, so the record holds a few lines for each and not a whole book.
"""

from lan_memory.caller import Caller
from lan_memory.errors import ConflictError, InvalidInputError, NotFoundError
from lan_memory.persona.cards import Card, stored_card
from lan_memory.persona.library import (
    MAX_EDITS_BYTES,
    Library,
    card_file,
    lore_edits_file,
    lore_file,
)
from lan_memory.persona.lore import STANDING_BYTES
from lan_memory.persona.lore_entry import LoreEntry
from lan_memory.persona.lorebook import Lorebook, LoreEdits
from lan_memory.store import Draft, Store
from lan_memory.store.entry import Row
from lan_memory.text.budget import byte_size
from lan_memory.text.encoding import json_file


class LoreEditor:
    def __init__(self, store: Store, library: Library) -> None:
        self._store, self._library = store, library

    def has(self, persona_id: str, card: Card) -> bool:
        live, own = self._library.lorebook(persona_id).places, self.of_card(persona_id)
        added = {entry.place: entry.row for entry in self._added(persona_id).all}
        return all(
            entry.place in live and (entry.place in own or added[entry.place] == entry.row)
            for entry in card.lorebook.all
        )

    def add(self, caller: Caller, persona_id: str, card: Card) -> None:
        """Entries of this book that the user had removed come back. Edited ones stay edited."""
        with self._store.change(caller, "import lorebook") as draft:
            if self.has(persona_id, card):
                return
            old, places = self._added(persona_id), card.lorebook.places
            rows = {entry.place: entry.row for entry in [*old.all, *card.lorebook.all]}
            book = card.lorebook.book | old.book | {"entries": list(rows.values())}
            text = stored_card({"spec": "lorebook_v3", "data": book})
            draft.put_file(lore_file(persona_id), text)
            edits = self._library.lore_edits(persona_id).items()
            self._save(draft, persona_id, {k: v for k, v in edits if v or k not in places})

    def edit(
        self, caller: Caller, persona_id: str, place: str, changes: Row, revision: str | None = None
    ) -> str | None:
        """`changes` are fields of a V3 entry."""
        if byte_size(changes.get("content", "")) > STANDING_BYTES:
            raise InvalidInputError(f"The entry is over {STANDING_BYTES >> 10} KB. Shorten it.")
        with self._store.change(caller, "edit lore") as draft:
            entry = self._current(persona_id, place, revision)
            changes = {name: v for name, v in changes.items() if v != entry.row.get(name)}
            if not changes:
                return None
            after = LoreEntry(entry.row | changes, place)
            if changes.keys() != {"enabled"} and after.row["enabled"]:
                _check_usable(after)
            edits = self._library.lore_edits(persona_id)
            self._save(draft, persona_id, edits | {place: (edits.get(place) or {}) | changes})
        return draft.op

    def remove(
        self, caller: Caller, persona_id: str, place: str, revision: str | None = None
    ) -> str:
        with self._store.change(caller, "remove lore") as draft:
            self._current(persona_id, place, revision)
            self._save(draft, persona_id, self._library.lore_edits(persona_id) | {place: None})
        return draft.op

    def remove_added(self, caller: Caller, persona_id: str) -> str:
        """Every lorebook that was imported by itself. The card's own stays."""
        with self._store.change(caller, "remove lore") as draft:
            if not self._store.files.signature(lore_file(persona_id)):
                raise NotFoundError("This persona has no imported lorebook. Name one entry.")
            draft.put_file(lore_file(persona_id), None)
            own, edits = self.of_card(persona_id), self._library.lore_edits(persona_id)
            self._save(draft, persona_id, {k: v for k, v in edits.items() if k in own})
        return draft.op

    def reset(self, draft: Draft, persona_id: str) -> None:
        """Take back the edits to the card's own book."""
        if own := self.of_card(persona_id):
            edits = self._library.lore_edits(persona_id)
            self._save(draft, persona_id, {k: v for k, v in edits.items() if k not in own})

    def of_card(self, persona_id: str) -> set[str]:
        card = self._library.card(card_file(persona_id))
        return card.lorebook.places if card else set()

    def _added(self, persona_id: str) -> Lorebook:
        card = self._library.card(lore_file(persona_id))
        return card.lorebook if card else Lorebook({})

    def _current(self, persona_id: str, place: str, revision: str | None) -> LoreEntry:
        entries = self._library.lorebook(persona_id).all
        if not (entry := next((each for each in entries if each.place == place), None)):
            raise NotFoundError("That lore entry is gone. Load the list again.")
        if revision and revision != entry.revision:
            raise ConflictError(
                "That lore entry was changed since you opened it, so nothing was saved. "
                "Load it again, then repeat your edit."
            )
        return entry

    def _save(self, draft: Draft, persona_id: str, edits: LoreEdits) -> None:
        text = json_file(edits)
        if byte_size(text) > MAX_EDITS_BYTES:
            raise InvalidInputError(
                f"The edits to this lore are over {MAX_EDITS_BYTES >> 20} MB. Export the persona, "
                "import that, and go on editing there."
            )
        if edits != self._library.lore_edits(persona_id):
            draft.put_file(lore_edits_file(persona_id), text if edits else None)


def _check_usable(entry: LoreEntry) -> None:
    if not entry.content:
        raise InvalidInputError("A lore entry needs some text. To drop it, remove it.")
    if not (entry.keys or entry.constant):
        raise InvalidInputError(
            "Nothing would wake this entry. Give it a key, or make it constant."
        )
