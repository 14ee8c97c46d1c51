"""A book of lore, and the user's edits laid over it."""

from collections import Counter
from collections.abc import Sequence
from functools import cached_property

from lan_memory.ids import short_hash
from lan_memory.persona.lore_entry import LoreEntry, flag, number, standard_book
from lan_memory.store.entry import Row

MAX_LORE_ENTRIES = 5000

LoreEdits = dict[str, Row | None]
"""By an entry's place: the fields that were changed, or `None` if it was removed."""

_SCAN_DEPTH = 2


class Lorebook:
    """What the book does not set is as in a new install of SillyTavern."""

    def __init__(self, book: Row, places: Sequence[str] = ()) -> None:
        self.book = standard_book(book)
        self._places = places
        self.scan_depth = max(number(book.get("scan_depth"), _SCAN_DEPTH), 1)
        self.is_recursive = flag(book.get("recursive_scanning"), True)

    @cached_property
    def all(self) -> list[LoreEntry]:
        rows = self.book["entries"]
        return list(map(LoreEntry, rows, self._places or _places(rows)))

    @cached_property
    def entries(self) -> list[LoreEntry]:
        """Those that can fire."""
        return [entry for entry in self.all if entry.can_fire]

    @property
    def places(self) -> set[str]:
        return {entry.place for entry in self.all}

    def joined(self, other: "Lorebook") -> "Lorebook":
        """With the entries that only `other` has. This book's settings come first."""
        own = self.places
        entries = [*self.all, *(entry for entry in other.all if entry.place not in own)]
        return Lorebook(other.book | self.book | {"entries": [entry.row for entry in entries]})

    def edited(self, edits: LoreEdits) -> "Lorebook":
        if not edits:
            return self
        changes = ((entry, edits.get(entry.place, {})) for entry in self.all)
        rows = {entry.place: entry.row | change for entry, change in changes if change is not None}
        return Lorebook(self.book | {"entries": list(rows.values())}, list(rows))


def _places(rows: list[Row]) -> list[str]:
    """Made from what the author wrote, so that an edit finds its entry wherever that moves."""
    seen, places = Counter[str](), []
    for row in rows:
        written = short_hash(repr([row["keys"], row["content"], row.get("comment")]), 12)
        seen[written] += 1
        places.append(f"{written}-{seen[written]}")
    return places
